#pragma once

#include "engine/ops/context.hpp"

namespace wavelens {

/// An exact 32-bit integer for each pixel: its squared distance to the nearest background pixel. A bitmap that has
/// none is measured to just beyond its edge, and the step says so.
Buffer squared_distances(StepContext& context, const DeviceBitmap& bitmap, bool edge_is_background);

}  // namespace wavelens
