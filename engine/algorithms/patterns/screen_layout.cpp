#include "engine/algorithms/patterns/screen_layout.hpp"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

namespace wavelens {
namespace {

constexpr double kPoolPeriods = 3;
constexpr int kPhaseReach = 4;
constexpr double kSteady = 0.75;
/// Shares of the usual amplitude below which there is no screen, and no grain.
constexpr double kFaintScreen = 0.04;
constexpr double kFaintGrain = 0.15;
/// Shares of what is usual in the screen: of the carriers' part in all detail, and of the power of all detail.
constexpr double kLeastPurity = 0.1;
constexpr double kQuiet = 0.1;
/// No chance makes a square of four pools this pure.
constexpr double kPlainPurity = 0.5;
/// Staves beside a screen are steady and quiet too, but only leak into its carriers.
constexpr double kLeastQuietPurity = 0.03;
/// In pools. Detail in the picture breaks the phase over gaps of up to twice this.
constexpr int kGapRadius = 3;

/// With a square that reaches `radius` pools from its middle. What lies beyond the edges has no effect.
std::vector<char> morphed(std::vector<char> marks, Size size, cv::MorphTypes operation, int radius) {
    cv::Mat grid(size.height, size.width, CV_8U, marks.data());
    cv::morphologyEx(grid, grid, operation, cv::Mat(), {-1, -1}, radius);
    return marks;
}

std::vector<char> eroded(const std::vector<char>& marks, Size size) { return morphed(marks, size, cv::MORPH_ERODE, 1); }

cv::Rect box_round(std::vector<char>& marks, Size size) {
    return cv::boundingRect(cv::Mat(size.height, size.width, CV_8U, marks.data()));
}

/// Fills the gaps that detail in the picture leaves. Where the marks stay clear of an edge all along it, that is no gap
/// but a margin, which may hold a caption.
std::vector<char> closed(std::vector<char> marks, Size size) {
    const cv::Rect box = box_round(marks, size);
    // The outermost pools are often partial, and so unsteady.
    const auto in_margin = [](int place, int first, int end, int length) {
        return (place < first && first > 1) || (place >= end && end < length - 1);
    };
    marks = morphed(std::move(marks), size, cv::MORPH_CLOSE, kGapRadius);
    for (int i = 0; i < std::ssize(marks); ++i) {
        if (in_margin(i % size.width, box.x, box.br().x, size.width) ||
            in_margin(i / size.width, box.y, box.br().y, size.height))
            marks[i] = 0;
    }
    return marks;
}

/// What measure_coherence in kernels/patterns/cells.cl writes.
struct Pool {
    float coherence;
    float carrier_power;
    float total_power;
    /// Dots need both waves of an ink. A rule that lies along one of them has none of this.
    float dot_power;
};

template <typename Measure>
auto for_each_pool(const std::vector<Pool>& pools, Measure measure) {
    std::vector<decltype(measure(Pool{}))> results(pools.size());
    std::ranges::transform(pools, results.begin(), measure);
    return results;
}

/// The `allowed` pools that are joined to a seed.
std::vector<char> flood(const std::vector<char>& seeds, std::vector<char> allowed, Size size) {
    std::vector<char> reached(seeds.size());
    std::vector<int> waiting;
    const auto reach = [&](int index) {
        if (!std::exchange(allowed[index], 0)) return;
        reached[index] = 1;
        waiting.push_back(index);
    };
    for (int index = 0; index < std::ssize(seeds); ++index) {
        if (seeds[index]) reach(index);
    }
    while (!waiting.empty()) {
        const int index = waiting.back();
        waiting.pop_back();
        if (index % size.width > 0) reach(index - 1);
        if (index % size.width < size.width - 1) reach(index + 1);
        if (index >= size.width) reach(index - size.width);
        if (index + size.width < std::ssize(seeds)) reach(index + size.width);
    }
    return reached;
}

std::vector<char> mark_screen(const std::vector<Pool>& pools, Size size) {
    const auto steady = [](const Pool& pool) { return pool.coherence > kSteady; };
    const double usual = usual_power(for_each_pool(pools, [&](const Pool& p) { return steady(p) ? p.dot_power : 0; }));
    double carriers = 0;
    double total = 0;
    for (const Pool& pool : pools) {
        if (!steady(pool) || pool.dot_power < usual) continue;
        carriers += pool.dot_power;
        total += pool.total_power;
    }
    const auto purity = [&](const Pool& p, float part) { return part * total / (carriers * p.total_power); };
    // Chance makes steady specks in text, but the carriers are a small part of its detail.
    const auto certain = for_each_pool(pools, [&](const Pool& p) -> char {
        return steady(p) && purity(p, p.dot_power) > kLeastPurity && p.dot_power > kFaintScreen * kFaintScreen * usual;
    });
    std::vector<char> cores = eroded(certain, size);
    // A strip that a white band cuts off, or that a scan's dropped rows break up, is too narrow to have a core.
    const cv::Rect box = box_round(cores, size);
    const auto plain = [&](int i) { return certain[i] && purity(pools[i], pools[i].dot_power) > kPlainPurity; };
    for (int y = std::max(box.y - 1, 0); y < std::min(box.br().y, size.height - 1); ++y) {
        for (int x = std::max(box.x - 1, 0); x < std::min(box.br().x, size.width - 1); ++x) {
            const int i = y * size.width + x;
            if (plain(i) && plain(i + 1) && plain(i + size.width) && plain(i + size.width + 1)) cores[i] = 1;
        }
    }
    const std::vector<char> body = closed(flood(cores, certain, size), size);
    // Beside an inset, one wave alone is a rule. At the edge of a whole picture, perspective has detuned the other.
    const bool inset = 2 * std::ranges::count(body, 1) < std::ssize(body);
    auto possible = for_each_pool(pools, [&](const Pool& p) -> char {
        // Sparse dots in a highlight are not pure either, but they are quiet.
        const bool quiet = p.total_power * carriers < kQuiet * usual * total;
        return steady(p) &&
               purity(p, inset ? p.dot_power : p.carrier_power) > (quiet ? kLeastQuietPurity : kLeastPurity);
    });
    std::ranges::transform(possible, body, possible.begin(), std::logical_or{});
    return flood(body, possible, size);
}

std::vector<char> mark_strong(const std::vector<Pool>& pools, Size size) {
    const double usual = usual_power(for_each_pool(pools, [](const Pool& p) { return p.carrier_power; }));
    const auto strong = for_each_pool(
        pools, [&](const Pool& p) -> char { return p.carrier_power > kFaintGrain * kFaintGrain * usual; });
    return flood(eroded(strong, size), strong, size);
}

std::vector<char> mark_pools(const std::vector<Pool>& pools, Size size, PatternKind kind) {
    if (kind == PatternKind::Screen) return mark_screen(pools, size);
    return kind == PatternKind::Text ? mark_strong(pools, size) : closed(mark_strong(pools, size), size);
}

}  // namespace

ScreenLayout locate_screen(Device& device, const Planes& planes, const Tone& tone, const Pattern& pattern) {
    const Carriers carriers(device, pattern.fundamentals, planes.size);
    const Size nodes = carriers.nodes;
    Tone unclipped = tone;
    unclipped.clip = kNoClipping;
    const auto [sums, cells] = measure_cells(device, planes, carriers, kEvenWeights, [&](const Band& band) {
        return load_field(device, band.read(planes), 0, planes.count, unclipped);
    });

    const int factor = std::max(1, static_cast<int>(std::lround(kPoolPeriods * pattern.period_px() / kCell)));
    const Size size{divide_up(nodes.width, factor), divide_up(nodes.height, factor)};
    const Buffer pools = carriers.allocate<Float2>(device, size);
    device.launch({"patterns/cells.cl", "pool_cells"}, device.cover(size, carriers.count), sums.bytes() + pools.bytes(),
                  {pools, sums, int2_of(size), int2_of(nodes), factor});

    ScreenLayout layout{carriers, carriers.allocate<Float2>(device, nodes), {nodes, kCell, {}}};
    device.launch({"patterns/cells.cl", "follow_phases"}, device.cover(nodes, carriers.count),
                  pools.bytes() + layout.phases.bytes(),
                  {layout.phases, pools, int2_of(size), int2_of(nodes), factor, kPhaseReach});

    const Buffer coherence = device.allocate(sizeof(Pool) * size.area());
    device.launch({"patterns/cells.cl", "measure_coherence"}, device.cover(size), pools.bytes() + coherence.bytes(),
                  {coherence, pools, cells, carriers.responses, carriers.count, int2_of(size), int2_of(nodes), factor});
    const std::vector<char> marks = mark_pools(device.download<Pool>(coherence), size, pattern.kind);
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
