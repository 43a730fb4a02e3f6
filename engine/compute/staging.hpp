#pragma once

#include <array>
#include <span>

#include "engine/compute/opencl.hpp"

namespace wavelens {

/// Large transfers between plain memory and a GPU, in pieces through two pinned buffers: the host copies one while the
/// device moves the other. Both calls return when the transfer is complete.
class Staging {
public:
    static constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

    Staging(const cl::Context& context, cl::CommandQueue queue);
    ~Staging();
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;

    void write(const cl::Buffer& memory, std::size_t offset, std::span<const std::byte> bytes);
    void read(const cl::Buffer& memory, std::size_t offset, std::span<std::byte> bytes);

private:
    std::byte* piece(std::size_t number) const { return mapped_ + number % 2 * kPieceBytes; }

    cl::CommandQueue queue_;
    cl::Buffer pinned_;
    std::byte* mapped_;
};

}  // namespace wavelens
