#pragma once

#include "gui/tools/mask_shape.hpp"

namespace wavelens {

/// A `lattice` step's two vectors and its inner discs, with a handle at the end of each vector and one for the radius.
EditableShape lattice_shape(const Step& step, double handle_gap);

}  // namespace wavelens
