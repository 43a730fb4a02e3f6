#include "engine/ops/patterns/screen_layout.hpp"

#include <algorithm>
#include <cmath>

#include "engine/ops/patterns/frequency.hpp"

namespace wavelens {
namespace {

constexpr double kPoolPeriods = 3;
constexpr double kPhaseReach = 4;
constexpr double kSteady = 0.75;
/// Shares of the usual amplitude below which there is no screen, and no grain.
constexpr double kFaintScreen = 0.04;
constexpr double kFaintGrain = 0.15;
/// In pools. Detail in the picture breaks the phase over gaps of up to twice this.
constexpr double kGapRadius = 3;
/// So large that every pixel has the same weight.
constexpr double kEvenWeights = 1e6;

/// Sets each pool to `value` if one within `radius` has it: dilation for 1, erosion for 0.
std::vector<char> spread(std::vector<char> marks, Size size, int radius, char value) {
    for (const bool down : {false, true}) {
        const std::vector<char> before = marks;
        const int step = down ? size.width : 1;
        const int length = down ? size.height : size.width;
        for (int index = 0; index < std::ssize(marks); ++index) {
            if (before[index] != value) continue;
            const int place = index / step % length;
            for (int other = std::max(place - radius, 0); other <= std::min(place + radius, length - 1); ++other) {
                marks[index + (other - place) * step] = value;
            }
        }
    }
    return marks;
}

/// From each pool's (coherence, magnitude).
std::vector<char> mark_pools(const std::vector<Float2>& pools, Size size, bool steady) {
    std::vector<float> powers(pools.size());
    std::ranges::transform(pools, powers.begin(),
                           [&](Float2 pool) { return !steady || pool[0] > kSteady ? pool[1] * pool[1] : 0; });
    const double faint = std::pow(steady ? kFaintScreen : kFaintGrain, 2) * usual_power(powers);
    std::vector<char> marks(pools.size());
    std::ranges::transform(powers, marks.begin(), [&](float power) { return power > faint; });

    // Chance makes specks in text. What survives erosion is screen, and vouches for the marks near it.
    const int gap = static_cast<int>(kGapRadius);
    const std::vector<char> near_core = spread(spread(marks, size, 1, 0), size, gap, 1);
    std::ranges::transform(marks, near_core, marks.begin(), std::logical_and{});
    return spread(spread(marks, size, gap, 1), size, gap, 0);
}

}  // namespace

ScreenLayout locate_screen(Device& device, const Planes& planes, const Tone& tone, const Pattern& pattern) {
    const Carriers carriers(device, pattern.fundamentals, planes.size);
    const Size nodes = carriers.nodes;
    Tone unclipped = tone;
    unclipped.clip = kNoClipping;
    const Buffer sums =
        measure_cells(device, load_field(device, planes, 0, planes.count, unclipped), carriers, kEvenWeights).sums;

    const double period = 1 / frequency::length(pattern.fundamentals.front());
    const int factor = std::max(1, static_cast<int>(std::lround(kPoolPeriods * period / kCell)));
    const Size size{divide_up(nodes.width, factor), divide_up(nodes.height, factor)};
    const Buffer pools = carriers.allocate<Float2>(device, size);
    device.launch({"patterns/cells.cl", "pool_cells"}, device.cover(size, carriers.count), sums.bytes() + pools.bytes(),
                  {pools, sums, int2_of(size), int2_of(nodes), factor});

    ScreenLayout layout{carriers, carriers.allocate<Float2>(device, nodes), {nodes, kCell, {}}};
    device.launch({"patterns/cells.cl", "follow_phases"}, device.cover(nodes, carriers.count),
                  pools.bytes() + layout.phases.bytes(),
                  {layout.phases, pools, int2_of(size), int2_of(nodes), factor, static_cast<int>(kPhaseReach)});

    const Buffer coherence = device.allocate(sizeof(Float2) * size.area());
    device.launch({"patterns/cells.cl", "measure_coherence"}, device.cover(size), pools.bytes() + coherence.bytes(),
                  {coherence, pools, carriers.count, int2_of(size)});
    const std::vector<char> marks =
        mark_pools(device.download<Float2>(coherence), size, pattern.kind == PatternKind::Screen);
    // The last nodes lie past the image, and may have seen none of it.
    for (int j = 0; j < nodes.height; ++j) {
        for (int i = 0; i < nodes.width; ++i) {
            const int column = std::min(i, nodes.width - 2) / factor;
            const int row = std::min(j, nodes.height - 2) / factor;
            layout.presence.values.push_back(marks[row * size.width + column]);
        }
    }
    return layout;
}

}  // namespace wavelens
