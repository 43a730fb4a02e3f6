#include "engine/ops/threshold/background.hpp"

#include <algorithm>
#include <cmath>

#include "engine/compute/bands.hpp"
#include "kernels/threshold/background.h"

namespace wavelens {

static_assert(Background::kCellsAcross == 2 * BACKGROUND_REACH + 1);

Background estimate_background(Device& device, const Planes& planes, Size cell, Foreground objects) {
    const Size size = planes.size;
    const Size grid{divide_up(size.width, cell.width) + 2 * BACKGROUND_REACH,
                    divide_up(size.height, cell.height) + 2 * BACKGROUND_REACH};
    Background background{device.allocate_planes(grid, planes.count), cell};
    const Range range = device.cover(grid, planes.count);
    for (const Band& band : bands_of(device, planes, 0, cell.height)) {
        const Planes part = band.read(planes);
        const std::array rows{band.first == 0 ? 0 : band.first / cell.height + BACKGROUND_REACH,
                              band.end == size.height ? grid.height : band.end / cell.height + BACKGROUND_REACH};
        device.launch(
            {"threshold/background.cl", "cell_means"}, device.cover({grid.width, rows[1] - rows[0]}, part.count),
            part.bytes(),
            {background.cells, part, size.width, size.height, band.top, part.size.height, rows, background.shape()});
    }

    Planes spare = device.allocate_planes(grid, planes.count);
    const float towards_background = objects == Foreground::Dark ? 1 : -1;
    for (const float sign : {towards_background, -towards_background}) {
        for (const std::array along : {std::array{1, 0}, std::array{0, 1}}) {
            device.launch({"threshold/background.cl", "spread_extreme"}, range, 2 * spare.bytes(),
                          {spare, background.cells, grid.width, grid.height, along, sign});
            std::swap(spare, background.cells);
        }
    }
    return background;
}

Foreground tone_of_details(Device& device, const Planes& grey) {
    const Size size = grey.size;
    const Size places{std::min(size.width, 127), std::min(size.height, 127)};
    const int spacing = std::max(2, static_cast<int>(std::sqrt(size.area()) / 40));
    constexpr int kSide = 9;
    using SampledRows = std::array<std::array<float, 2>, kSide>;
    const Buffer samples = device.allocate(sizeof(SampledRows) * places.area());
    for (const Band& band : bands_of(device, grey)) {
        device.launch({"threshold/background.cl", "sample_detail"}, device.cover(places, kSide),
                      kSide * samples.bytes() / 2,
                      {samples, band.read(grey), size.width, size.height, band.top, band.size().height, places.width,
                       places.height, spacing});
    }

    // Objects are rarer than their background and farther from the mean, so they skew the details their way.
    double count = 0;
    double squares = 0;
    double cubes = 0;
    for (const SampledRows& rows : device.download<SampledRows>(samples)) {
        // How far the pixel lies above the mean of those round it.
        double detail = 0;
        for (const auto& [middle, above_row] : rows) {
            detail += (kSide * (double{rows[kSide / 2][0]} - middle) + above_row) / (kSide * kSide);
        }
        if (!std::isfinite(detail)) continue;
        count += 1;
        squares += detail * detail;
        cubes += detail * detail * detail;
    }
    constexpr double kClearSkew = 0.3;
    const bool light = squares > 0 && cubes / count > kClearSkew * std::pow(squares / count, 1.5);
    return light ? Foreground::Light : Foreground::Dark;
}

}  // namespace wavelens
