#include "tests/support/scans.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/images.hpp"

namespace wavelens {
namespace {

template <typename Tone>
Image scan_of(Size size, unsigned seed, const Tone& tone) {
    const std::vector<float> grain = noise_values(size.area(), seed);
    Image image(size, {});
    image.metadata.calibration.dpi = {300, 300};
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x)
            image.set_sample(x, y, 0, static_cast<float>(tone(x, y)) + 4 * grain[y * size.width + x]);
    }
    return image;
}

}  // namespace

Image scanned_text(Size size, unsigned seed, double filled) {
    constexpr int kLinePitch = 20;
    const std::vector<float> strokes = noise_values(size.area(), seed + 1000);
    return scan_of(size, seed, [&](int x, int y) {
        const bool in_line = y % kLinePitch < kLinePitch / 2 && y < filled * size.height;
        return in_line && strokes[y / 5 * size.width + (x + y / kLinePitch) / 3] > 0.6 ? 35 : 225;
    });
}

Image scanned_halftone(Size size, unsigned seed, double period, double degrees) {
    const double radians = degrees * std::numbers::pi / 180;
    const Point along{std::cos(radians) / period, -std::sin(radians) / period};
    return scan_of(size, seed, [&](int x, int y) {
        const double light = 0.5 * std::sin(x / 41.0 + seed) + 0.4 * std::sin(y / 29.0 + x / 97.0);
        const double dots = wave(x, y, along) + wave(x, y, {along.y, -along.x});
        return 130 + 95 * std::clamp(1.5 * (light + dots), -1.0, 1.0);
    });
}

}  // namespace wavelens
