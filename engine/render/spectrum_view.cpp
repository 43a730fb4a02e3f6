#include "engine/render/spectrum_view.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/compute/banded_planes.hpp"
#include "engine/pipeline/preview/coarse_filter.hpp"
#include "engine/pipeline/stand_in.hpp"

namespace wavelens {
namespace {

/// A complex stage is a spectrum already, so the last picture before it is shown, to compare it with.
Stage shown_stage(Session& session, const Document& document, const SpectrumRequest& request) {
    for (int steps = request.after ? request.span.last : request.span.first;; --steps) {
        Stage stage = session.evaluate(document, steps);
        const auto* image = std::get_if<DeviceImage>(&stage.picture);
        if (steps == 0 || image == nullptr || !image->format.complex) return stage;
    }
}

/// The frequencies of a picture that is too large for the device are shown by those of its middle.
Rect transformed_area(const Device& device, const DevicePicture& picture) {
    constexpr double kLongestSide = 4096;
    const auto [width, height] = size_of(picture);
    if (!is_banded(picture)) return {0, 0, width, height};
    const DeviceInfo& info = device.info();
    const std::uint64_t room = std::min(info.memory_bytes / 16, info.max_buffer_bytes / 2);
    const double fitting = std::sqrt(room / (sizeof(float) * std::get<DeviceImage>(picture).planes.count));
    const auto side = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(fitting, kLongestSide))));
    const Size size{std::min(side, width), std::min(side, height)};
    return {(width - size.width) / 2, (height - size.height) / 2, size.width, size.height};
}

/// A third of the time and memory that those of the three channels take.
Spectrum luminance_spectrum(StageContext& context, const DeviceImage& image, Edge edge) {
    const Planes grey = luminance(context.device, image.with(finite_planes(context, image).planes));
    return edge == Edge::Wrap ? context.fft.forward(grey) : periodic_spectrum(context.device, context.fft, grey);
}

Gain shading_gain(Session& session, const Document& document, const SpectrumRequest& request) {
    const DevicePicture input = session.evaluate(document, request.span.first).picture;
    const Size bins = transformed_area(session.device(), input).size();
    if (!request.in_motion) {
        return is_banded(input) ? gain_at_size(session, document, request.span, bins)
                                : session.gain_of(document, request.span);
    }
    const auto shown = [](int length, double step) { return static_cast<int>(std::min<double>(length, 2 / step + 1)); };
    const Size size{shown(bins.width, request.viewport.step.x), shown(bins.height, request.viewport.step.y)};
    return gain_at_size(session, document, request.span, size);
}

/// Empty where nothing is removed.
Planes removal_in_view(Session& session, const Document& document, const SpectrumRequest& request) {
    const StepSpan span = request.span;
    if (request.after || span.first == span.last) return {};
    Device& device = session.device();
    if (document.recipe[span.first].operation().is_filter())
        return removal_by(device, shading_gain(session, document, request), request.viewport);

    // A step that adapts to the picture has no gain, so what it removed is measured.
    SpectrumRequest magnitudes = request;
    magnitudes.style.quantity = SpectrumQuantity::Magnitude;
    const SpectrumPlot before = stage_plot(session, document, magnitudes);
    magnitudes.after = true;
    const SpectrumPlot after = stage_plot(session, document, magnitudes);
    if (before.size != after.size) return {};
    const Viewport bins = in_bins(request.viewport, before.size);
    return lost_share(device, before.values.view(device, bins), after.values.view(device, bins));
}

}  // namespace

StepSpan spectrum_span(const Recipe& recipe, std::optional<int> chosen) {
    if (chosen && *chosen >= 0 && *chosen < recipe.size()) {
        if (recipe[*chosen].operation().is_filter()) return filter_run_around(recipe, *chosen);
        if (plan_of(recipe[*chosen]).phase == Phase::Cleaning) return {*chosen, *chosen + 1};
    }
    int end = 0;
    std::optional<int> last_on;
    for (; end < recipe.size(); ++end) {
        if (plan_of(recipe[end]).phase == Phase::AfterCleaning) break;
        if (recipe[end].enabled) last_on = end;
    }
    return last_on && recipe[*last_on].operation().is_filter() ? filter_run_around(recipe, *last_on)
                                                               : StepSpan{end, end};
}

bool follows_quickly(const Recipe& recipe, const SpectrumRequest& request, int first_edited) {
    const StepSpan span = request.span;
    return first_edited >= span.last ||
           (first_edited >= span.first && !request.after && recipe[span.first].operation().is_filter());
}

SpectrumPlot stage_plot(Session& session, const Document& document, const SpectrumRequest& request) {
    const Stage stage = stand_in(session, shown_stage(session, document, request), AlphaForm::AsItLooks);
    StageContext context = session.context_of(stage);
    const std::string name = fmt::format("view: plot {} {} {}", static_cast<int>(request.edge),
                                         static_cast<int>(request.style.quantity), request.style.channel.value_or(-1));
    return context.cached(name, [&] {
        DeviceImage image = as_image(context.device, stage.picture);
        image.planes = read_area(context.device, image.planes, transformed_area(context.device, stage.picture));
        // What is derived from a part must not be cached as the whole stage's.
        StageContext part(context.device, context.fft,
                          [](const std::string&, const StageContext::Make& make) { return make(); });
        StageContext& own = is_banded(stage.picture) ? part : context;
        const bool one_channel = image.planes.count == 1 || request.style.channel;
        const Spectrum spectrum =
            one_channel ? spectrum_of(own, image, request.edge) : luminance_spectrum(own, image, request.edge);
        return plot_spectrum(context.device, spectrum, request.style);
    });
}

SpectrumView render_spectrum(Session& session, const Document& document, const SpectrumRequest& request) {
    const Device::StepLabel label(session.device(), "spectrum view");
    const SpectrumPlot plot = stage_plot(session, document, request);
    const Planes removal = removal_in_view(session, document, request);
    const Stage stage = shown_stage(session, document, request);
    const auto* image = std::get_if<DeviceImage>(&stage.picture);
    SpectrumView view = render_plot(session.device(), plot, request.style, request.viewport, removal);
    view.calibration = metadata_of(stage.picture).calibration;
    view.of_middle = plot.size != size_of(stage.picture);
    view.channels = image != nullptr ? image->planes.count : 1;
    return view;
}

}  // namespace wavelens
