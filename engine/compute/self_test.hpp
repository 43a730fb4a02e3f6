#pragma once

#include "engine/compute/device.hpp"

namespace wavelens {

/// Throws DeviceError unless host and device agree on byte order and on the layout of every shared struct.
void check_data_layout(Device& device);

/// Whether the device no longer takes even a few bytes, as after a driver's reset. Only a new Device can then help.
bool is_lost(const Device& device);

}  // namespace wavelens
