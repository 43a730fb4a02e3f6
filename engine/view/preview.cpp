#include "engine/view/preview.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

namespace wavelens {
namespace {

/// In the window's cells. It keeps the seam, where the window wraps round, out of sight.
constexpr int kWindowMargin = 48;
/// Zoomed far in, the window stays large enough to tell frequencies apart.
constexpr int kLeastWindowSide = 512;
constexpr std::size_t kLeastSaving = 4;

struct WindowAxis {
    int cells;
    double origin;
    double step;
};

/// Its cells are the screen's pixels, or the picture's where those are larger.
WindowAxis window_axis(int pixels, double origin, double step) {
    const double cell = std::max(step, 1.0);
    const int covered = static_cast<int>(std::ceil(pixels * step / cell));
    const int cells = fast_length(std::max(covered + 2 * kWindowMargin, kLeastWindowSide));
    const int margin = (cells - covered) / 2;
    return {cells, (step > 1 ? origin : std::floor(origin)) - margin * cell, cell};
}

Viewport window_around(const Viewport& viewport) {
    const WindowAxis across = window_axis(viewport.size.width, viewport.origin.x, viewport.step.x);
    const WindowAxis down = window_axis(viewport.size.height, viewport.origin.y, viewport.step.y);
    return {{across.cells, down.cells}, {across.origin, down.origin}, {across.step, down.step}};
}

struct WindowSpectrum {
    Viewport window;
    Spectrum spectrum;
};

}  // namespace

Gain gain_for_window(Device& device, const Gain& gain, const Viewport& window) {
    const auto [width, height] = window.size;
    const int panels = panel_count(device, width);
    Gain resized{device.allocate(Size{panels * device.lanes(), height}.area() * sizeof(float)), window.size};
    const std::array step{float(gain.size.width / (width * window.step.x)),
                          float(gain.size.height / (height * window.step.y))};
    device.launch({"view/gain.cl", "resize_gain"}, device.cover({height, panels}), 2 * resized.buffer.bytes(),
                  {resized.buffer, gain.buffer, width, height, step, gain.size.width, gain.size.height});
    return resized;
}

bool worth_previewing(Size picture, const Viewport& viewport) {
    return picture.area() >= kLeastSaving * window_around(viewport).size.area();
}

Planes preview_filter(StageContext& context, const Pyramid& planes, const Gain& gain, const Viewport& viewport) {
    Device& device = context.device;
    const Viewport window = window_around(viewport);
    // One entry for all windows, so that those of earlier drags do not pile up.
    const auto latest = context.cached("view: window spectrum", [] { return std::make_shared<WindowSpectrum>(); });
    if (latest->window != window) *latest = {window, context.fft.forward(planes.view(device, window))};

    const Gain resized = gain_for_window(device, gain, window);
    const Planes filtered = context.fft.inverse(latest->spectrum, &resized, window.size);
    const Point scale{1 / window.step.x, 1 / window.step.y};
    return resample(device, filtered, Reduction::Average,
                    viewport.mapped(scale, {-window.origin.x * scale.x, -window.origin.y * scale.y}));
}

}  // namespace wavelens
