#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/compute/device.hpp"

namespace wavelens {

struct VkFftSettings {
    /// VkFFT applies the gain itself, between its last forward and first inverse pass.
    bool convolution = false;
    /// Twiddles from a table, not computed.
    bool tables = false;
    /// Reads this many times fewer columns at once, so that longer ones fit local memory. 0 is VkFFT's choice.
    int bandwidth_boost = 0;

    std::string name() const;
};

/// Every combination worth trying.
std::vector<VkFftSettings> vkfft_settings();

/// A filter of one 8-bit plane, built on VkFFT. Throws Error where VkFFT refuses, or was not installed.
class VkFftFilter {
public:
    /// VkFFT transforms `impulse_response` itself, which puts the gain in the order that these settings need.
    VkFftFilter(Device& device, Size size, const std::vector<float>& impulse_response, const VkFftSettings& settings);
    ~VkFftFilter();

    Buffer run(const Buffer& samples);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace wavelens
