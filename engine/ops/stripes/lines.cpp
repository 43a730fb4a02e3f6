#include "engine/ops/stripes/lines.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/ops/statistics.hpp"

namespace wavelens {
namespace {

constexpr const char* kLinesFile = "stripes/lines.cl";
constexpr int kSlantedPhases = 3;
constexpr int kMoments = 5;
constexpr int kWidestLanes = 16;
/// Whole lines are summed in pieces of this many rows, which keeps a GPU busy and a float sum short.
constexpr int kRowsPerPiece = 64;
/// A line is firm if its balance of votes is this share of all its pixels.
constexpr float kFirmShare = 0.6F;
/// Firm lines that are closer than this are the flanks of one rule or edge.
constexpr int kLineApart = 6;
constexpr double kDegree = std::numbers::pi / 180;

Range cover_lanes(const Device& device, Size size, int planes) {
    return device.cover({divide_up(size.width, device.lanes()), size.height}, planes);
}

/// Knots are sorted by phase on the device, so that neighbouring pixels read neighbouring floats.
Buffer upload_profiles(Device& device, const LineGrid& grid, const std::vector<LineProfile>& profiles) {
    std::vector<float> sorted;
    sorted.reserve(profiles.size() * grid.knots());
    for (const LineProfile& profile : profiles) {
        for (int phase = 0; phase < grid.phases; ++phase) {
            for (int line = 0; line < grid.lines; ++line) sorted.push_back(profile[line * grid.phases + phase]);
        }
    }
    return device.upload(sorted);
}

void add_moments(LineSums& sums, const LineGrid& grid, const float* moments) {
    const std::size_t knots = grid.knots();
    for (int phase = 0; phase < grid.phases; ++phase) {
        for (int line = 0; line + 1 < grid.lines; ++line) {
            const float* moment = moments + std::size_t(phase) * grid.lines + line;
            const float w = moment[0], wf = moment[knots], wff = moment[2 * knots];
            const float wd = moment[3 * knots], wdf = moment[4 * knots];
            const int knot = line * grid.phases + phase;
            sums.diagonal[knot] += std::max(w - 2 * wf + wff, 0.0F);
            sums.diagonal[knot + 1] += wff;
            sums.coupling[knot] += wf - wff;
            sums.difference[knot] += wd - wdf;
            sums.difference[knot + 1] += wdf;
        }
    }
}

struct Votes {
    /// Of every stretch with enough voters; each is about 1 where pixels vote at random.
    std::vector<float> squares;
    int firm_lines = 0;
};

Votes count_votes(Device& device, const Planes& differences, double slope, int length, const ValueRange& range) {
    const LineGrid grid(device, differences.size, slope);
    const int stretches = grid.size.height / length;
    const Buffer tallies = device.allocate(sizeof(float) * 2 * stretches * grid.lines);
    device.launch({kLinesFile, "vote_along_lines"}, cover_lanes(device, {grid.lines, stretches}, 1),
                  grid.size.area() * sizeof(float),
                  {tallies, differences, grid.starts, grid.size.width, grid.size.height, grid.lines, length,
                   0.75F * range.quantum});
    const std::vector<float> tally = device.download<float>(tallies);

    Votes votes;
    int last_firm = -kLineApart - 1;
    for (int line = 0; line < grid.lines; ++line) {
        float whole_balance = 0;
        for (std::size_t stretch = 0; stretch < std::size_t(stretches); ++stretch) {
            const float balance = tally[2 * stretch * grid.lines + line];
            const float turnout = tally[(2 * stretch + 1) * grid.lines + line];
            if (turnout * 4 >= length) votes.squares.push_back(balance * balance / turnout);
            whole_balance += balance;
        }
        if (std::abs(whole_balance) <= kFirmShare * stretches * length) continue;
        if (line - last_firm > kLineApart) ++votes.firm_lines;
        last_firm = line;
    }
    return votes;
}

double mean_of(const std::vector<float>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / std::max<double>(values.size(), 1);
}

}  // namespace

StripeCourse StripeCourse::at(double angle) {
    const double from_columns = std::remainder(angle, 180);
    if (std::abs(from_columns) <= 45) return {false, std::tan(from_columns * kDegree)};
    return {true, std::tan(std::remainder(90 - angle, 180) * kDegree)};
}

double StripeCourse::angle() const {
    const double tilt = std::atan(slope) / kDegree;
    return transposed ? 90 - tilt : std::fmod(tilt + 180, 180);
}

LineGrid::LineGrid(Device& device, Size plane_size, double slope)
    : size(plane_size), phases(slope == 0 ? 1 : kSlantedPhases) {
    const double drift = std::abs(slope) * (size.height - 1);
    lines = round_up(size.width + static_cast<int>(drift) + 2 + kWidestLanes, kWidestLanes);
    std::vector<float> first_lines(size.height);
    for (int y = 0; y < size.height; ++y) first_lines[y] = slope > 0 ? slope * (size.height - 1 - y) : -slope * y;
    starts = device.upload(first_lines);
}

Planes stripe_differences(Device& device, const Planes& planes, const Planes& source, const ValueRange& range) {
    Planes differences = device.allocate_planes(planes.size, planes.count);
    device.launch({kLinesFile, "stripe_differences"}, cover_lanes(device, planes.size, planes.count),
                  3 * planes.bytes(),
                  {differences, planes, source, planes.size.width, planes.size.height, range.black, range.white});
    return differences;
}

StripeWeights weigh_differences(Device& device, const LineGrid& grid, const Planes& differences,
                                const std::vector<LineProfile>& expected, const ValueRange& range, float evenness) {
    const auto [width, height] = grid.size;
    const Range pixels = cover_lanes(device, grid.size, differences.count);
    const Planes misfit = device.allocate_planes(grid.size, differences.count);
    device.launch({kLinesFile, "stripe_misfit"}, pixels, 2 * misfit.bytes(),
                  {misfit, differences, expected.empty() ? Buffer{} : upload_profiles(device, grid, expected),
                   grid.starts, width, height, grid.phases, grid.lines, int(expected.size()) / differences.count});

    const int side = std::min({48, width, height});
    const Planes samples = device.allocate_planes({side, side}, differences.count);
    device.launch({kLinesFile, "sample_activity"}, device.cover(samples.size, samples.count), 16 * samples.bytes(),
                  {samples, misfit, width, height, side});
    std::vector<float> activity = device.download<float>(samples.buffer);
    std::erase_if(activity, [](float value) { return value <= 0 || !std::isfinite(value); });

    const float calm = std::max(range.quantum * range.quantum / 4 + evenness * median_of(std::move(activity)), 1e-36F);
    StripeWeights weights{device.allocate_planes(grid.size, differences.count), calm};
    device.launch({kLinesFile, "stripe_weights"}, pixels, 2 * misfit.bytes(),
                  {weights.planes, misfit, width, height, calm});
    return weights;
}

std::vector<LineSums> sum_along_lines(Device& device, const LineGrid& grid, const Planes& differences,
                                      const Planes& weights, int nodes) {
    const int pieces = nodes > 1 ? nodes : 2 + grid.size.height / (kRowsPerPiece * grid.phases);
    const std::size_t floats_per_piece = std::size_t{kMoments} * grid.knots();
    const Buffer buffer = device.allocate(sizeof(float) * floats_per_piece * pieces * differences.count);
    device.launch({kLinesFile, "sum_along_lines"}, cover_lanes(device, {grid.lines, pieces}, differences.count),
                  2 * differences.bytes() + buffer.bytes(),
                  {buffer, differences, weights, grid.starts, grid.size.width, grid.size.height, grid.phases,
                   grid.lines, pieces});
    const std::vector<float> moments = device.download<float>(buffer);

    const std::vector<float> zeros(grid.knots());
    std::vector<LineSums> sums(std::size_t(differences.count) * nodes, {zeros, zeros, zeros});
    for (int piece = 0; piece < pieces * differences.count; ++piece) {
        add_moments(sums[nodes > 1 ? piece : piece / pieces], grid, moments.data() + piece * floats_per_piece);
    }
    return sums;
}

void subtract_stripes(Device& device, const LineGrid& grid, const Planes& planes,
                      const std::vector<LineProfile>& profiles) {
    device.launch({kLinesFile, "subtract_stripes"}, cover_lanes(device, grid.size, planes.count), 2 * planes.bytes(),
                  {planes, upload_profiles(device, grid, profiles), grid.starts, grid.size.width, grid.size.height,
                   grid.phases, grid.lines, int(profiles.size()) / planes.count});
}

Planes settle_clipped(Device& device, const Planes& corrected, const Planes& source, const ValueRange& range) {
    const std::vector<PlaneStatistics> before = plane_statistics(device, source);
    const std::vector<PlaneStatistics> after = plane_statistics(device, corrected);
    std::vector<float> lift(source.count);
    for (int plane = 0; plane < source.count; ++plane) lift[plane] = before[plane].mean - after[plane].mean;

    Planes settled = device.allocate_planes(source.size, source.count);
    device.launch({kLinesFile, "settle_clipped"}, device.cover(source.size, source.count), 3 * source.bytes(),
                  {settled, corrected, source, device.upload(lift), source.size.width, source.size.height, range.black,
                   range.white});
    return settled;
}

LineAgreement line_agreement(Device& device, const Planes& differences, double slope, int length,
                             const ValueRange& range) {
    constexpr double kAside = 0.25;
    // The median of the square of a standard normal variable.
    constexpr float kChanceMedian = 0.455F;
    const Votes along = count_votes(device, differences, slope, length, range);
    const Votes left = count_votes(device, differences, slope - kAside, length, range);
    const Votes right = count_votes(device, differences, slope + kAside, length, range);
    return {
        mean_of(along.squares) / std::max((mean_of(left.squares) + mean_of(right.squares)) / 2, 1.0),
        median_of(along.squares) / std::max((median_of(left.squares) + median_of(right.squares)) / 2, kChanceMedian),
        along.firm_lines};
}

float median_of(std::vector<float> values) {
    if (values.empty()) return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

}  // namespace wavelens
