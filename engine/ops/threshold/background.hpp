#pragma once

#include <array>

#include "engine/compute/device.hpp"
#include "engine/image/bitmap.hpp"

namespace wavelens {

/// What would be left of some planes without their objects: the means of cells of pixels, closed or opened by a square
/// of kCellsAcross cells. The cost does not grow with the cell. What runs off the picture's edge counts as background.
struct Background {
    static constexpr int kCellsAcross = 9;

    /// Laid out as kernels/threshold/background.h says.
    Planes cells;
    Size cell;

    /// The kernels' `shape`.
    std::array<int, 4> shape() const { return {cells.size.width, cells.size.height, cell.width, cell.height}; }
};

Background estimate_background(Device& device, const Planes& planes, Size cell, Foreground objects);

/// Whether the details of `grey` are dark on light or light on dark, however the light falls. Dark where it is unclear.
Foreground tone_of_details(Device& device, const Planes& grey);

}  // namespace wavelens
