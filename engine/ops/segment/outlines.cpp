#include "engine/ops/segment/outlines.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "engine/ops/bitmap/packed.hpp"
#include "engine/ops/particles/rows.hpp"
#include "engine/ops/threshold/levels.hpp"

namespace wavelens {
namespace {

/// A particle's peak is this many standard deviations above the background.
constexpr double kLeastSignificance = 6;
/// Bounds on that, as heights. Below the first lie shadows and dirt; the second is reached by any typical particle.
constexpr double kFaintestPeak = 0.3;
constexpr double kSurePeak = 0.8;
/// Glints and dirt are commoner than normal noise would make them. So a hill with less than this share of the typical
/// area must rise further.
constexpr double kTinyShare = 0.02;
constexpr double kTinySignificance = 12;
/// Its flanks bring a typical particle's own height down to about this.
constexpr double kTypicalHeight = 0.87;
/// An outline is ragged if it is so many times as long as at a lower height. A clean one grows shorter as it rises.
constexpr float kRagged = 1.05F;
/// One particle's outline is at most so many times as long as a disc's of its area. A clump's is longer.
constexpr double kCompact = 1.25;

double peak_for(double significance, OutlineRule rule) {
    return std::clamp(significance * rule.noise, kFaintestPeak, kSurePeak);
}

/// Half of all the area is in hills no larger than this.
double typical_area(std::vector<Hill> hills) {
    std::ranges::sort(hills, {}, &Hill::area);
    double half = 0;
    for (const Hill& hill : hills) half += hill.area / 2.0;
    for (const Hill& hill : hills) {
        half -= hill.area;
        if (half <= 0) return hill.area;
    }
    return 0;
}

/// Beyond any height for a hill that is no particle.
float level_for(const Hill& hill, const Ladder& ladder, double tiny_area, OutlineRule rule) {
    const double least_peak = peak_for(hill.area < tiny_area ? kTinySignificance : kLeastSignificance, rule);
    if (hill.peak < least_peak || hill.squares < rule.least_area / 2.0) return std::numeric_limits<float>::max();
    // A mean in which the flanks count for little.
    const double height = hill.cubes / hill.squares;
    const auto level = static_cast<float>(rule.level * std::min(height / kTypicalHeight, 1.0));
    const auto rungs = std::ranges::upper_bound(ladder, level) - ladder.begin();
    if (rungs == 0) return level;

    // Where a dark patch in a particle crosses the level, the outline sinks to a height at which it is whole.
    const float shortest = *std::min_element(hill.sides.begin(), hill.sides.begin() + rungs);
    // Along pixels' sides, a disc's outline is as long as that of the square round it.
    const double of_disc = 8 * std::sqrt(hill.area / std::numbers::pi);
    if (shortest > kCompact * of_disc) return level;
    auto rung = rungs - 1;
    while (hill.sides[rung] > kRagged * shortest) --rung;
    return rung == rungs - 1 ? level : ladder[rung];
}

}  // namespace

std::vector<Hill> hills_of(Device& device, const Planes& heights, const Components& feet, const Ladder& ladder) {
    const std::vector<int> labels = device.download<int>(feet.labels);
    const Buffer of_runs = device.allocate(labels.size() * sizeof(Hill));
    device.launch({"segment/outlines.cl", "heights_under_runs"}, long_tasks(device, feet.size.height), heights.bytes(),
                  {of_runs, heights, ladder, feet.runs, feet.row_starts, feet.size.width, feet.size.height});
    std::vector<Hill> hills(feet.count);
    auto label = labels.begin();
    for (const Hill& run : device.download<Hill>(of_runs)) {
        Hill& hill = hills[*label++];
        hill.area += run.area;
        hill.peak = std::max(hill.peak, run.peak);
        hill.squares += run.squares;
        hill.cubes += run.cubes;
        std::ranges::transform(hill.sides, run.sides, hill.sides.begin(), std::plus());
    }
    return hills;
}

void outline_particles(Device& device, const DeviceBitmap& mask, const Planes& heights, OutlineRule rule) {
    const double foot = rule.level * peak_for(kLeastSignificance, rule);
    const DeviceBitmap above = allocate_bitmap(device, mask.layout, Foreground::Light, {});
    compare_with_level(device, above, heights, foot);
    const Components feet = label_components(device, above, Connectivity::Eight);

    Ladder ladder;
    for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
        ladder[rung] = static_cast<float>(std::lerp(foot, rule.level, static_cast<double>(rung) / (ladder.size() - 1)));
    }
    const std::vector<Hill> hills = hills_of(device, heights, feet, ladder);
    const double tiny_area = kTinyShare * typical_area(hills);
    std::vector<float> levels(feet.count);
    std::ranges::transform(hills, levels.begin(),
                           [&](const Hill& hill) { return level_for(hill, ladder, tiny_area, rule); });
    const auto [width, height] = mask.size();
    device.launch({"segment/outlines.cl", "cut_at_levels"}, long_tasks(device, height), heights.bytes(),
                  {mask.words, heights, device.upload(levels), feet.runs, feet.labels, feet.row_starts, width, height});
}

}  // namespace wavelens
