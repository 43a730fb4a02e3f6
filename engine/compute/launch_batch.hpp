#pragma once

#include <functional>

#include "engine/compute/device.hpp"

namespace wavelens {

/// Runs `launches` with one wait for the device at the end, not one after each kernel: a wait takes as long as a GPU's
/// pass over a few megapixels. The kernels are logged then. A CPU, and a device that is being watched, wait as ever.
void batch_launches(Device& device, const std::function<void()>& launches);

}  // namespace wavelens
