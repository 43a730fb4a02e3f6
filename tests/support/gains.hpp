#pragma once

#include <functional>

#include "engine/fft/fft.hpp"

namespace wavelens {

/// A gain with `value(column, row)` at each stored bin.
Gain gain_from(Device& device, Size size, const std::function<double(int, int)>& value);

}  // namespace wavelens
