#include "engine/ops/restore/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/algorithms/statistics.hpp"
#include "engine/compute/bands.hpp"
#include "engine/ops/channel_values.hpp"
#include "engine/ops/context.hpp"
#include "engine/ops/preview_context.hpp"

namespace wavelens {
namespace {

/// One for each channel, all with the same bins.
std::vector<Histogram> channel_histograms(StageContext& context, const DeviceImage& image) {
    return context.cached("channels' histograms", [&] {
        Device& device = context.device;
        const std::vector<PlaneStatistics> all = plane_statistics(device, image.planes);
        const ToneRange range{std::ranges::min(all, {}, &PlaneStatistics::minimum).minimum,
                              std::ranges::max(all, {}, &PlaneStatistics::maximum).maximum};
        std::vector<Histogram> histograms;
        for (int channel = 0; channel < image.planes.count; ++channel) {
            const Planes plane = read_channels(device, image.planes, channel, 1);
            histograms.push_back(image.format.type == SampleType::F32 ? histogram_over(device, plane, range)
                                                                      : histogram_of(device, plane, image.format));
        }
        return histograms;
    });
}

LevelsFinding choose_levels(const Step& step, const std::vector<Histogram>& histograms) {
    const int channels = static_cast<int>(histograms.size());
    LevelsFinding found{histograms.front()};
    for (const Histogram& other : std::span(histograms).subspan(1))
        std::ranges::transform(found.histogram.counts, other.counts, found.histogram.counts.begin(), std::plus());
    const auto point = [&](const char* name, bool light) {
        if (step.is_set(name)) return channel_values(step, name, channels);
        const double clipped = step.number("clip") / 100;
        std::vector<float> values;
        for (const Histogram& own : histograms) {
            const double level = std::max(own.quantile(light ? 1 - clipped : clipped), own.level(own.first_used()));
            values.push_back(static_cast<float>(level));
        }
        if (step.text("channels") == "together")
            std::ranges::fill(values, light ? std::ranges::max(values) : std::ranges::min(values));
        return values;
    };
    found.black = point("black", false);
    found.white = point("white", true);
    for (int c = 0; c < channels; ++c) found.grey.push_back(std::midpoint(found.black[c], found.white[c]));
    if (step.is_set("grey")) found.grey = channel_values(step, "grey", channels);
    return found;
}

DeviceImage with_levels(Device& device, const DeviceImage& image, const LevelsFinding& levels) {
    std::vector<std::array<float, 4>> curves;
    for (std::size_t c = 0; c < levels.black.size(); ++c) {
        const auto [black, grey, white] = std::array{levels.black[c], levels.grey[c], levels.white[c]};
        if (black >= grey || grey >= white)
            throw StepError("black, grey and white must rise, and they are {}, {} and {}", black, grey, white);
        const float exponent =
            grey == std::midpoint(black, white) ? 1 : std::log(0.5F) / std::log((grey - black) / (white - black));
        curves.push_back({black, 1 / (white - black), exponent});
    }
    const bool unrounded = image.metadata.stored_type == StoredType::Unsigned;
    const float full = unrounded ? std::ldexp(1.0F, image.metadata.stored_bits) - 1 : image.format.white();
    const Buffer table = device.upload(curves);
    DeviceImage result = image.with(fill_by_bands(device, image.planes, 0, [&](const Band& band, const Planes& part) {
        device.launch({"restore/finish.cl", "apply_levels"}, device.cover(part.size, part.count), 2 * part.bytes(),
                      {part, band.read(image.planes), part.size.width, part.size.height, table, full});
    }));
    if (!unrounded) result.metadata.stored_type = StoredType::Native;
    return result;
}

/// Whether a channel has a single tone, and the step no word on what to make of it.
bool has_no_range(const Step& step, const LevelsFinding& found) {
    return !step.is_set("black") && !step.is_set("white") && !std::ranges::equal(found.black, found.white, std::less());
}

DevicePicture run_levels(StepContext& context, const DevicePicture& input) {
    DeviceImage image = as_image(context.device, input);
    require_picture(image);
    const LevelsFinding found = choose_levels(context.step, channel_histograms(context, image));
    context.report.results.set(kLevelsFinding, found);
    if (has_no_range(context.step, found)) {
        context.note("Nearly all of the picture has one tone, so it is unchanged");
        return image;
    }
    if (!context.step.is_set("black") || !context.step.is_set("white")) {
        const auto text = [&](const std::vector<float>& values) {
            return channel_values_text(context.step.text("channels") == "together" ? std::vector{values.front()}
                                                                                   : values);
        };
        context.note(fmt::format("Black is {}, and white {}", text(found.black), text(found.white)));
    }
    return with_levels(context.device, image, found);
}

/// The points are those of the whole picture, of which the cells may hold an unusual part.
DevicePicture preview_levels(PreviewContext& context, const DevicePicture& cells) {
    Device& device = context.whole.device;
    const DeviceImage seen = as_image(device, cells);
    const DeviceImage whole = as_image(device, context.picture);
    if (seen.planes.count != whole.planes.count) return context.run(context.whole.step);
    const auto exact = context.is_first ? nullptr : context.exact.find(kLevelsFinding);
    const LevelsFinding found =
        exact ? *exact : choose_levels(context.whole.step, channel_histograms(context.whole, whole));
    return has_no_range(context.whole.step, found) ? seen : with_levels(device, seen, found);
}

Plan plan_levels(const Step& /*step*/, const Layout& input) {
    Plan plan = threshold_plan(input, {.planes_per_channel = 1, .planes = 1, .banded_per_channel = 2});
    plan.output = input.unpacked();
    plan.alpha = AlphaForm::FilledIn;
    return plan;
}

Operation declare_levels() {
    const auto point = [](const char* name, const char* help) {
        return Parameter{.name = name, .type = ParameterType::Text, .help = help, .placeholder = "automatic"};
    };
    return {
        .name = "levels",
        .title = "Levels",
        .group = MenuGroup::Restore,
        .help =
            "Spreads the tones between a black and a white point over the whole range, which for floats is 0 to 1. "
            "Each point is one value, or one for each channel: R G B.",
        .parameters =
            {point("black", "What becomes black. Without it, the darkest tone."),
             point("grey",
                   "What becomes middle grey. A colour's three values make that colour neutral. Without it, half way."),
             point("white", "What becomes white. Without it, the lightest tone."),
             {.name = "clip",
              .help = "The share of the pixels that may lie beyond an automatic point.",
              .default_text = "0.1",
              .unit = "%",
              .minimum = 0,
              .maximum = 20},
             {.name = "channels",
              .type = ParameterType::Choice,
              .help = "Whether automatic points are the same for all channels. Separate ones take out a cast, such as "
                      "yellowed paper's.",
              .default_text = "together",
              .choices = {"together", "separate"}}},
        .plan = plan_levels,
        .run = run_levels,
        .preview = preview_levels};
}

const Registered<Operation> kLevels(declare_levels);

}  // namespace
}  // namespace wavelens
