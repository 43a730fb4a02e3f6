#include "engine/io/picture_file.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/io/codecs/tiff_file.hpp"
#include "engine/io/replacing.hpp"

namespace wavelens {
namespace {

/// Runs `read`, and gives its failure the file's name.
template <typename Read>
auto naming_read_failure(const std::string& name, const Read& read) {
    try {
        return read();
    } catch (const Error& error) {
        throw FileError("{}: {}", name, error.what());
    } catch (const std::bad_alloc&) {
        throw FileError("{}: out of memory. Close other images or programs", name);
    }
}

/// Runs `read` on the file's content.
template <typename Read>
auto read_content(const std::filesystem::path& path, const Read& read) {
    return read_unchanged(path, [&](std::span<const std::byte> content) {
        return naming_read_failure(path.string(), [&] { return read(as_octets(content)); });
    });
}

template <typename Write>
void naming_write_failure(const std::filesystem::path& path, const AtomicFile& file, const Write& write) {
    try {
        write();
    } catch (const Error& error) {
        file.check();  // The system's cause is clearer than a library's report of it.
        throw FileError("{}: cannot be written: {}", path.string(), error.what());
    } catch (const std::bad_alloc&) {
        throw FileError("{}: cannot be written: out of memory. Close other images or programs", path.string());
    }
}

}  // namespace

LoadedPicture read_picture(const std::filesystem::path& path, const ReadOptions& options) {
    return read_unchanged(
        path, [&](std::span<const std::byte> content) { return decode_picture(content, path.string(), options); });
}

LoadedPicture decode_picture(std::span<const std::byte> content, const std::string& name, const ReadOptions& options) {
    return naming_read_failure(name, [&] {
        const Codec& codec = codec_for_content(as_octets(content));
        LoadedPicture loaded = codec.decode(as_octets(content), options.page);
        check_page(options.page, loaded.page_count);
        loaded.format = codec.name;
        if (loaded.page_count > 1) {
            loaded.notes.push_back(fmt::format("Only page {} of {} was read.", options.page, loaded.page_count));
        }
        return loaded;
    });
}

std::vector<PagePlace> list_pages(const std::filesystem::path& path) {
    return read_content(path, [](Bytes content) {
        const Codec& codec = codec_for_content(content);
        if (codec.decode == decode_tiff) return list_tiff_pages(content);
        std::vector<PagePlace> places(count_pages(codec, content));
        for (int index = 0; index < std::ssize(places); ++index) places[index].page = index + 1;
        return places;
    });
}

LoadedPicture read_page(const std::filesystem::path& path, const PagePlace& place) {
    return read_content(path, [&place](Bytes content) {
        const Codec& codec = codec_for_content(content);
        LoadedPicture loaded =
            place.offset != 0 ? decode_tiff_at(content, place.offset) : codec.decode(content, place.page);
        if (place.offset == 0) check_page(place.page, loaded.page_count);
        loaded.format = codec.name;
        return loaded;
    });
}

bool holds_picture(const std::filesystem::path& path) {
    try {
        codec_for_content(as_octets(MappedFile(path).bytes()));
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::vector<std::string> write_picture(const std::filesystem::path& path, const Picture& picture,
                                       const WriteOptions& options) {
    check_write_options(path, options);
    const Codec& codec = codec_for_suffix(path);
    WriteOptions settled = options;
    settled.compression = lower_case(options.compression);
    Notes notes;
    AtomicFile file(path, options.overwrite, options.stop);
    check_replacing(path);
    naming_write_failure(path, file, [&] {
        codec.encode(fit_to_format(picture, codec.capacity, codec.name, notes), bitmap_mark(picture, codec.capacity),
                     settled, file, notes);
    });
    file.commit();
    return notes;
}

struct BookWriter::State {
    State(const std::filesystem::path& name, int page_count, const WriteOptions& options)
        : path(name),
          file(name, options.overwrite),
          pages(std::in_place, file, page_count, lower_case(options.compression),
                lower_case(name.extension().string()) == ".btf") {}

    std::filesystem::path path;
    AtomicFile file;
    std::optional<TiffPages> pages;
};

BookWriter::BookWriter(const std::filesystem::path& path, int page_count, const WriteOptions& options) {
    check_write_options(path, options);
    check_book_name(path);
    state_ = std::make_unique<State>(path, page_count, options);
    check_replacing(path, {page_count});
}

BookWriter::~BookWriter() = default;

std::vector<std::string> BookWriter::append(const Picture& picture) {
    const Codec& codec = codec_for_suffix(state_->path);
    Notes notes;
    naming_write_failure(state_->path, state_->file, [&] {
        state_->pages->append(fit_to_format(picture, codec.capacity, codec.name, notes),
                              bitmap_mark(picture, codec.capacity), notes);
    });
    return notes;
}

void BookWriter::commit() {
    state_->pages.reset();
    state_->file.commit();
}

void check_write_options(const std::filesystem::path& path, const WriteOptions& options) {
    const Codec& codec = codec_for_suffix(path);
    if (!options.compression.empty() && std::ranges::count(codec.compressions, lower_case(options.compression)) == 0) {
        throw UsageError("{}: {} has no compression \"{}\". Leave it out, or choose from: {}", path.string(),
                         codec.name, options.compression, join(codec.compressions, ", "));
    }
    if (options.quality < 1 || options.quality > 100) {
        throw UsageError("the quality is from 1 to 100, not {}", options.quality);
    }
}

const std::vector<FileFormat>& file_formats() {
    static const std::vector<FileFormat> formats = [] {
        std::vector<FileFormat> list;
        for (const Codec& codec : codecs()) {
            list.push_back({codec.name, codec.suffixes, codec.encode != nullptr, codec.compressions});
        }
        return list;
    }();
    return formats;
}

const FileFormat* format_with_suffix(const std::filesystem::path& path) {
    const std::string suffix = lower_case(path.extension().string());
    const auto found = std::ranges::find_if(
        file_formats(), [&](const FileFormat& format) { return std::ranges::count(format.suffixes, suffix) > 0; });
    return found == file_formats().end() ? nullptr : &*found;
}

bool names_book(const std::filesystem::path& path) {
    return format_with_suffix(path) == format_with_suffix("book.tif");
}

void check_book_name(const std::filesystem::path& path) {
    if (!names_book(path)) throw UsageError("{}: only TIFF holds several pages. End the name in .tif", path.string());
}

}  // namespace wavelens
