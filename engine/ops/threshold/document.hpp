#pragma once

#include "engine/ops/bitmap/quantize.hpp"

namespace wavelens {

/// Fills the 1-bit `bitmap` with the ink of a stained or unevenly lit page, in the manner of Su, Lu and Tan: divide by
/// the paper, find the edges of strokes, and compare each pixel with the tones of the edges near it. Every length comes
/// from the strokes' own width, so the resolution does not matter.
void threshold_document(Device& device, const DeviceBitmap& bitmap, const Planes& grey, ToneRange range);

}  // namespace wavelens
