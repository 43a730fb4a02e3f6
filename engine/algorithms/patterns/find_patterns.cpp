#include "engine/algorithms/patterns/find_patterns.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "engine/algorithms/patterns/block_means.hpp"
#include "engine/algorithms/patterns/carriers.hpp"
#include "engine/algorithms/patterns/frequency.hpp"
#include "engine/algorithms/patterns/grouping.hpp"
#include "engine/algorithms/patterns/judgement.hpp"
#include "engine/algorithms/patterns/patches.hpp"
#include "engine/algorithms/patterns/summits.hpp"

// The power spectra of tapered patches are averaged, and longer waves are sought in a small copy of the picture. Edges
// make ridges in a spectrum, so a peak counts only if it stands about 10 dB above the highest ridge through it, at one
// of several scales. The peaks are then grouped into patterns, and each pattern is judged.
namespace wavelens {
namespace {

/// A side up to kLongestWhole is transformed whole, and a longer one in patches.
constexpr int kLongestWhole = 1280;
constexpr int kPatchSide = 1024;
constexpr double kLongPeriod = kPatchSide / 8.0;
constexpr int kSummitLevels = 5;
constexpr int kShortestSide = 8;
constexpr int kMostSummits = 1 << 15;
/// In standard units: the faintest wave to list, and the faintest pattern that can be seen.
constexpr double kFaintestAmplitude = 1e-3;
constexpr double kFaintestRms = 0.012;

/// In standard units.
struct Survey {
    PeriodicGrid power;
    std::vector<Candidate> candidates;
};

Patches survey_patches(Size size) {
    const auto extent = [](int side) { return side <= kLongestWhole ? side : kPatchSide; };
    const auto padded = [&](int side) {
        constexpr int kUnit = 1 << (kSummitLevels - 1);
        return kUnit * fast_length(divide_up(extent(side), kUnit));
    };
    const Size extents{extent(size.width), extent(size.height)};
    return {extents, {padded(size.width), padded(size.height)}, spread_corners(size, extents, kPatchSide)};
}

void append_summits(Device& device, const Planes& power, int level, std::vector<Summit>& summits) {
    const auto [width, height] = power.size;
    const Buffer list = device.allocate(sizeof(Float4) * kMostSummits);
    const Buffer count = device.upload(std::vector{0});
    // About a quarter of a peak's power stands in its top bin.
    const auto least_height = static_cast<float>(std::pow(kFaintestAmplitude / 4, 2) * width * height);
    const float least_rise = level < 2 ? 5 : 3;
    device.launch({"patterns/summits.cl", "find_summits"}, device.cover({width, height / 2 + 1}), power.bytes(),
                  {list, count, kMostSummits, power, width, height, least_height, least_rise});
    std::vector<Float4> found(std::min(device.download<int>(count).front(), kMostSummits));
    if (!found.empty()) device.download_bytes(list, std::as_writable_bytes(std::span(found)));
    for (const auto& [place, top, ridge, floor] : found) {
        const int index = static_cast<int>(place);
        summits.push_back({level, index % width << level, index / width << level, top, ridge, floor});
    }
}

std::vector<Summit> find_summits(Device& device, const Planes& power) {
    std::vector<Summit> summits;
    Planes finer = power;
    for (int level = 0; level < kSummitLevels; ++level) {
        const Size size{power.size.width >> level, power.size.height >> level};
        if (std::min(size.width, size.height) < kShortestSide) break;
        const Planes smooth = device.allocate_planes(size, 1);
        device.launch({"patterns/summits.cl", level == 0 ? "smooth_power" : "halve_power"}, device.cover(size),
                      finer.bytes() + smooth.bytes(), {smooth, finer, size.width, size.height});
        append_summits(device, smooth, level, summits);
        finer = smooth;
    }
    return summits;
}

Survey survey_planes(StageContext& context, const Planes& planes, const Tone& tone) {
    const Planes power = mean_power(context.device, context.fft, planes, tone, survey_patches(planes.size));
    Survey survey{PeriodicGrid(power.size), {}};
    survey.power.values() = context.device.download<float>(power.buffer);
    survey.candidates = measure_candidates(find_summits(context.device, power), survey.power);
    return survey;
}

/// Waves too long to show in a patch are sought in a small copy of the whole image.
void add_long_waves(StageContext& context, const Planes& planes, const Tone& tone, std::vector<Candidate>& candidates) {
    const auto [width, height] = planes.size;
    const Size factor{divide_up(width, kLongestWhole), divide_up(height, kLongestWhole)};
    if (factor.area() == 1) return;
    const Planes small = block_means(context.device, planes, factor);
    for (Candidate candidate : survey_planes(context, small, tone).candidates) {
        Peak& peak = candidate.peak;
        peak.frequency = {peak.frequency.x / factor.width, peak.frequency.y / factor.height};
        peak.width /= width < height ? factor.width : factor.height;
        if (peak.period_px() < kLongPeriod || !candidate.sure()) continue;
        std::erase_if(candidates, [&](const Candidate& blurred) {
            return frequency::separation(blurred.peak.frequency, peak.frequency) < blurred.peak.width;
        });
        candidates.push_back(candidate);
    }
}

std::shared_ptr<const Survey> survey_image(StageContext& context, const Planes& planes, const Tone& tone) {
    auto survey = std::make_shared<Survey>(survey_planes(context, planes, tone));
    add_long_waves(context, planes, tone, survey->candidates);
    return survey;
}

bool is_made_by_text(Device& device, const Planes& planes, const Tone& tone, Point wave) {
    constexpr int kBlocks = 8;
    // BLOCK_SAMPLES in the kernel.
    constexpr int kLines = 64;
    using Sums = std::array<float, 8>;
    const Buffer blocks = device.allocate(sizeof(Sums) * kBlocks * kBlocks * kLines);
    std::vector<Sums> totals(std::size_t{kBlocks} * kBlocks);
    for (const Band& band : bands_of(device, planes, 1)) {
        device.launch({"patterns/samples.cl", "measure_rows_of_detail"}, tasks(kLines, kBlocks * kBlocks), 0,
                      {blocks, band.read(planes), planes.size.width, planes.size.height, planes.count, band.top,
                       band.size().height, std::array{band.first, band.end}, tone.to_standard()[1],
                       Float2{static_cast<float>(wave.x), static_cast<float>(wave.y)}, kBlocks});
        for (int line = 0; const Sums& sums : device.download<Sums>(blocks)) {
            Sums& total = totals[line++ / kLines];
            std::ranges::transform(total, sums, total.begin(), std::plus{});
        }
    }
    double votes = 0;
    for (const Sums& sums : totals) {
        const float strength = std::hypot(sums[0], sums[1]);
        const float in_detail = std::hypot(sums[2], sums[3]);
        const float along = sums[4];
        const float across = sums[5];
        if (!std::isfinite(strength + in_detail + along + across)) continue;
        votes += in_detail > 0.15 * along && along > 0.4 * across ? strength : -strength;
    }
    return votes > 0;
}

void add_candidate(std::vector<Candidate>& candidates, const Candidate& added) {
    const auto same = std::ranges::find_if(candidates, [&](const Candidate& known) {
        return frequency::separation(known.peak.frequency, added.peak.frequency) < 2 * added.peak.width;
    });
    if (same == candidates.end()) {
        candidates.push_back(added);
    } else {
        same->added = true;
    }
}

PatternSet search(StageContext& context, const DeviceImage& image, const std::vector<Point>& added) {
    const Tone tone = tone_of(context, image);
    Calibration calibration = image.metadata.calibration;
    const PerAxis pixel = calibration.pixel_size.value_or(PerAxis{1, 1});
    PatternSet found;
    if (tone.deviation > 0 && std::min(image.size().width, image.size().height) >= kShortestSide) {
        const auto seen = context.cached("peak survey", [&] { return survey_image(context, image.planes, tone); });
        std::vector<Candidate> candidates = seen->candidates;
        for (const Point pointed : added) add_candidate(candidates, candidate_near(pointed, seen->power));
        const auto is_text = [&](Point wave) { return is_made_by_text(context.device, image.planes, tone, wave); };
        found = group_peaks(std::move(candidates), {kFaintestRms, !calibration.pixel_size, is_text, pixel.y / pixel.x});
    }
    judge_patterns(context.device, image, tone, found);
    // A micrograph's dpi is that of its print.
    if (calibration.pixel_size || (!found.patterns.empty() && found.patterns.front().content == Content::Crystal))
        calibration.dpi.reset();
    for (Peak& peak : found.peaks) peak.amplitude *= tone.deviation;
    for (Pattern& pattern : found.patterns) {
        pattern.rms *= tone.deviation;
        pattern.name = pattern_name(pattern, calibration, image.format.is_colour() && !tone.two_toned());
    }
    found.calibration = calibration;
    return found;
}

}  // namespace

Tone tone_of(StageContext& context, const DeviceImage& image) {
    return context.cached("tone", [&] { return measure_tone(context.device, image); });
}

PatternSet find_patterns(StageContext& context, const DeviceImage& image, const std::vector<Point>& added) {
    require_picture(image);
    std::string what = "patterns";
    for (const Point pointed : added) what += fmt::format(" {} {}", pointed.x, pointed.y);
    return context.cached(what, [&] { return search(context, image, added); });
}

}  // namespace wavelens
