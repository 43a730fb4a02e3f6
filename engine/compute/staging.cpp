#include "engine/compute/staging.hpp"

#include <algorithm>
#include <cstring>

#include "engine/base/geometry.hpp"

namespace wavelens {

Staging::Staging(const cl::Context& context, cl::CommandQueue queue)
    : queue_(std::move(queue)),
      pinned_(context, CL_MEM_ALLOC_HOST_PTR, 2 * kPieceBytes),
      mapped_(static_cast<std::byte*>(
          queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 2 * kPieceBytes))) {}

Staging::~Staging() {
    clEnqueueUnmapMemObject(queue_(), pinned_(), mapped_, 0, nullptr, nullptr);
    clFinish(queue_());
}

void Staging::write(const cl::Buffer& memory, std::size_t offset, std::span<const std::byte> bytes) {
    std::array<cl::Event, 2> sent;
    for (std::size_t number = 0; number * kPieceBytes < bytes.size(); ++number) {
        const std::size_t start = number * kPieceBytes;
        const std::size_t count = std::min(kPieceBytes, bytes.size() - start);
        if (number >= 2) sent[number % 2].wait();
        std::memcpy(piece(number), bytes.data() + start, count);
        queue_.enqueueWriteBuffer(memory, CL_FALSE, offset + start, count, piece(number), nullptr, &sent[number % 2]);
        queue_.flush();
    }
    queue_.finish();
}

void Staging::read(const cl::Buffer& memory, std::size_t offset, std::span<std::byte> bytes) {
    const std::size_t pieces = divide_up(bytes.size(), kPieceBytes);
    const auto count_of = [&](std::size_t number) {
        return std::min(kPieceBytes, bytes.size() - number * kPieceBytes);
    };
    std::array<cl::Event, 2> received;
    for (std::size_t next = 0; next <= pieces; ++next) {
        if (next < pieces) {
            queue_.enqueueReadBuffer(memory, CL_FALSE, offset + next * kPieceBytes, count_of(next), piece(next),
                                     nullptr, &received[next % 2]);
            queue_.flush();
        }
        if (next == 0) continue;
        received[(next - 1) % 2].wait();
        std::memcpy(bytes.data() + (next - 1) * kPieceBytes, piece(next - 1), count_of(next - 1));
    }
}

}  // namespace wavelens
