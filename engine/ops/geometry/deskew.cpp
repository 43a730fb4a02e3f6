#include <algorithm>
#include <array>
#include <cmath>

#include "engine/ops/bitmap/packed.hpp"
#include "engine/ops/context.hpp"
#include "engine/ops/geometry/skew.hpp"
#include "engine/ops/transparency.hpp"

namespace wavelens {
namespace {

constexpr const char* kDeskewKernels = "geometry/deskew.cl";
/// In degrees. A smaller skew is within the error of measuring it.
constexpr double kLeastMeasuredSkew = 0.05;

using TurnMatrix = std::array<float, 4>;

Planes resampled(Device& device, const Planes& planes, const TurnMatrix& turn) {
    if (planes.count == 0) return planes;
    const Size size = planes.size;
    Planes result = device.allocate_planes(size, planes.count);
    device.launch(depth_kernel(kDeskewKernels, "turn_planes", {}), device.cover(size, planes.count), 2 * planes.bytes(),
                  {result, planes, size.width, size.height, turn});
    return result;
}

Frame levelled(Device& device, const Frame& frame, double skew, double aspect) {
    const double cosine = std::cos(to_radians(skew));
    const double sine = std::sin(to_radians(skew));
    const TurnMatrix turn = {float(cosine), float(sine * aspect), float(-sine / aspect), float(cosine)};
    if (const auto* image = std::get_if<DeviceImage>(&frame)) {
        DeviceImage result = image->with(resampled(device, filled_in(device, *image).planes, turn));
        result.alpha = resampled(device, image->alpha, turn);
        return result;
    }
    const auto& bitmap = std::get<DeviceBitmap>(frame);
    DeviceBitmap result = allocate_like(device, bitmap);
    device.launch(depth_kernel(kDeskewKernels, "turn_words", bitmap.layout), cover_words(device, bitmap.layout),
                  2 * bitmap.words.bytes(),
                  {result.words, bitmap.words, bitmap.size().width, bitmap.size().height, turn});
    return result;
}

/// None, with a note that says why, where the page is to stay as it is.
std::optional<double> measured_skew(StepContext& context, const Frame& page, double aspect) {
    const auto skew = context.cached("skew", [&] { return find_skew(context.device, page, aspect); });
    const double limit = context.step.number("max-angle");
    if (!skew) {
        context.note("No lines of text, staves or rules were found, so the picture is unchanged");
    } else if (std::abs(*skew) > limit + kLeastMeasuredSkew) {
        context.note(
            fmt::format("The lines lie at {:.2f}°, beyond max-angle={}, so the page is unchanged", *skew, limit));
    } else {
        return std::abs(*skew) < kLeastMeasuredSkew ? 0 : *skew;
    }
    return std::nullopt;
}

Frame run_deskew(StepContext& context, const Frame& input) {
    const std::optional<PerAxis> pixel = context.calibration.metres_per_pixel();
    const double aspect = pixel ? std::clamp(pixel->y / pixel->x, 0.01, 100.0) : 1;
    const std::optional<double> skew =
        context.step.is_set("angle") ? context.step.number("angle") : measured_skew(context, input, aspect);
    if (!skew) return input;
    // Resampling would blur the page for a turn that moves nothing by half a pixel.
    const Size size = size_of(input);
    if (to_radians(std::abs(*skew)) * std::max(size.width, size.height) < 1) {
        context.note("The page is level, so it is unchanged");
        return input;
    }
    context.note(fmt::format("Turned {:.2f}° {}", std::abs(*skew), *skew > 0 ? "clockwise" : "anticlockwise"));
    return levelled(context.device, input, *skew, aspect);
}

Operation declare_deskew() {
    return {.name = "deskew",
            .title = "Deskew",
            .family = Family::Geometry,
            .help =
                "Turns a page about its centre so that its text, staves or rules are level. A picture with none is "
                "left as it is. The size stays the same. Edges stay smoother when this comes before threshold.",
            .parameters = {{.name = "angle",
                            .help = "How far anticlockwise the lines lie. Without it, that is measured.",
                            .unit = "°",
                            .minimum = -45,
                            .maximum = 45},
                           {.name = "max-angle",
                            .help = "The largest skew to correct when it is measured.",
                            .default_text = "30",
                            .unit = "°",
                            .minimum = 0.1,
                            .maximum = 45}},
            .run = run_deskew,
            .footprint = Footprint{.planes_per_channel = 1, .result = Footprint::Result::LikeInput}};
}

const Registered<Operation> kDeskew(declare_deskew);

}  // namespace
}  // namespace wavelens
