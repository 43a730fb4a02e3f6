#include "tests/bench/filter_gain.hpp"

#include <cmath>

#include "tests/support/gains.hpp"

namespace wavelens {

float gain_at(int column, int row, Size size) {
    const double fx = double(std::min(column, size.width - column)) / size.width;
    const double fy = double(std::min(row, size.height - row)) / size.height;
    return static_cast<float>(std::exp(-20 * (fx * fx + fy * fy)));
}

Gain gain_on_device(Device& device, Size size) {
    return gain_from(device, size, [=](int column, int row) { return gain_at(column, row, size); });
}

}  // namespace wavelens
