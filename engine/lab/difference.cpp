#include "engine/lab/difference.hpp"

#include <algorithm>
#include <cmath>

#include "engine/compute/device.hpp"

namespace wavelens {
namespace {

double gap_between(float first, float second) {
    if (first == second || (std::isnan(first) && std::isnan(second))) return 0;
    return std::isnan(first) || std::isnan(second) ? INFINITY : std::abs(double(first) - second);
}

}  // namespace

HostPlanes host_planes(Device& device, const DevicePicture& picture) {
    if (const auto* image = std::get_if<DeviceImage>(&picture)) {
        return {image->size(), image->planes.count, device.download<float>(image->planes.buffer),
                image->format.complex};
    }
    const auto bitmap = std::get<Bitmap>(download(device, picture));
    return host_planes(bitmap.size(), 1, [&](int x, int y, int) { return bitmap.pixel(x, y); });
}

HostPlanes host_planes(Size size, int count, const std::function<double(int, int, int)>& value) {
    HostPlanes planes{size, count};
    planes.values.reserve(size.area() * count);
    for (int plane = 0; plane < count; ++plane) {
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) planes.values.push_back(static_cast<float>(value(x, y, plane)));
        }
    }
    return planes;
}

Difference difference_between(const HostPlanes& first, const HostPlanes& second, ErrorScale scale) {
    if (first.size != second.size || first.count != second.count) return {.same_shape = false};
    constexpr double kRelativeTolerance = 1e-4;
    constexpr double kShareOfLargestBin = 1e-6;
    const double of_largest = scale == ErrorScale::EachBin ? kShareOfLargestBin : kRelativeTolerance;
    const double of_each = scale == ErrorScale::EachBin ? kRelativeTolerance : 0;
    const std::size_t area = first.size.area();
    const std::size_t samples = area * first.count;
    Difference found{.map = {first.size, 1, std::vector<float>(area)}};
    for (std::size_t index = 0; index < samples; ++index) {
        const float value = first.values[index];
        if (std::isfinite(value)) found.tolerance = std::max(found.tolerance, of_largest * std::abs(value));
    }
    std::size_t worst = 0;
    for (std::size_t index = 0; index < samples; ++index) {
        const double gap = gap_between(first.values[index], second.values[index]);
        if (gap > found.largest) worst = index;
        found.largest = std::max(found.largest, gap);
        found.rms += gap * gap;
        found.beyond_tolerance +=
            gap > found.tolerance + (std::isfinite(gap) ? of_each * std::abs(first.values[index]) : 0) ? 1 : 0;
        float& mapped = found.map.values[index % area];
        mapped = std::max(mapped, static_cast<float>(gap));
    }
    found.rms = std::sqrt(found.rms / double(samples));
    found.x = static_cast<int>(worst % first.size.width);
    found.y = static_cast<int>(worst % area / first.size.width);
    found.channel = static_cast<int>(worst / area) / (first.is_complex ? 2 : 1);
    found.value = first.values[worst];
    return found;
}

std::string describe(const Difference& difference) {
    if (!difference.same_shape) return "differs in size or channels";
    if (difference.largest == 0) return "identical";
    const std::string worst = fmt::format(
        "at most {:.3g}, at x = {}, y = {}, channel {}, where the value is {:.3g}; RMS {:.3g}", difference.largest,
        difference.x, difference.y, difference.channel, difference.value, difference.rms);
    if (difference.agrees()) return "agrees within rounding: " + worst;
    return fmt::format("differs in {} {}: by {}", difference.beyond_tolerance,
                       difference.beyond_tolerance == 1 ? "value" : "values", worst);
}

}  // namespace wavelens
