#include "engine/ops/mask/mask.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/ops/mask/filtering.hpp"

namespace wavelens {

std::vector<Parameter> mask_parameters(std::vector<Parameter> own, const char* default_mode, double default_softness) {
    own.push_back({.name = "mode",
                   .type = ParameterType::Choice,
                   .help = "Remove the frequencies that the shape covers, or keep only those.",
                   .default_text = default_mode,
                   .choices = {"remove", "keep"}});
    own.push_back({.name = "softness",
                   .help = "How far the edge fades to each side, as a share of the shape's size. A hard edge rings.",
                   .default_text = format_number(default_softness),
                   .minimum = 0,
                   .maximum = 1});
    for (Parameter& shared : filter_parameters()) own.push_back(std::move(shared));
    return own;
}

Parameter frequency_parameter(std::string name, std::string help, double minimum, double maximum) {
    return {
        .name = std::move(name), .help = std::move(help), .unit = "cycles/px", .minimum = minimum, .maximum = maximum};
}

SlabSpan slabs_between(const Device& device, int width, double least_fx, double most_fx) {
    const int last_column = width / 2;
    const auto slab_of = [&](double column) {
        return static_cast<int>(std::clamp<double>(column, 0, last_column)) / device.lanes();
    };
    return {slab_of(std::floor(least_fx * width)), slab_of(std::ceil(most_fx * width))};
}

void multiply_by_mask(StepContext& context, const Gain& gain, const MaskShape& shape) {
    Device& device = context.device;
    const Step& step = context.step;
    const auto [width, height] = gain.size;
    const bool keeps_shape = step.text("mode") == "keep";
    const SlabSpan held = held_slabs(device, gain);
    const SlabSpan covered = keeps_shape ? held : slabs_between(device, width, shape.least_fx, shape.most_fx);
    const SlabSpan span{std::max(covered.first, held.first), std::min(covered.last, held.last)};
    context.changed_slabs = span;
    const int slabs = span.count();
    if (slabs <= 0) return;
    device.launch(
        shape.kernel, cover_slab_rows(device, height, slabs),
        2 * Size{slabs * device.lanes(), height}.area() * sizeof(float),
        {gain.buffer, width, height, held.first, span.first, int{keeps_shape}, int{step.text("mean") == "keep"},
         static_cast<float>(step.number("softness")), shape.numbers, shape.data});
}

}  // namespace wavelens
