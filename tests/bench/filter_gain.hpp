#pragma once

#include "engine/fft/fft.hpp"

// The gain of the filter benchmarks: a Gaussian low-pass.
namespace wavelens {

float gain_at(int column, int row, Size size);
Gain gain_on_device(Device& device, Size size);

}  // namespace wavelens
