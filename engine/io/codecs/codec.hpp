#pragma once

#include <string>
#include <vector>

#include "engine/base/text.hpp"
#include "engine/io/bytes.hpp"
#include "engine/io/file_access.hpp"
#include "engine/io/metadata/bitmap_mark.hpp"
#include "engine/io/picture_file.hpp"
#include "engine/io/pixels/fit.hpp"
#include "engine/io/pixels/samples.hpp"

namespace wavelens {

/// One file format. Its functions throw Errors that give the cause alone; picture_file.cpp adds the file's name.
struct Codec {
    std::string name;
    std::vector<std::string> suffixes;
    /// From the content. "Not this format" is said here, so `decode` may take any fault for damage.
    bool (*recognise)(Bytes content) = nullptr;
    /// A format with pages sets LoadedPicture::page_count and calls check_page().
    LoadedPicture (*decode)(Bytes content, int page) = nullptr;
    /// Decodes nothing where there is one page. Null for a format without pages, and for TIFF: see list_tiff_pages().
    int (*count_pages)(Bytes content) = nullptr;
    /// Gets only what `capacity` allows, and the bitmap_mark() that `decode` must find again. Null where the format is
    /// only read.
    void (*encode)(const Picture& picture, const std::string& mark, const WriteOptions& options, AtomicFile& file,
                   Notes& notes) = nullptr;
    Capacity capacity;
    std::vector<std::string> compressions;
    /// Picture data that `decode` leaves out on some page, as a phrase: "4 of its 5 channels". Empty for none, and null
    /// where there never is any. Decodes pixels only where the header cannot tell.
    std::string (*unread_part)(Bytes content) = nullptr;
};

inline void check_page(int page, int page_count) {
    if (page < 1 || page > page_count) {
        throw Error("there is no page {}: the file has {} page{}", page, page_count, page_count == 1 ? "" : "s");
    }
}

/// `kinds` are those that the file has: "XMP", "IPTC".
inline void note_unread_metadata(const std::vector<std::string>& kinds, Notes& notes) {
    if (!kinds.empty()) notes.push_back(fmt::format("Metadata that is not kept: {}.", join(kinds, ", ")));
}

/// Every row from the top, with nothing between.
inline void write_rows(const Image& image, SampleCoding coding, AtomicFile& file) {
    std::vector<std::uint8_t> row(coding.bytes_for(image.size().width * image.format().samples_per_pixel()));
    for (int y = 0; y < image.size().height; ++y) {
        pack_row(image, y, coding, row.data());
        file.write(as_text(row));
    }
}

Codec tiff_codec();
Codec png_codec();
Codec jpeg_codec();
Codec bmp_codec();
Codec webp_codec();
Codec gif_codec();
std::vector<Codec> pnm_codecs();
Codec npy_codec();
Codec mrc_codec();

const std::vector<Codec>& codecs();
/// Throws Error where no codec recognises it.
const Codec& codec_for_content(Bytes content);
/// Throws UsageError where no codec writes such a file.
const Codec& codec_for_suffix(const std::filesystem::path& path);

/// At least 1. Not for TIFF.
int count_pages(const Codec& codec, Bytes content);

}  // namespace wavelens
