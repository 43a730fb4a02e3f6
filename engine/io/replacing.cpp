#include "engine/io/replacing.hpp"

#include "engine/io/codecs/tiff_file.hpp"

namespace wavelens {
namespace {

int bits_a_pixel(const Picture& picture) {
    const auto* image = std::get_if<Image>(&picture);
    if (image == nullptr) return std::get<Bitmap>(picture).layout().depth;
    return 8 * image->format().bytes_per_sample() * image->format().samples_per_pixel();
}

/// A misnamed file is rewritten in the format of its name, which may hold less.
std::string lost_by_conversion(Bytes content, const Codec& held, const Codec& named) {
    if (&held == &named) return {};
    const Picture picture = held.decode(content, 1).picture;
    Notes notes;
    if (bits_a_pixel(fit_to_format(picture, named.capacity, named.name, notes)) >= bits_a_pixel(picture)) return {};
    return fmt::format("it is a {} of {} pixels, which the {} that its name asks for cannot hold", held.name,
                       describe(picture), named.name);
}

/// Why the content may not be replaced. Empty if it may.
std::string loss_by_replacing(Bytes content, const Codec& named, int page_count) {
    try {
        const Codec& held = codec_for_content(content);
        const int all = held.decode == decode_tiff ? count_tiff_pictures(content) : count_pages(held, content);
        if (all > page_count) {
            return fmt::format("{} would replace all {}",
                               page_count == 1 ? "one page" : fmt::format("{} pages", page_count), all);
        }
        if (const std::string part = held.unread_part != nullptr ? held.unread_part(content) : ""; !part.empty())
            return fmt::format("replacing it would lose {}, which Wavelens cannot keep", part);
        return lost_by_conversion(content, held, named);
    } catch (const Error&) {
        // No result was made from what cannot be opened, and a damaged output must be replaceable.
        return {};
    }
}

}  // namespace

void check_replacing(const std::filesystem::path& path, const Replacement& replacement) {
    if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return;
    const MappedFile file(path);
    const std::string loss =
        replacement.from_its_raw_bytes
            ? "it was read as bare pixels, and may hold more than those"
            : loss_by_replacing(as_octets(file.bytes()), codec_for_suffix(path), replacement.page_count);
    if (!loss.empty()) throw FileError("{}: {}. Choose another name", path.string(), loss);
}

}  // namespace wavelens
