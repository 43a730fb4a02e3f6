#include "engine/view/pyramid.hpp"

#include <algorithm>

#include "engine/compute/device.hpp"

namespace wavelens {
namespace {

Kernel resampling_kernel(const char* name, Reduction reduction) {
    return {"view/resample.cl", name, reduction == Reduction::Peak ? "-DPEAK=1" : "-DPEAK=0"};
}

Planes halved(Device& device, const Planes& planes, Reduction reduction) {
    const Size size{divide_up(planes.size.width, 2), divide_up(planes.size.height, 2)};
    Planes half = device.allocate_planes(size, planes.count);
    device.launch(resampling_kernel("halve", reduction),
                  device.cover({divide_up(size.width, device.lanes()), size.height}, planes.count),
                  planes.bytes() + half.bytes(), {half, planes, planes.size.width, planes.size.height});
    return half;
}

/// Blends rows of `columns` columns from `left`. The result is transposed.
Planes blended_rows(Device& device, const Planes& planes, Reduction reduction, const Taps& taps, int left,
                    int columns) {
    const int rows = static_cast<int>(taps.sources.size()) / taps.count;
    Planes blended = device.allocate_planes({rows, columns}, planes.count);
    const Buffer sources = device.upload(taps.sources);
    const Buffer weights = reduction == Reduction::Peak ? Buffer() : device.upload(taps.weights);
    device.launch(
        resampling_kernel("blend_rows", reduction),
        device.cover({divide_up(columns, device.lanes()), divide_up(rows, device.lanes())}, planes.count),
        blended.bytes() * (1 + taps.count),
        {blended, planes, sources, weights, taps.count, planes.size.width, planes.size.height, left, columns, rows});
    return blended;
}

}  // namespace

Planes resample(Device& device, const Planes& planes, Reduction reduction, const Viewport& viewport) {
    const Taps down = taps_for(reduction, viewport.size.height, viewport.origin.y, viewport.step.y, planes.size.height);
    Taps across = taps_for(reduction, viewport.size.width, viewport.origin.x, viewport.step.x, planes.size.width);
    const auto [left, right] = std::ranges::minmax(across.sources);
    for (int& source : across.sources) source -= left;
    const Planes turned = blended_rows(device, planes, reduction, down, left, right - left + 1);
    return blended_rows(device, turned, reduction, across, 0, viewport.size.height);
}

Pyramid::Pyramid(Planes base, Reduction reduction)
    : levels_(std::make_shared<std::vector<Planes>>(1, std::move(base))), reduction_(reduction) {}

Planes Pyramid::view(Device& device, const Viewport& viewport) const {
    std::size_t level = 0;
    double scale = 1;
    while (reduction_ != Reduction::Nearest && std::min(viewport.step.x, viewport.step.y) * scale >= 2) {
        scale /= 2;
        if (++level == levels_->size()) levels_->push_back(halved(device, levels_->back(), reduction_));
    }
    return resample(device, (*levels_)[level], reduction_, viewport.mapped({scale, scale}));
}

}  // namespace wavelens
