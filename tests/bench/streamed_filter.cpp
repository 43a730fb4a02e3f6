#include "tests/bench/streamed_filter.hpp"

#include <cstring>

#include "engine/compute/opencl.hpp"

namespace wavelens {

struct StreamedFilter::State {
    std::function<Buffer(const Buffer&)> filter;
    cl::CommandQueue up, down;
    /// The image, then the result.
    cl::Buffer pinned;
    std::uint8_t* mapped = nullptr;
    Buffer arriving, current, leaving;
};

StreamedFilter::StreamedFilter(Device& device, std::span<const std::byte> image,
                               std::function<Buffer(const Buffer&)> filter)
    : state_(std::make_unique<State>()) {
    State& state = *state_;
    const cl::Context context(device.context_handle(), true);
    state.filter = std::move(filter);
    state.up = cl::CommandQueue(context, 0);
    state.down = cl::CommandQueue(context, 0);
    state.pinned = cl::Buffer(context, CL_MEM_ALLOC_HOST_PTR, 2 * image.size());
    state.mapped = static_cast<std::uint8_t*>(
        state.up.enqueueMapBuffer(state.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 2 * image.size()));
    std::memcpy(state.mapped, image.data(), image.size());
    for (Buffer* buffer : {&state.arriving, &state.current, &state.leaving}) {
        *buffer = device.allocate(image.size());
        device.fill(*buffer, 0);
    }
}

StreamedFilter::~StreamedFilter() {
    clEnqueueUnmapMemObject(state_->up(), state_->pinned(), state_->mapped, 0, nullptr, nullptr);
    clFinish(state_->up());
}

void StreamedFilter::advance() {
    State& state = *state_;
    const std::size_t bytes = state.current.bytes();
    state.up.enqueueWriteBuffer(cl::Buffer(state.arriving.handle(), true), CL_FALSE, 0, bytes, state.mapped);
    state.up.flush();
    state.down.enqueueReadBuffer(cl::Buffer(state.leaving.handle(), true), CL_FALSE, 0, bytes, state.mapped + bytes);
    state.down.flush();
    Buffer filtered = state.filter(state.current);
    state.up.finish();
    state.down.finish();
    state.leaving = std::move(filtered);
    std::swap(state.arriving, state.current);
}

std::vector<std::uint8_t> StreamedFilter::result() const {
    const std::size_t bytes = state_->current.bytes();
    return {state_->mapped + bytes, state_->mapped + 2 * bytes};
}

}  // namespace wavelens
