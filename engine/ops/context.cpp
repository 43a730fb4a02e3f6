#include "engine/ops/context.hpp"

#include <algorithm>

namespace wavelens {

PerAxis StepContext::pixels(std::string_view parameter) const {
    const Parameter& declared = step.operation().parameter(parameter);
    const Length length = step.length(parameter);
    const PerAxis converted = length.in_pixels(calibration);
    if (std::min(converted.x, converted.y) < declared.minimum ||
        std::max(converted.x, converted.y) > declared.maximum) {
        throw StepError("{}={} is {:.4g} px in this image, and must be {}", parameter, to_text(length), converted.x,
                        declared.accepted());
    }
    return converted;
}

}  // namespace wavelens
