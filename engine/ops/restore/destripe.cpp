#include <algorithm>
#include <cmath>

#include "engine/algorithms/patterns/find_patterns.hpp"
#include "engine/algorithms/patterns/waves.hpp"
#include "engine/algorithms/stripes/direction.hpp"
#include "engine/algorithms/stripes/profile_fit.hpp"
#include "engine/base/text.hpp"
#include "engine/compute/bands.hpp"
#include "engine/ops/context.hpp"

// Stripes are fitted to the differences between neighbouring lines, by least squares that trust quiet parts of the
// scene more than busy ones. First come stripes that are the same from end to end, then what is left of them over ever
// shorter stretches. Each octave of the whole-line fit is kept only as far as it exceeds the same fit at other slopes,
// so the scene's own power along the stripes mostly survives. Channels are fitted apart.
namespace wavelens {
namespace {

/// In pixels: the longest period that is taken for a stripe unless the user says so.
constexpr double kLongestPeriod = 160;
/// The change of slope at which a fit sees only the scene.
constexpr double kSceneAside = 0.3;
/// Scenes have more along their rows and columns than beside them.
constexpr double kSceneMargin = 2;
constexpr int kLongestStretch = 128;
constexpr int kShortestStretch = 16;
/// How far pixels must still agree along the lines for stretches to be tried at all, and for them to be halved.
constexpr double kAgreementToStart = 4;
constexpr double kAgreementToGoOn = 2;

/// Works on steepened planes.
class StripeRemover {
public:
    StripeRemover(Device& device, const Planes& source, const ValueRange& range, double slope, double max_period)
        : device_(device),
          source_(source),
          corrected_(copy_of(device, source)),
          range_(range),
          slope_(slope),
          grid_(device, source.size, slope),
          max_period_(max_period * std::hypot(1, slope)),
          differences_(stripe_differences(device, source, source, range)) {}

    /// With `sift`, the fit is then compared with fits at other slopes, which hold only the scene. Each octave is given
    /// back as far as it is no stronger than theirs, and `max_period_` shrinks to those that stay removed.
    void remove_whole(bool sift) {
        const auto [weights, sums] = measure(1, 3, 0.1F);
        std::vector<LineProfile> profiles;
        profiles.reserve(sums.size());
        for (const LineSums& plane : sums) profiles.push_back(fit_whole_stripes(plane, grid_.phases, max_period_));
        subtract(profiles);
        if (!sift) return;

        const std::vector<OctavePowers> scene = scene_powers(weights.planes);
        int longest = 0;
        for (std::size_t plane = 0; plane < profiles.size(); ++plane) {
            const OctavePowers found = octave_powers(profiles[plane], sums[plane], grid_.phases);
            OctavePowers returned{};
            for (int octave = 1; octave < kStripeOctaves; ++octave) {
                const double doubt = kSceneMargin * scene[plane][octave];
                returned[octave] = doubt < found[octave] ? -doubt / found[octave] : -1;
                if (returned[octave] > -0.5) longest = std::max(longest, octave);
            }
            profiles[plane] = mix_octaves(profiles[plane], grid_.phases, returned);
        }
        subtract(profiles);
        max_period_ = std::min(max_period_, 2 * octave_period(longest));
    }

    void remove_local(int stretch) {
        const int nodes = 1 + std::max(1, (grid_.size.height + stretch / 2) / stretch);
        const auto [weights, sums] = measure(nodes, 2, 1);
        std::vector<LineProfile> profiles;
        profiles.reserve(sums.size());
        for (const LineSums& node : sums) {
            profiles.push_back(
                fit_local_stripes(node, grid_.phases, std::min(max_period_, 4.0 * stretch), weights.calm));
        }
        subtract(profiles);
    }

    double agreement(int stretch) { return line_agreement(device_, differences_, slope_, stretch, range_).mean; }

    Planes finish() {
        differences_ = {};
        return settle_clipped(device_, corrected_, source_, range_);
    }

private:
    struct Measurement {
        StripeWeights weights;
        std::vector<LineSums> sums;
    };

    /// Each round weighs the pixels by how well they match the mean differences of the round before.
    Measurement measure(int nodes, int rounds, float evenness) {
        Measurement measured;
        for (int round = 0; round < rounds; ++round) {
            std::vector<LineProfile> expected(measured.sums.size());
            std::ranges::transform(measured.sums, expected.begin(), mean_differences);
            measured = {};
            measured.weights = weigh_differences(device_, grid_, differences_, expected, range_, evenness);
            measured.sums = sum_along_lines(device_, grid_, differences_, measured.weights.planes, nodes);
        }
        return measured;
    }

    /// For each plane, the mean of what a fit finds to either side of the stripes' slope.
    std::vector<OctavePowers> scene_powers(const Planes& weights) {
        std::vector<OctavePowers> means(source_.count);
        for (const double aside : {-kSceneAside, kSceneAside}) {
            const LineGrid grid(device_, grid_.size, slope_ + aside);
            const std::vector<LineSums> sums = sum_along_lines(device_, grid, differences_, weights, 1);
            for (int plane = 0; plane < source_.count; ++plane) {
                const OctavePowers powers =
                    octave_powers(fit_whole_stripes(sums[plane], grid.phases, max_period_), sums[plane], grid.phases);
                for (int octave = 0; octave < kStripeOctaves; ++octave) means[plane][octave] += powers[octave] / 2;
            }
        }
        return means;
    }

    void subtract(const std::vector<LineProfile>& profiles) {
        subtract_stripes(device_, grid_, corrected_, profiles);
        differences_ = {};
        differences_ = stripe_differences(device_, corrected_, source_, range_);
    }

    Device& device_;
    Planes source_;
    Planes corrected_;
    ValueRange range_;
    double slope_;
    LineGrid grid_;
    /// Along a row.
    double max_period_;
    /// Of `corrected_`.
    Planes differences_;
};

/// Returns the shortest stretch that was used, if any was.
std::optional<int> remove_uneven_stripes(StripeRemover& remover, int height, std::optional<int> shortest) {
    std::optional<int> used;
    int stretch = shortest.value_or(kShortestStretch);
    while (2 * stretch <= std::min(kLongestStretch, height / 2)) stretch *= 2;
    for (; stretch >= shortest.value_or(kShortestStretch) && stretch < height; stretch /= 2) {
        if (!shortest && remover.agreement(stretch) < (used ? kAgreementToGoOn : kAgreementToStart)) break;
        remover.remove_local(stretch);
        used = stretch;
    }
    return used;
}

ValueRange value_range(const PixelFormat& format) {
    if (format.type == SampleType::F32) return {};
    return {0, format.white(), 1};
}

std::string describe_removal(const StripeCourse& course, std::optional<int> stretch) {
    const char* kind = course.slope != 0 ? "slanted" : course.transposed ? "horizontal" : "vertical";
    const std::string angle = format_number(std::round(course.angle() * 1000) / 1000);
    if (!stretch) return fmt::format("Removed {} stripes (angle={})", kind, angle);
    return fmt::format("Removed {} stripes that change along their length (angle={}, length={})", kind, angle,
                       *stretch);
}

/// The image less its sharp peaks. Stripes are random from line to line, and have none.
Planes without_fringes(StageContext& context, const DeviceImage& image) {
    std::vector<Peak> peaks = find_patterns(context, image).peaks;
    std::erase_if(
        peaks, [](const Peak& peak) { return peak.role != PeakRole::Fundamental && peak.role != PeakRole::Harmonic; });
    if (peaks.empty()) return image.planes;
    return subtract_waves(context.device, image.planes, tone_of(context, image), std::move(peaks), FitTo::Everything,
                          1);
}

void add_difference(Device& device, const Planes& planes, const Planes& whole, const Planes& part) {
    for (const Band& band : bands_of(device, planes)) {
        const Planes own = band.read(planes);
        device.launch({"stripes/lines.cl", "add_difference"}, device.cover(own.size, own.count), 4 * own.bytes(),
                      {own, band.read(whole), band.read(part), own.size.width, own.size.height});
        band.store(planes, own);
    }
}

DevicePicture run_destripe(StepContext& context, const DevicePicture& input) {
    Device& device = context.device;
    const DeviceImage whole = as_image(device, input);
    require_picture(whole);
    const bool keeps_fringes = context.step.text("fringes") == "keep";
    const DeviceImage image =
        keeps_fringes ? whole.with(context.cached("without fringes", [&] { return without_fringes(context, whole); }))
                      : whole;
    const ValueRange range = keeps_fringes ? ValueRange() : value_range(image.format);

    const auto search = [&] { return find_stripes(device, context.fft, luminance(device, image), range); };
    const std::optional<StripeCourse> course =
        context.step.is_set("angle") ? StripeCourse::at(context.step.number("angle"))
                                     : context.cached("stripe course " + context.step.text("fringes"), search);
    if (!course || std::min(image.size().width, image.size().height) < 2) {
        context.note("No stripes found");
        return input;
    }

    const bool sift = !context.step.is_set("max-period");
    const PerAxis max_period = sift ? PerAxis{kLongestPeriod, kLongestPeriod} : context.pixels("max-period");
    std::optional<int> shortest;
    if (context.step.is_set("length")) {
        const PerAxis length = context.pixels("length");
        shortest = std::lround(course->transposed ? length.x : length.y);
    }
    const Planes steep = steepened(device, image.planes, *course);
    StripeRemover remover(device, steep, range, course->slope, course->transposed ? max_period.y : max_period.x);
    remover.remove_whole(sift);
    context.note(describe_removal(*course, remove_uneven_stripes(remover, steep.size.height, shortest)));
    const Planes result = steepened(device, remover.finish(), *course);
    if (keeps_fringes) add_difference(device, result, whole.planes, image.planes);
    return image.with(result);
}

Plan plan_destripe(const Step& step, const Layout& input) {
    const int more = step.text("fringes") == "keep" ? 1 : 0;
    return filter_plan(input, {.planes_per_channel = 7.0 + more, .banded_per_channel = 4 + more}, Phase::Cleaning);
}

Operation declare_destripe() {
    return {
        .name = "destripe",
        .title = "Remove stripes",
        .group = MenuGroup::Restore,
        .help =
            "Finds parallel stripes at any angle, such as scan lines, FIB curtaining and AFM row offsets, and "
            "subtracts them. The mean is kept. An image with no stripes is left as it is.",
        .parameters = {{.name = "angle",
                        .help = "The direction across the stripes: 0 for vertical ones, 90 for horizontal ones. "
                                "Found if left out.",
                        .unit = "°",
                        .minimum = 0,
                        .maximum = 180},
                       {.name = "max-period",
                        .type = ParameterType::Length,
                        .help = "Slower changes across the stripes belong to the scene. Found if left out.",
                        .placeholder = "automatic",
                        .minimum = 4,
                        .maximum = 100000,
                        .logarithmic = true},
                       {.name = "length",
                        .type = ParameterType::Length,
                        .help = "The shortest distance over which a stripe may fade. The image's size or more makes "
                                "each stripe the same from end to end. Found if left out.",
                        .minimum = 8,
                        .maximum = 100000,
                        .logarithmic = true},
                       {.name = "fringes",
                        .type = ParameterType::Choice,
                        .help = "Whether regular lines go with the stripes, or stay, as a crystal's planes must.",
                        .default_text = "remove",
                        .choices = {"remove", "keep"}}},
        .plan = plan_destripe,
        .run = run_destripe};
}

const Registered<Operation> kDestripe(declare_destripe);

}  // namespace
}  // namespace wavelens
