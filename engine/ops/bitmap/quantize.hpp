#pragma once

#include "engine/image/tone_range.hpp"
#include "engine/ops/bitmap/packed.hpp"

namespace wavelens {

enum class Dither { None, Ordered, FloydSteinberg };

/// An integer format's whole range. For float, 0 to 1 if that holds all of `grey`, and else its least to its greatest.
ToneRange tone_range(Device& device, const PixelFormat& format, const Planes& grey);

/// The image's luminance in 2^depth equal steps over its tone_range(). NaN becomes background.
DeviceBitmap quantize(Device& device, const DeviceImage& image, int depth, Foreground foreground,
                      Dither dither = Dither::None);

}  // namespace wavelens
