#pragma once

#include "engine/image/image.hpp"

// Generated pages for the tests and the benchmark of batches: 8-bit grey, at 300 dpi.
namespace wavelens {

/// Lines of random strokes on paper, down to the share `filled` of the page.
Image scanned_text(Size size, unsigned seed, double filled = 1);

/// A soft picture, printed with a screen of this period in pixels.
Image scanned_halftone(Size size, unsigned seed, double period, double degrees = 45);

}  // namespace wavelens
