#pragma once

#include <memory>

#include "engine/compute/device.hpp"

namespace wavelens {

/// An 8-bit filter built on VkFFT: convert, forward in place, gain, inverse, convert, all queued before one wait.
class VkFftFilter {
public:
    /// `folds_gain` uses VkFFT's convolution mode, which multiplies inside the column transforms. `tables` looks
    /// twiddles up instead of computing them. Throws Error if VkFFT refuses, or was not installed at build time.
    VkFftFilter(Device& device, Size size, bool folds_gain, bool tables);
    ~VkFftFilter();

    Buffer run(const Buffer& samples);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace wavelens
