#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/compute/device_picture.hpp"

namespace wavelens {

/// A picture's exact values on the host, plane after plane. A bitmap's are its pixels' values.
struct HostPlanes {
    Size size;
    int count = 0;
    std::vector<float> values;
    /// Whether each channel is two planes: its real and imaginary parts.
    bool is_complex = false;

    float at(int x, int y, int plane = 0) const {
        return values[(std::size_t(plane) * size.height + y) * size.width + x];
    }
};

HostPlanes host_planes(Device& device, const DevicePicture& picture);
HostPlanes host_planes(Size size, int count, const std::function<double(int x, int y, int plane)>& value);

struct Difference {
    bool same_shape = true;
    /// Infinite where only one of two values is NaN.
    double largest = 0;
    double rms = 0;
    /// Where the largest is, and the first picture's value there.
    int x = 0;
    int y = 0;
    int channel = 0;
    double value = 0;
    /// Rounding explains this much of any value.
    double tolerance = 0;
    std::size_t beyond_tolerance = 0;
    /// One plane: each pixel's largest difference.
    HostPlanes map;

    bool agrees() const { return same_shape && beyond_tolerance == 0; }
};

/// What rounding is measured against. A spectrum's zero frequency is so much larger than its other bins that a
/// ten-thousandth of it would hide a wrong one. So each bin has a ten-thousandth of itself, and a millionth of the
/// largest.
enum class ErrorScale { LargestValue, EachBin };

Difference difference_between(const HostPlanes& first, const HostPlanes& second,
                              ErrorScale scale = ErrorScale::LargestValue);

/// "identical", or how much and where.
std::string describe(const Difference& difference);

}  // namespace wavelens
