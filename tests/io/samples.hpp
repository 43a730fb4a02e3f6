#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

// Small files spelt out from their specifications, independently of our writers.
namespace wavelens {

inline std::string little_endian(int size, std::initializer_list<std::uint64_t> values) {
    std::string bytes;
    for (const std::uint64_t value : values) {
        for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
    }
    return bytes;
}

/// An orientation, 300 × 200 dpi, and a camera maker called "Lab".
inline std::string exif_sample(std::uint64_t orientation) {
    const auto entry = [](std::uint64_t tag, std::uint64_t type, std::uint64_t count, std::uint64_t value) {
        return little_endian(2, {tag, type}) + little_endian(4, {count, value});
    };
    return "II" + little_endian(2, {42, 8, 0, 5}) + entry(271, 2, 4, 0x62614C) + entry(274, 3, 1, orientation) +
           entry(282, 5, 1, 74) + entry(283, 5, 1, 82) + entry(296, 3, 1, 2) + little_endian(4, {0, 300, 1, 200, 1});
}

/// A camera maker called "Lab", and a maker note from "Lens" to "Focus". Each place where a thumbnail may hide has one
/// that says "SECRET": XMP, Photoshop's resources, the maker note, the second directory, and bytes that nothing names.
inline std::string exif_sample_with_thumbnails() {
    const std::string jpeg = little_endian(1, {0xFF, 0xD8, 0xFF, 0xDB, 0, 0x43}) + "SECRET \xFF\xD9";
    // The main directory is at 8, the EXIF directory at 62 and the thumbnail's at 80.
    constexpr std::uint64_t kValuesAt = 110;
    std::string values = "SECRET, left behind";
    const auto entry = [](std::uint64_t tag, std::uint64_t type, std::uint64_t count, std::uint64_t value) {
        return little_endian(2, {tag, type}) + little_endian(4, {count, value});
    };
    const auto bytes_entry = [&](std::uint64_t tag, const std::string& value) {
        values += value;
        return entry(tag, 7, value.size(), kValuesAt + values.size() - value.size());
    };
    std::string exif = "II" + little_endian(2, {42, 8, 0, 4}) + entry(271, 2, 4, 0x62614C);
    exif += bytes_entry(700, "<xmpGImg:image>/9j/SECRET</xmpGImg:image>");
    exif += bytes_entry(34377, "8BIM\x04\x0C SECRET");
    exif += entry(0x8769, 4, 1, 62) + little_endian(4, {80}) + little_endian(2, {1});
    exif += bytes_entry(0x927C, "Lens" + jpeg + "Focus") + little_endian(4, {0}) + little_endian(2, {2});
    exif += entry(513, 4, 1, kValuesAt + values.size()) + entry(514, 4, 1, jpeg.size()) + little_endian(4, {0});
    return exif + values + jpeg;
}

/// 4 × 2 greys: 10 20 30 30 above 20 20 20 20.
inline std::string run_length_bmp_sample() {
    return "BM" + little_endian(4, {80, 0, 66, 40, 4, 2}) + little_endian(2, {1, 8}) +
           little_endian(4, {1, 14, 0, 0, 3, 0, 0x0A0A0A, 0x141414, 0x1E1E1E}) +
           little_endian(1, {4, 1, 0, 0, 0, 3, 0, 1, 2, 0, 1, 2, 0, 1});
}

/// One pixel: red, then blue.
inline std::string two_frame_gif_sample() {
    const auto frame = [](std::uint64_t index) {
        return "," + little_endian(2, {0, 0, 1, 1}) + little_endian(1, {0, 2, 2, 0x44 | index << 3, 1, 0});
    };
    return "GIF89a" + little_endian(2, {1, 1}) + little_endian(1, {0x80, 0, 0, 255, 0, 0, 0, 0, 255}) + frame(0) +
           frame(1) + ";";
}

}  // namespace wavelens
