#include "engine/ops/fourier/extension.hpp"

#include <algorithm>

#include "engine/fft/fft.hpp"

namespace wavelens {
namespace {

constexpr int kLeastGap = 192;

int extended_length(int length) {
    if (length == 1) return 1;
    const int least = length + std::max(kLeastGap, length / 24);
    // A whole number of copies of a tiny picture keeps its few frequencies on bins, where one notch can hit them.
    if (length <= 64) return length * fast_length(divide_up(least, length));
    // Multiples of 16 keep rows on cache lines.
    return 16 * fast_length(divide_up(least, 16));
}

/// Extends `line_count` rows, or columns, from `length` to the planes' own.
void extend_lines(Device& device, const Planes& planes, bool rows, int length, int line_count) {
    const int full_length = rows ? planes.size.width : planes.size.height;
    if (full_length == length) return;
    const Range range = device.gpu_shape() ? device.cover({line_count, planes.count})
                                           : tasks(divide_up(line_count, device.lanes()), planes.count);
    device.launch({"fourier/extension.cl", "extend_lines"}, range,
                  2 * Size{full_length - length, line_count}.area() * planes.count * sizeof(float),
                  {planes, static_cast<std::int64_t>(planes.size.area()), rows ? 1 : planes.size.width,
                   rows ? planes.size.width : 1, length, full_length, line_count, planes.count});
}

}  // namespace

Size extended_size(Size size) { return {extended_length(size.width), extended_length(size.height)}; }

Planes extend(Device& device, const Planes& planes) {
    const Size size = planes.size;
    Planes extended = device.allocate_planes(extended_size(size), planes.count);
    device.launch({"fourier/extension.cl", "copy_into_corner"}, device.cover(size, planes.count), 2 * planes.bytes(),
                  {extended, planes, size.width, size.height, extended.size.width, extended.size.height});
    predict_margin(device, extended, size);
    return extended;
}

void predict_margin(Device& device, const Planes& extended, Size picture) {
    extend_lines(device, extended, true, picture.width, picture.height);
    extend_lines(device, extended, false, picture.height, extended.size.width);
}

}  // namespace wavelens
