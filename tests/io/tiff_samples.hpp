#pragma once

#include <functional>

#include <tiffio.h>

#include "tests/io/pictures.hpp"

// Files are made by calling libtiff directly, so that no code of ours stands on both sides of a comparison.
namespace wavelens {

struct TiffSpec {
    Size size{1, 1};
    int bits = 8;
    int samples = 1;
    int format = SAMPLEFORMAT_UINT;
    int photometric = PHOTOMETRIC_MINISBLACK;
    int compression = COMPRESSION_NONE;
    bool planar = false;
    bool tiled = false;
    /// For TIFFOpen: "wb" is big-endian, "w8" is BigTIFF.
    const char* mode = "w";
    std::function<void(TIFF*)> more_tags;
    /// Each sample's bits, interleaved.
    std::vector<std::uint64_t> codes;
};

/// Whole bytes in the machine's order, and any other depth from the highest bit, as libtiff takes them.
inline void append_code(std::vector<std::uint8_t>& block, std::size_t& bit, std::uint64_t code, int bits) {
    for (int i = 0; i < bits; ++i, ++bit) {
        const bool by_bytes = bits % 8 == 0 && std::endian::native == std::endian::little;
        const int from = by_bytes ? i / 8 * 8 + 7 - i % 8 : bits - 1 - i;
        block[bit / 8] |= (code >> from & 1) << (7 - bit % 8);
    }
}

inline std::vector<std::uint8_t> coded_block(const TiffSpec& spec, Rect area, int plane) {
    const int samples = spec.planar ? 1 : spec.samples;
    const std::size_t row_bytes = divide_up(area.width * samples * spec.bits, 8);
    std::vector<std::uint8_t> block(row_bytes * area.height);
    for (int y = area.y; y < std::min(area.y + area.height, spec.size.height); ++y) {
        std::size_t bit = row_bytes * 8 * (y - area.y);
        for (int x = area.x; x < std::min(area.x + area.width, spec.size.width); ++x) {
            for (int c = plane; c < plane + samples; ++c) {
                append_code(block, bit, spec.codes.at((y * spec.size.width + x) * spec.samples + c), spec.bits);
            }
        }
    }
    return block;
}

inline void write_page(TIFF* tiff, const TiffSpec& spec) {
    constexpr int kBlock = 16;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, spec.size.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, spec.size.height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, spec.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, spec.samples);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, spec.format);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, spec.photometric);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, spec.compression);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, spec.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, spec.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, kBlock);
    if (spec.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, kBlock);
    if (spec.more_tags) spec.more_tags(tiff);
    const int width = spec.tiled ? kBlock : spec.size.width;
    std::uint32_t number = 0;
    for (int plane = 0; plane < (spec.planar ? spec.samples : 1); ++plane) {
        for (int top = 0; top < spec.size.height; top += kBlock) {
            const int height = spec.tiled ? kBlock : std::min(kBlock, spec.size.height - top);
            for (int left = 0; left < spec.size.width; left += width) {
                std::vector<std::uint8_t> block = coded_block(spec, {left, top, width, height}, plane);
                const auto write = spec.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
                ASSERT_GT(write(tiff, number++, block.data(), static_cast<tmsize_t>(block.size())), 0);
            }
        }
    }
    TIFFWriteDirectory(tiff);
}

inline std::string tiff_with_pages(const std::vector<TiffSpec>& pages) {
    const TemporaryFolder folder;
    TIFF* tiff = TIFFOpen((folder / "made.tif").c_str(), pages.front().mode);
    for (const TiffSpec& page : pages) write_page(tiff, page);
    TIFFClose(tiff);
    return file_content(folder / "made.tif");
}

inline LoadedPicture read_made(const TiffSpec& spec) { return decoded(tiff_with_pages({spec})); }

inline std::vector<std::uint64_t> scattered_codes(std::size_t count, int bits) {
    std::vector<std::uint64_t> codes(count);
    for (std::size_t i = 0; i < count; ++i) codes[i] = (i + 1) * 0x9E3779B97F4A7C15 >> (64 - bits);
    return codes;
}

inline std::function<void(TIFF*)> extra_samples(std::vector<std::uint16_t> kinds) {
    return [kinds = std::move(kinds)](TIFF* tiff) {
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, int(kinds.size()), kinds.data());
    };
}

inline Calibration calibration_with(const char* description, double x, double y, int unit) {
    const auto tags = [=](TIFF* tiff) {
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, x);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, y);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, unit);
    };
    return metadata_of(read_made({.more_tags = tags, .codes = {0}}).picture).calibration;
}

}  // namespace wavelens
