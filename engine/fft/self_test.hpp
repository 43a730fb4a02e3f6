#pragma once

#include "engine/fft/fft.hpp"

namespace wavelens {

/// Throws DeviceError unless `fft` gets a small known transform right, forward and back.
void check_known_transform(Device& device, Fft& fft);

}  // namespace wavelens
