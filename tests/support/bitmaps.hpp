#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "engine/image/picture.hpp"

namespace wavelens {

/// On either side of where bytes and words end.
inline constexpr std::array kAwkwardWidths = {1, 7, 9, 31, 32, 33, 63, 64, 65};
inline constexpr std::array kBitmapDepths = {1, 4, 8};

/// With `value(x, y)` at each pixel.
Bitmap bitmap_of(BitmapLayout layout, const std::function<unsigned(int, int)>& value,
                 Foreground foreground = Foreground::Dark);

/// 1 bit a pixel, dark: '#' is set and anything else is not.
Bitmap drawn_bitmap(const std::vector<std::string>& rows);

/// Dark. At 1 bit, `density` of the pixels are set; deeper values are uniform.
Bitmap random_bitmap(BitmapLayout layout, unsigned seed, double density = 0.5);

/// In layout, polarity and every word, padding included. A failure names the first pixel that differs.
testing::AssertionResult same_bitmap(const Bitmap& actual, const Bitmap& expected);

/// The harmonic mean of precision and recall over the set pixels of two 1-bit bitmaps, from 0 to 100.
double f_measure(const Bitmap& found, const Bitmap& truth);

/// run_steps() for a recipe that ends in a bitmap. Steps may name `operand`, where it is given, as "other".
Bitmap bitmap_after(const Picture& source, const std::vector<std::string>& steps, const Picture* operand = nullptr);

}  // namespace wavelens
