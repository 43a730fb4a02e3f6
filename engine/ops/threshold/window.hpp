#pragma once

#include "engine/ops/bitmap/quantize.hpp"

// Thresholds that follow the mean and deviation of a window round each pixel. Windows end at the picture's edge and
// leave out NaN. Each function fills a 1-bit `bitmap` that the caller has allocated.
namespace wavelens {

constexpr int kWidestWindow = 4095;

/// Tones are counted from 0 at `ink` to 1 at `paper`, in 65535 steps. A pixel is set when its tone is at most
///     mean * (mean_weight + product_weight * deviation) + deviation_weight * deviation.
struct WindowRule {
    /// An even side acts as the odd one above it.
    Size window;
    float ink = 0;
    float paper = 1;
    float mean_weight = 1;
    float product_weight = 0;
    float deviation_weight = 0;
    /// A window with fewer values than this has `fallback_level` instead.
    int least_count = 1;
    float fallback_level = -1;
};

/// The windows are those of `values`, and the pixels compared are those of `judged`. Returns the largest deviation.
float threshold_by_windows(Device& device, const DeviceBitmap& bitmap, const Planes& values, const Planes& judged,
                           const WindowRule& rule);

/// Sauvola and Pietikäinen 2000: the level is mean * (1 + k * (deviation / R - 1)), where R is half of `range`. For a
/// light foreground, this and the next work on the negative.
void threshold_sauvola(Device& device, const DeviceBitmap& bitmap, const Planes& grey, ToneRange range, Size window,
                       double k);

/// Wolf and Jolion 2004: the same, with tones counted from the darkest pixel and R the largest deviation.
void threshold_wolf(Device& device, const DeviceBitmap& bitmap, const Planes& grey, Size window, double k);

}  // namespace wavelens
