#include "engine/image/metadata.hpp"

namespace wavelens {

std::optional<PerAxis> Calibration::metres_per_pixel() const {
    constexpr double kMetresPerInch = 0.0254;
    if (pixel_size || !dpi) return pixel_size;
    return PerAxis{kMetresPerInch / dpi->x, kMetresPerInch / dpi->y};
}

Calibration Calibration::transposed() const {
    const auto swapped = [](const std::optional<PerAxis>& pair) -> std::optional<PerAxis> {
        if (!pair) return std::nullopt;
        return PerAxis{pair->y, pair->x};
    };
    return {swapped(dpi), swapped(pixel_size)};
}

}  // namespace wavelens
