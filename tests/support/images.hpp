#pragma once

#include <functional>
#include <vector>

#include "engine/image/image.hpp"

namespace wavelens {

/// Float grey, with `value(x, y)` at each pixel.
Image float_picture(Size size, const std::function<double(int, int)>& value);

/// Uniform noise over the format's whole range, alpha too.
Image noise_image(Size size, PixelFormat format, unsigned seed);

/// Uniform in -1 to 1.
std::vector<float> noise_values(std::size_t count, unsigned seed);

/// A cosine of amplitude 1 and the given frequency in cycles per pixel.
double wave(int x, int y, Point frequency, double phase = 0);

/// Over all samples; infinite if the sizes or channels differ, or only one of two samples is NaN.
double largest_difference(const Image& first, const Image& second);

/// Of the first channel, inside `area`.
double rms_difference(const Image& first, const Image& second, Rect area);

}  // namespace wavelens
