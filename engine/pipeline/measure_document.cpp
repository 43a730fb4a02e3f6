#include "engine/pipeline/measure_document.hpp"

#include "engine/compute/bands.hpp"
#include "engine/ops/bitmap/packed.hpp"

namespace wavelens {
namespace {

bool moves_pixels(const Step& step) {
    const Family family = step.operation().family;
    return step.enabled && (family == Family::Geometry || family == Family::Fourier);
}

bool has_intensities(const Frame& frame) {
    const auto* image = std::get_if<DeviceImage>(&frame);
    return image != nullptr ? !image->format.complex : std::get<DeviceBitmap>(frame).layout.depth > 1;
}

std::optional<Frame> aligned_grey_frame(Session& session, const Document& document, int step_count, Size size) {
    int stage = step_count;
    while (stage > 0 && !moves_pixels(document.recipe[stage - 1])) --stage;
    for (; stage < step_count; ++stage) {
        Frame frame = session.evaluate(document, stage).frame;
        if (size_of(frame) != size) continue;
        if (has_intensities(frame)) return frame;
        if (std::holds_alternative<DeviceBitmap>(frame)) break;
    }
    return std::nullopt;
}

}  // namespace

Measurements measure_document(Session& session, const Document& document, int step_count, Connectivity connectivity,
                              std::optional<int> intensity_stage) {
    const Stage stage = session.evaluate(document, step_count);
    const DeviceBitmap& bitmap = require_binary(stage.frame);
    const Size size = bitmap.size();
    const std::optional<Frame> grey_frame = intensity_stage ? session.evaluate(document, *intensity_stage).frame
                                                            : aligned_grey_frame(session, document, step_count, size);
    if (grey_frame && size_of(*grey_frame) != size) {
        throw StepError("the picture to take intensities from is {}×{}, and the particles' is {}×{}",
                        size_of(*grey_frame).width, size_of(*grey_frame).height, size.width, size.height);
    }

    Device& device = session.device();
    const Device::StepLabel label(device, "measure");
    const Planes grey = grey_frame ? on_device(device, luminance(device, as_image(device, *grey_frame))) : Planes();
    return measure_particles(device, bitmap, label_components(device, bitmap, connectivity), connectivity,
                             grey_frame ? &grey : nullptr);
}

}  // namespace wavelens
