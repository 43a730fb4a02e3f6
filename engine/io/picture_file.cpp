#include "engine/io/picture_file.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/io/codecs/codec.hpp"

namespace wavelens {
namespace {

/// Formats with the weakest signatures come last.
const std::vector<Codec>& codecs() {
    static const std::vector<Codec> all = [] {
        std::vector<Codec> list = {tiff_codec(), png_codec(), jpeg_codec(), bmp_codec(), webp_codec(), gif_codec()};
        std::ranges::copy(pnm_codecs(), std::back_inserter(list));
        list.insert(list.end(), {npy_codec(), mrc_codec()});
        return list;
    }();
    return all;
}

const Codec& codec_for_content(Bytes content) {
    if (content.empty()) throw Error("the file is empty");
    std::vector<std::string> names;
    for (const Codec& codec : codecs()) {
        if (codec.recognise(content)) return codec;
        names.push_back(codec.name);
    }
    throw Error("this is not an image in a known format ({}). Bare pixels can be imported as raw data",
                join(names, ", "));
}

const Codec& codec_for_suffix(const std::filesystem::path& path) {
    const std::string suffix = lower_case(path.extension().string());
    std::vector<std::string> writable;
    for (const Codec& codec : codecs()) {
        if (codec.encode == nullptr) continue;
        if (std::ranges::count(codec.suffixes, suffix) > 0) return codec;
        writable.push_back(codec.suffixes.front());
    }
    throw UsageError(
        "{}: {}. End the name in one of {}", path.string(),
        suffix.empty() ? "the name does not say which format to write" : "cannot write " + suffix + " files",
        join(writable, ", "));
}

}  // namespace

LoadedPicture read_picture(const std::filesystem::path& path, const ReadOptions& options) {
    return decode_picture(MappedFile(path).bytes(), path.string(), options);
}

LoadedPicture decode_picture(std::span<const std::byte> content, const std::string& name, const ReadOptions& options) {
    try {
        const Codec& codec = codec_for_content(as_octets(content));
        LoadedPicture loaded = codec.decode(as_octets(content), options.page);
        check_page(options.page, loaded.page_count);
        loaded.format = codec.name;
        if (loaded.page_count > 1) {
            loaded.notes.push_back(fmt::format("Only page {} of {} was read.", options.page, loaded.page_count));
        }
        return loaded;
    } catch (const Error& error) {
        throw FileError("{}: {}", name, error.what());
    } catch (const std::bad_alloc&) {
        throw FileError("{}: out of memory. Close other images or programs", name);
    }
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
    AtomicFile file(path, options.overwrite);
    try {
        codec.encode(fit_to_format(picture, codec.capacity, codec.name, notes), settled, file, notes);
    } catch (const Error& error) {
        file.check();  // The system's cause is clearer than a library's report of it.
        throw FileError("{}: cannot be written: {}", path.string(), error.what());
    } catch (const std::bad_alloc&) {
        throw FileError("{}: cannot be written: out of memory. Close other images or programs", path.string());
    }
    file.commit();
    return notes;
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

}  // namespace wavelens
