#pragma once

#include "engine/image/bitmap.hpp"

// The worst cases for filling and labelling.
namespace wavelens {

/// One line that winds inwards, a pixel wide and a pixel apart.
Bitmap spiral_bitmap(Size size);
Bitmap checkerboard_bitmap(Size size);

}  // namespace wavelens
