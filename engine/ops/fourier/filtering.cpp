#include "engine/ops/fourier/filtering.hpp"

#include "engine/ops/fourier/extension.hpp"
#include "engine/ops/statistics.hpp"

namespace wavelens {
namespace {

/// Cached, so that the statistics of a frame are taken once.
std::vector<PlaneStatistics> statistics_of(StageContext& context, const DeviceImage& image) {
    return context.cached("plane statistics", [&] { return plane_statistics(context.device, image.planes); });
}

/// Of the planes as they are.
Spectrum plain_spectrum(StageContext& context, const DeviceImage& image) {
    return context.cached("spectrum", [&] { return context.fft.forward(finite_planes(context, image).planes); });
}

}  // namespace

Parameter edge_parameter() {
    return {.name = "edge",
            .type = ParameterType::Choice,
            .help =
                "auto keeps opposite edges apart: no cross in a spectrum, no wrap-around in a filter. wrap is the "
                "plain circular DFT.",
            .default_text = "auto",
            .choices = {"auto", "wrap"}};
}

Edge edge_of(const Step& step) { return step.text("edge") == "wrap" ? Edge::Wrap : Edge::Auto; }

std::vector<Parameter> filter_parameters() {
    return {edge_parameter(),
            {.name = "mean",
             .type = ParameterType::Choice,
             .help = "keep holds the picture's mean brightness whatever the mask covers. filter treats zero frequency "
                     "like any other.",
             .default_text = "keep",
             .choices = {"keep", "filter"}}};
}

bool share_transforms(const Step& first, const Step& second) {
    return first.operation().multiply_gain != nullptr && second.operation().multiply_gain != nullptr &&
           edge_of(first) == edge_of(second);
}

FinitePlanes finite_planes(StageContext& context, const DeviceImage& image) {
    if (image.format.complex) throw StepError("this needs a picture, and its input is a complex spectrum");
    if (image.format.type != SampleType::F32) return {image.planes};
    return context.cached("finite planes", [&] {
        FinitePlanes finite{image.planes};
        std::vector<float> means;
        for (const PlaneStatistics& plane : statistics_of(context, image)) {
            finite.replaced += plane.non_finite;
            means.push_back(static_cast<float>(plane.mean));
        }
        if (finite.replaced == 0) return finite;
        Device& device = context.device;
        const Size size = image.size();
        finite.planes = device.allocate_planes(size, image.planes.count);
        device.launch({"fourier/non_finite.cl", "replace_non_finite"}, device.cover(size, image.planes.count),
                      2 * image.planes.bytes(),
                      {finite.planes, image.planes, device.upload(means), size.width, size.height});
        return finite;
    });
}

void restore_non_finite(StepContext& context, const DeviceImage& image, const Planes& result) {
    const std::int64_t replaced = finite_planes(context, image).replaced;
    if (replaced == 0) return;
    const Size size = image.size();
    context.device.launch({"fourier/non_finite.cl", "restore_non_finite"}, context.device.cover(size, result.count),
                          result.bytes(), {result, image.planes, size.width, size.height});
    context.note(fmt::format("{} NaN or infinite {} left unchanged, and counted as the mean in the filter", replaced,
                             replaced == 1 ? "value was" : "values were"));
}

Spectrum spectrum_of(StageContext& context, const DeviceImage& image, Edge edge) {
    if (edge == Edge::Wrap) return plain_spectrum(context, image);
    return context.cached("periodic spectrum", [&] {
        return periodic_spectrum(context.device, context.fft, finite_planes(context, image).planes);
    });
}

Gain combined_gain(std::span<StepContext> steps, Size size) {
    Gain gain = unit_gain(steps.front().device, size);
    for (StepContext& context : steps) context.step.operation().multiply_gain(context, gain);
    return gain;
}

DeviceImage apply_filters(std::span<StepContext> steps, const DeviceImage& image, bool keep_spectrum) {
    StepContext& context = steps.front();
    const Size size = image.size();
    const bool wraps = edge_of(context.step) == Edge::Wrap;
    const Planes planes = finite_planes(context, image).planes;
    const Gain gain = combined_gain(steps, wraps ? size : extended_size(size));

    Planes result;
    if (keep_spectrum) {
        const auto extended_spectrum = [&] { return context.fft.forward(extend(context.device, planes)); };
        const Spectrum spectrum =
            wraps ? plain_spectrum(context, image) : context.cached("extended spectrum", extended_spectrum);
        result = context.fft.inverse(spectrum, &gain, size);
    } else {
        result = context.fft.filter(wraps ? planes : extend(context.device, planes), gain, size);
    }
    restore_non_finite(context, image, result);
    return image.with(std::move(result));
}

}  // namespace wavelens
