#include "engine/lab/verify.hpp"

#include <algorithm>
#include <cmath>

#include "engine/lab/trials.hpp"

namespace wavelens {
namespace {

/// Plain loops take too long beyond this.
constexpr double kLargestHostElement = 15;

std::optional<HostPlanes> moved_on_host(const Step& step, const HostPlanes& in) {
    const auto [width, height] = in.size;
    if (step.operation().name == "transpose") {
        return host_planes(in.size.transposed(), in.count, [&](int x, int y, int plane) { return in.at(y, x, plane); });
    }
    if (step.operation().name != "flip") return std::nullopt;
    const bool across = step.text("direction") == "horizontal";
    return host_planes(in.size, in.count, [&, right = width - 1, bottom = height - 1](int x, int y, int plane) {
        return across ? in.at(right - x, y, plane) : in.at(x, bottom - y, plane);
    });
}

std::optional<HostPlanes> dilated_on_host(const Step& step, const HostPlanes& in) {
    const Length size = step.length("size");
    const bool odd_square = step.text("shape") == "rectangle" && !step.is_set("height") && size.unit.empty() &&
                            std::fmod(size.amount, 2) == 1;
    if (!odd_square || size.amount > kLargestHostElement) return std::nullopt;
    const auto spread = [reach = static_cast<int>(size.amount) / 2](const HostPlanes& from) {
        return host_planes(from.size.transposed(), 1, [&](int y, int x, int) {
            float most = 0;
            for (int near = std::max(x - reach, 0); near <= std::min(x + reach, from.size.width - 1); ++near)
                most = std::max(most, from.at(near, y));
            return most;
        });
    };
    return spread(spread(in));
}

std::optional<HostPlanes> combined_on_host(Session& session, const Document& document, int index,
                                           const DeviceBitmap& input, const HostPlanes& in) {
    const Step& step = document.recipe[index];
    const std::string& name = step.operation().name;
    const unsigned full = input.layout.max_value();
    if (name == "not") return host_planes(in.size, 1, [&](int x, int y, int) { return float(full) - in.at(x, y); });
    if (name != "or" && name != "and" && name != "xor") return std::nullopt;
    const Frame operand = session.find_operand(document, index, step.text("with"));
    const auto* bitmap = std::get_if<DeviceBitmap>(&operand);
    if (bitmap == nullptr || bitmap->layout != input.layout) return std::nullopt;
    const HostPlanes other = host_planes(session.device(), operand);
    const unsigned flip = bitmap->foreground == input.foreground ? 0 : full;
    return host_planes(in.size, 1, [&, kind = name[0]](int x, int y, int) {
        const auto first = unsigned(in.at(x, y));
        const unsigned second = unsigned(other.at(x, y)) ^ flip;
        return kind == 'o' ? first | second : kind == 'a' ? first & second : first ^ second;
    });
}

std::optional<HostPlanes> computed_on_host(Session& session, const Document& document, int index, const Frame& input) {
    const Step& step = document.recipe[index];
    const Family family = step.operation().family;
    const auto* bitmap = std::get_if<DeviceBitmap>(&input);
    if (family == Family::Geometry) return moved_on_host(step, host_planes(session.device(), input));
    if (bitmap == nullptr) return std::nullopt;
    if (step.operation().name == "dilate") return dilated_on_host(step, host_planes(session.device(), input));
    if (family == Family::Logic)
        return combined_on_host(session, document, index, *bitmap, host_planes(session.device(), input));
    return std::nullopt;
}

/// Exactly, without the rounding of download().
Frame moved_to(Device& to, Device& from, Frame frame) {
    const auto move = [&](Buffer& buffer) {
        if (buffer) buffer = to.upload(from.download<std::byte>(buffer));
    };
    if (auto* image = std::get_if<DeviceImage>(&frame)) {
        move(image->planes.buffer);
        move(image->alpha.buffer);
    } else {
        move(std::get<DeviceBitmap>(frame).words);
    }
    return frame;
}

/// On a second context, with every choice that the engine has made the other way.
Verification verify_by_variants(Session& session, const Document& document, StepSpan span, const Frame& input,
                                const HostPlanes& result) {
    Device& device = session.device();
    const Family family = document.recipe[span.first].operation().family;
    const bool transforms =
        family == Family::Restore || family == Family::Mask || family == Family::Fourier || family == Family::Custom;
    const FftBackend own = session.fft().backend();
    const FftBackend backend = transforms == (own == FftBackend::Fused) ? FftBackend::Clfft : FftBackend::Fused;
    SessionOptions options = session.options();
    options.choice = {device.info().index, backend};
    options.device = {.canaries = true, .gpu_shape = !device.gpu_shape(), .lanes = device.lanes() == 8 ? 16 : 8};
    options.interactive = false;

    const Device::StepLabel label(device, "verify");
    Session second(options,
                   {.log = [&](const LogRecord& record) { device.log(record); },
                    .activity = [&](const std::string& activity) { device.report_activity("Verify: " + activity); },
                    .cancelled =
                        [&] {
                            device.throw_if_cancelled();
                            return false;
                        }});
    const Stage stage = second.run_afresh(document, span, moved_to(second.device(), device, input));
    return {fmt::format("Computed again with {}the kernels written for {}, vectors of {} floats and guarded buffers. A "
                        "kernel that has only one form is checked against itself.",
                        transforms ? fmt::format("the {} transform, ", name_of(backend)) : "",
                        device.gpu_shape() ? "CPUs" : "GPUs", *options.device.lanes),
            difference_between(result, host_planes(second.device(), stage.frame))};
}

}  // namespace

Verification verify_step(Session& session, const Document& document, int index) {
    const Step& step = document.recipe[index];
    if (!step.enabled) throw StepError("this step is switched off, so there is nothing to verify");
    if (step.operation().runs_code && step.operation().run != nullptr) {
        return {fmt::format("The top-left {} × {} pixels, computed by the device and by Oclgrind's interpreter.",
                            kSimulatedSize.width, kSimulatedSize.height),
                compare_with_oclgrind(session, document, index)};
    }
    const StepSpan span = filter_run_around(document.recipe, index);
    const HostPlanes result = host_planes(session.device(), session.evaluate(document, span.last).frame);
    const Frame input = session.evaluate(document, span.first).frame;
    if (const std::optional<HostPlanes> expected = computed_on_host(session, document, index, input)) {
        return {"Computed again by plain loops on the host, without OpenCL.", difference_between(result, *expected)};
    }
    return verify_by_variants(session, document, span, input, result);
}

}  // namespace wavelens
