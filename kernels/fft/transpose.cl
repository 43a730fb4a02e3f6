// Transposes matrices of any size whose elements are FLOATS_EACH (1 or 2) floats. A work-group does a square of SIDE
// elements; the third dimension counts matrices.

#include "common/streaming.h"

#if FLOATS_EACH == 1
typedef float Element;
#else
typedef float2 Element;
#endif

#if GPU_SHAPE

// Reads and writes both run along rows, and the turn happens in local memory. The tile's extra column puts the elements
// of each column in different banks.
kernel void transpose_local_tiles(global Element* restrict to, global const Element* restrict from, int width,
                                  int height) {
    local Element tile[SIDE][SIDE + 1];
    const size_t matrix = get_global_id(2) * width * height;
    const int left = get_group_id(0) * SIDE, top = get_group_id(1) * SIDE;
#pragma unroll
    for (int i = 0; i < SIDE * SIDE / (GROUP_WIDTH * GROUP_HEIGHT); ++i) {
        const int x = get_local_id(0) + i * GROUP_WIDTH % SIDE;
        const int y = get_local_id(1) + i * GROUP_WIDTH / SIDE * GROUP_HEIGHT;
        if (left + x < width && top + y < height) tile[y][x] = from[matrix + (size_t)(top + y) * width + left + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < SIDE * SIDE / (GROUP_WIDTH * GROUP_HEIGHT); ++i) {
        const int y = get_local_id(0) + i * GROUP_WIDTH % SIDE;
        const int x = get_local_id(1) + i * GROUP_WIDTH / SIDE * GROUP_HEIGHT;
        if (left + x < width && top + y < height) to[matrix + (size_t)(left + x) * height + top + y] = tile[y][x];
    }
}

#else

// A strip is LANES columns, and as many rows as make whole cache lines of the result.
#define STRIP_ROWS (FLOATS_EACH == 1 ? 16 : LANES)

INLINE void put(lanes value, global float* to, bool aligned) {
    if (aligned) {
        stream_out(value, (global lanes*)to);
    } else {
        store_lanes(value, 0, to);
    }
}

// Strides are in floats.
INLINE void transpose_strip(global float* to, size_t to_stride, global const float* from, size_t from_stride) {
    const bool aligned = to_stride * sizeof(float) % CACHE_LINE_BYTES == 0;
#if FLOATS_EACH == 1
    lanes tiles[STRIP_ROWS];
#pragma unroll
    for (int i = 0; i < STRIP_ROWS; ++i) tiles[i] = load_lanes(0, from + i * from_stride);
#pragma unroll
    for (int first = 0; first < STRIP_ROWS; first += LANES) transpose_tile(tiles + first);
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
#pragma unroll
        for (int first = 0; first < STRIP_ROWS; first += LANES)
            put(tiles[first + i], to + i * to_stride + first, aligned);
    }
#else
    lanes re[LANES], im[LANES];
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
        const lanes low = load_lanes(0, from + i * from_stride), high = load_lanes(1, from + i * from_stride);
        re[i] = (lanes)(low.even, high.even);
        im[i] = (lanes)(low.odd, high.odd);
    }
    transpose_tile(re);
    transpose_tile(im);
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
        lanes low, high;
        low.even = re[i].lo;
        low.odd = im[i].lo;
        high.even = re[i].hi;
        high.odd = im[i].hi;
        put(low, to + i * to_stride, aligned);
        put(high, to + i * to_stride + LANES, aligned);
    }
#endif
}

kernel void transpose_register_tiles(global Element* restrict to, global const Element* restrict from, int width,
                                     int height) {
    to += get_global_id(2) * width * height;
    from += get_global_id(2) * width * height;
    const int left = get_global_id(0) * SIDE, right = min(left + SIDE, width);
    const int top = get_global_id(1) * SIDE, bottom = min(top + SIDE, height);
    for (int y = top; y < bottom; y += STRIP_ROWS) {
        int x = left;
        for (; y + STRIP_ROWS <= bottom && x + LANES <= right; x += LANES) {
            transpose_strip((global float*)(to + (size_t)x * height + y), (size_t)height * FLOATS_EACH,
                            (global const float*)(from + (size_t)y * width + x), (size_t)width * FLOATS_EACH);
        }
        for (; x < right; ++x) {
            for (int row = y; row < min(y + STRIP_ROWS, bottom); ++row) {
                to[(size_t)x * height + row] = from[(size_t)row * width + x];
            }
        }
    }
}

#endif
