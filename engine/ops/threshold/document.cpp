#include "engine/ops/threshold/document.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/compute/bands.hpp"
#include "engine/ops/statistics.hpp"
#include "engine/ops/threshold/background.hpp"
#include "engine/ops/threshold/levels.hpp"
#include "engine/ops/threshold/window.hpp"

namespace wavelens {
namespace {

constexpr const char* kDocumentKernels = "threshold/document.cl";
constexpr float kPaperTone = 255;
/// Marks with less contrast than this, as a share of the paper's tone, are not ink.
constexpr double kFaintestInk = 0.075;
/// Marks with more are never put down to grain.
constexpr double kPlainInk = 0.2;

struct InkStrokes {
    double width = 0;
    /// The ink's mean tone, from 0 to 1 for paper.
    double tone = 0;
};

class Page {
public:
    Page(Device& device, const Planes& grey, ToneRange range, Foreground foreground)
        : device_(device),
          grey_(grey),
          foreground_(foreground),
          ink_(foreground == Foreground::Dark ? std::min(range.black, 0.0F) : range.white) {
        const double mean = plane_statistics(device, grey).front().mean;
        darkest_paper_ = static_cast<float>(std::max(std::abs(mean - ink_) / 3, (range.white - range.black) / 4096.0));
    }

    Background background(double cell) const {
        // Cells of one pixel would follow the top of the grain, and hide its light side.
        const int side = std::max(2, static_cast<int>(std::lround(cell)));
        return estimate_background(device_, grey_, {side, side}, foreground_);
    }

    /// See the kernel for the use of the two backgrounds.
    Planes tones(const Background& fine, const Background& coarse, double solid_tone) const {
        const auto divide = [page = *this, fine, coarse, solid_tone](Rect area) {
            Device& device = page.device_;
            Planes tones = device.allocate_planes(area.size(), 1);
            device.launch(
                {kDocumentKernels, "divide_by_paper"}, device.cover(tones.size), 2 * tones.bytes(),
                {tones, read_area(device, page.grey_, area), area.width, area.height, std::array{area.x, area.y},
                 page.ink_, page.foreground_ == Foreground::Dark ? 1.0F : -1.0F, fine.cells, fine.shape(), coarse.cells,
                 coarse.shape(), static_cast<float>(solid_tone), page.darkest_paper_});
            return tones;
        };
        const Size size = grey_.size;
        return grey_.paged ? computed_planes(size, 1, divide) : divide({0, 0, size.width, size.height});
    }

    /// From a rough threshold against a background with the given cell. `scratch` is overwritten.
    InkStrokes strokes(double cell, DeviceBitmap scratch) const {
        const Background paper = background(cell);
        const Planes even = tones(paper, paper, 0);
        const Histogram histogram = histogram_of(device_, even, PixelFormat{});
        const double level = std::min(otsu_level(histogram), kPaperTone * (1 - kFaintestInk));
        scratch.foreground = Foreground::Dark;
        compare_with_level(device_, scratch, even, level);

        double area = 0;
        double sum = 0;
        for (int bin = 0; bin <= level; ++bin) {
            area += static_cast<double>(histogram.counts[bin]);
            sum += static_cast<double>(histogram.counts[bin] * bin);
        }
        if (area == 0) return {.width = cell, .tone = 0.5};
        // A stroke has two sides, and steps along rows and columns overstate a slanting one by 4 / pi on average.
        const double width = 2 * area / (outline_length(scratch) * std::numbers::pi / 4);
        return {.width = std::clamp(width, 1.0, 200.0), .tone = sum / area / kPaperTone};
    }

private:
    double outline_length(const DeviceBitmap& bitmap) const {
        const Size size = bitmap.size();
        const Buffer lengths = device_.allocate(size.height * sizeof(std::int32_t));
        device_.launch({kDocumentKernels, "count_outline"}, device_.cover({size.height, 1}), bitmap.words.bytes(),
                       {lengths, bitmap.words, size.width, size.height});
        const std::vector<std::int32_t> rows = device_.download<std::int32_t>(lengths);
        return std::accumulate(rows.begin(), rows.end(), 0.0);
    }

    Device& device_;
    Planes grey_;
    Foreground foreground_;
    /// The value of the strongest ink there could be.
    float ink_;
    float darkest_paper_ = 0;
};

/// More than smoothed() looks up and down, which is three times the sum of its spacings.
int smoothing_reach(double sigma) { return static_cast<int>(8 * sigma) + 4; }

/// Seven samples span a Gaussian of up to about one sample's spacing, so a wide one is built from several.
Planes smoothed(Device& device, Planes planes, double sigma) {
    const Size size = planes.size;
    double variance_left = sigma * sigma;
    for (int spacing = 1; variance_left > 0.1 * spacing * spacing; spacing *= 2) {
        const double variance = std::min(variance_left / (spacing * spacing), 1.7);
        variance_left -= variance * spacing * spacing;
        std::array<float, 4> weights{};
        for (int i = 0; i < 4; ++i) weights[i] = static_cast<float>(std::exp(-i * i / (2 * variance)));
        const float total = 2 * std::reduce(weights.begin(), weights.end()) - weights[0];
        for (float& weight : weights) weight /= total;
        for (const std::array along : {std::array{spacing, 0}, std::array{0, spacing}}) {
            Planes next = device.allocate_planes(size, 1);
            device.launch({kDocumentKernels, "smooth_along"}, device.cover(size), 2 * next.bytes(),
                          {next, planes, size.width, size.height, along, weights});
            planes = std::move(next);
        }
    }
    return planes;
}

double quantile(const Histogram& histogram, double share) {
    int bin = 0;
    auto left = static_cast<std::int64_t>(share * static_cast<double>(histogram.total()));
    while (left > histogram.counts[bin]) left -= histogram.counts[bin++];
    return histogram.level(bin);
}

/// The least contrast that is surely not the paper's grain. Ink only darkens, so the light side shows the grain alone.
double faintest_contrast(Device& device, const Planes& tones) {
    const Histogram histogram = histogram_of(device, tones, {.type = SampleType::U16, .significant_bits = 9});
    const double grain = quantile(histogram, 0.999) - quantile(histogram, 0.5);
    return std::clamp(5 * grain, kPaperTone * kFaintestInk, kPaperTone * kPlainInk);
}

/// The tone at each edge of a stroke, and NaN elsewhere.
Planes edge_tones(Device& device, const Planes& tones, double stroke_width) {
    const double sigma = std::max(0.5, stroke_width / 5);
    const Planes smooth = map_by_bands(device, tones, smoothing_reach(sigma),
                                       [&](const Planes& part) { return smoothed(device, part, sigma); });
    Planes edges = fill_by_bands(device, smooth, 2, [&](const Band& band, const Planes& slopes) {
        device.launch({kDocumentKernels, "steepest_slopes"}, device.cover(slopes.size), 2 * slopes.bytes(),
                      {slopes, band.read(smooth), slopes.size.width, slopes.size.height});
    });

    // Otsu's level splits even a blank page in two, so an edge must also be as steep as that of the faintest ink.
    const double level = otsu_level(histogram_of(device, edges, {.type = SampleType::F32}));
    const double least = faintest_contrast(device, smooth) / (std::sqrt(2 * std::numbers::pi) * std::hypot(sigma, 1));
    for (const Band& band : bands_of(device, edges)) {
        const Planes part = band.read(edges);
        device.launch(
            {kDocumentKernels, "keep_edge_tones"}, device.cover(part.size), 3 * part.bytes(),
            {part, band.read(smooth), part.size.width, part.size.height, static_cast<float>(std::max(level, least))});
        band.store(edges, part);
    }
    return edges;
}

}  // namespace

void threshold_document(Device& device, const DeviceBitmap& bitmap, const Planes& grey, ToneRange range) {
    const Page page(device, grey, range, bitmap.foreground);
    // The first guess takes in stains as well, which a background that suits its strokes leaves out.
    const InkStrokes guess = page.strokes(std::max(4.0, std::sqrt(grey.size.area()) / 100), bitmap);
    const InkStrokes strokes = page.strokes(0.8 * guess.width, bitmap);

    // What has no edge near it must be about as dark as the strokes, and plainly dark, to count as ink.
    const double solid_tone = std::min(std::lerp(strokes.tone, 1.0, 0.15), 0.7);
    const Planes tones = page.tones(page.background(strokes.width / 2), page.background(4 * strokes.width), solid_tone);
    const int side = 2 * std::max(2, static_cast<int>(std::lround(1.5 * strokes.width))) + 1;
    // A window that lacks a whole edge lies in open paper, or deep in solid ink.
    threshold_by_windows(device, bitmap, edge_tones(device, tones, strokes.width), tones,
                         {.window = {side, side},
                          .ink = 0,
                          .paper = kPaperTone,
                          .deviation_weight = 0.5,
                          .least_count = side,
                          .fallback_level = static_cast<float>(solid_tone)});
}

}  // namespace wavelens
