#pragma once

#include <memory>

#include "engine/compute/device.hpp"
#include "engine/fft/recent_plans.hpp"

namespace wavelens {

/// Launches a kernel of fft/staged.cl over a matrix of `size`, which becomes its first two arguments.
void launch_stage(Device& device, const char* name, Size size, const std::vector<KernelArgument>& arguments);

Buffer allocate_complex(Device& device, Size size);

/// Forward transforms of the rows of complex matrices through clFFT, by Bluestein's method at lengths that it refuses.
class ClfftRows {
public:
    explicit ClfftRows(Device& device) : device_(device) {}

    /// May overwrite `matrix`.
    Buffer transform(const Buffer& matrix, Size size);

private:
    class Plan;
    struct Chirp {
        Buffer chirp;
        Buffer response;
    };

    Buffer transform_directly(const Buffer& matrix, Size size);
    Buffer transform_by_bluestein(const Buffer& matrix, Size size);

    Device& device_;
    RecentPlans<Size, std::shared_ptr<Plan>> plans_;
    RecentPlans<int, Chirp> chirps_;
};

}  // namespace wavelens
