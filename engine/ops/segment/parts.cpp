#include "engine/ops/segment/parts.hpp"

#include <algorithm>
#include <numbers>

#include "engine/ops/shape/watershed.hpp"

namespace wavelens {

Parts parts_of(StepContext& context, const DeviceBitmap& bitmap, double neck) {
    Device& device = context.device;
    const Basins basins = find_basins(context, bitmap);
    const Components pieces =
        label_components(device, cut_at_necks(device, bitmap, basins, {.share = 1 - neck}), Connectivity::Eight);
    Parts found{.map = map_of(device, pieces)};
    for (const Particle& piece : locate_particles(device, pieces)) {
        found.parts.push_back({piece.box, static_cast<double>(piece.area)});
    }
    const auto width = static_cast<std::uint32_t>(bitmap.size().width);
    for (const BasinPeak& peak : device.download<BasinPeak>(basins.peaks)) {
        const std::optional<int> index =
            found.map.particle_at(static_cast<int>(peak.pixel % width), static_cast<int>(peak.pixel / width));
        if (!index) continue;
        Parts::Part& part = found.parts[*index];
        part.circle = std::clamp(std::numbers::pi * peak.square, part.circle, part.area);
    }
    return found;
}

}  // namespace wavelens
