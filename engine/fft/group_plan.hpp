#pragma once

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "engine/compute/device_info.hpp"

namespace wavelens {

/// What kernels/fft/group_line.h needs to transform lines of one length.
struct GroupPlan {
    int threads = 0;
    std::string defines;
    std::vector<std::complex<float>> table;
};

/// None if a line of this length does not fit a work-group's registers and local memory.
std::optional<GroupPlan> plan_group(int length, const DeviceInfo& device);

}  // namespace wavelens
