#pragma once

#include "engine/compute/device.hpp"

namespace wavelens {

/// Throws DeviceError unless host and device agree on byte order and on the layout of every shared struct.
void check_data_layout(Device& device);

}  // namespace wavelens
