#include <algorithm>
#include <cmath>
#include <random>

#include "engine/algorithms/resampling/pyramid.hpp"
#include "engine/algorithms/surface/levelling.hpp"
#include "engine/ops/context.hpp"

namespace wavelens {
namespace {

/// A row's offset is then known to a thirtieth of the noise.
constexpr int kMostLevelledColumns = 1024;

/// After "none", by their order.
std::vector<std::string> row_fits() { return {"none", "offset", "slope", "bow"}; }

LevellingModel levelling_model(const Step& step) {
    const std::vector<std::string> fits = row_fits();
    const auto fit = static_cast<int>(std::ranges::find(fits, step.text("rows")) - fits.begin());
    return {step.integer("order"), fit > 0 ? std::optional(fit - 1) : std::nullopt, step.text("fit") == "ground"};
}

/// Heights that were rounded lie in terraces of their own, of which one would be taken for the ground.
void dither(std::vector<float>& heights) {
    std::vector<float> sorted = heights;
    std::erase_if(sorted, [](float height) { return !std::isfinite(height); });
    std::ranges::sort(sorted);
    float step = INFINITY;
    for (std::size_t i = 1; i < sorted.size(); ++i) {
        if (sorted[i] > sorted[i - 1]) step = std::min(step, sorted[i] - sorted[i - 1]);
    }
    if (std::isinf(step)) return;
    std::minstd_rand seeded(1);
    for (float& height : heights) height += step * std::uniform_real_distribution(-0.5F, 0.5F)(seeded);
}

DevicePicture run_level(StepContext& context, const DevicePicture& input) {
    Device& device = context.device;
    DeviceImage image = as_image(device, input);
    require_picture(image);
    const auto [width, height] = image.size();
    // An odd step has a pixel at its middle.
    const int step = divide_up(width, kMostLevelledColumns) | 1;
    const Viewport columns{{width / step, height}, {}, {double(step), 1}};
    const std::vector<float> heights = device.download<float>(
        (step == 1 ? image.planes : resample(device, image.planes, Reduction::Nearest, columns)).buffer);
    HeightSamples samples;
    for (int column = 0; column < columns.size.width; ++column)
        samples.places.push_back((2.0 * column + 1) * step / width - 1);

    const Signal& signal = image.metadata.signal;
    std::vector<float> coefficients, bases;
    Levelling fitted;
    for (int plane = 0; plane < image.planes.count; ++plane) {
        const std::span own = std::span(heights).subspan(plane * columns.size.area(), columns.size.area());
        samples.heights.assign(own.begin(), own.end());
        if (context.step.text("fit") == "ground") dither(samples.heights);
        fitted = fit_levelling(samples, levelling_model(context.step));
        coefficients.insert(coefficients.end(), fitted.coefficients.begin(), fitted.coefficients.end());
        // The ground is at zero in the values' own unit.
        bases.push_back(static_cast<float>(fitted.base + signal.offset / signal.scale));
    }
    if (image.planes.count == 1) {
        context.note(fmt::format("Fitted to {:.0f}% of the picture, which is level to {:.3g}{}{} rms",
                                 100 * fitted.ground_share, fitted.roughness * std::abs(signal.scale),
                                 signal.unit.empty() ? "" : " ", signal.unit));
    }
    const Planes levelled = device.allocate_planes(image.size(), image.planes.count);
    device.launch(
        {"surface/level.cl", "subtract_row_polynomials"}, device.cover(levelled.size, levelled.count),
        2 * levelled.bytes(),
        {levelled, image.planes, width, height, device.upload(coefficients), fitted.terms, device.upload(bases)});
    image.planes = levelled;
    image.format.type = SampleType::F32;
    image.format.significant_bits = 0;
    image.metadata.stored_type = StoredType::Native;
    return image;
}

Plan plan_level(const Step& /*step*/, const Layout& input) {
    return {
        .output = input.unpacked(), .alpha = AlphaForm::AsItLooks, .phase = Phase::Cleaning, .new_intensities = true};
}

const Registered<Operation> kLevel([] {
    return Operation{
        .name = "level",
        .title = "Level heights",
        .group = MenuGroup::Restore,
        .help =
            "Subtracts a fitted plane or polynomial from a height map, and offsets from its rows, so that the ground "
            "is "
            "at zero. The result is in floats.",
        .parameters =
            {{.name = "order",
              .type = ParameterType::Integer,
              .help = "Of the polynomial in x and y: 1 is a plane, and 2 takes a scanner's bow.",
              .default_text = "1",
              .minimum = 0,
              .maximum = 6},
             {.name = "rows",
              .type = ParameterType::Choice,
              .help = "What each row has of its own: nothing, an offset, also a slope, or also a bow.",
              .default_text = "none",
              .choices = row_fits()},
             {.name = "fit",
              .type = ParameterType::Choice,
              .help = "ground is the commonest level, without particles, pits and other terraces. all is every pixel.",
              .default_text = "ground",
              .choices = {"ground", "all"}}},
        .plan = plan_level,
        .run = run_level};
});

}  // namespace
}  // namespace wavelens
