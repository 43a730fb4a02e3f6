#include "engine/fft/transpose.hpp"

#include <algorithm>
#include <bit>

namespace wavelens {
namespace {

/// The side of a work-group's tile on a GPU, and of a work-item's block of register tiles on a CPU.
constexpr int kTileSide = 32;
constexpr int kBlockSide = 128;

Buffer transpose_matrices(Device& device, const Buffer& matrices, Size size, int count, int floats_each) {
    Buffer turned = device.allocate(size.area() * count * floats_each * sizeof(float));
    const int side = device.gpu_shape() ? kTileSide : kBlockSide;
    Range range{
        {std::size_t(divide_up(size.width, side)), std::size_t(divide_up(size.height, side)), std::size_t(count)},
        {1, 1, 1}};
    if (device.gpu_shape()) {
        const std::size_t limit = std::bit_floor(device.info().max_work_group);
        range.local = {std::min<std::size_t>(kTileSide, limit), std::clamp<std::size_t>(limit / kTileSide, 1, 4), 1};
        range.global[0] *= range.local[0];
        range.global[1] *= range.local[1];
    }
    const Kernel kernel{"fft/transpose.cl", device.gpu_shape() ? "transpose_local_tiles" : "transpose_register_tiles",
                        fmt::format("-DFLOATS_EACH={} -DSIDE={} -DGROUP_WIDTH={} -DGROUP_HEIGHT={}", floats_each, side,
                                    range.local[0], range.local[1])};
    device.launch(kernel, range, 2 * turned.bytes(), {turned, matrices, size.width, size.height});
    return turned;
}

}  // namespace

Planes transpose(Device& device, const Planes& planes) {
    return {transpose_matrices(device, planes.buffer, planes.size, planes.count, 1), planes.size.transposed(),
            planes.count};
}

Buffer transpose_complex(Device& device, const Buffer& matrix, Size size) {
    return transpose_matrices(device, matrix, size, 1, 2);
}

}  // namespace wavelens
