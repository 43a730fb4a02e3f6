#pragma once

#include <filesystem>

#include "engine/image/image.hpp"

namespace wavelens {

/// Writes an uncompressed TIFF of a generated scan: a picture printed with one screen of round dots for each channel,
/// about 9 pixels apart. `format` is grey or RGB, in integers.
void write_screened_scan(const std::filesystem::path& tiff, Size size, const PixelFormat& format);

}  // namespace wavelens
