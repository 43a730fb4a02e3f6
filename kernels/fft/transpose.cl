// Transposes matrices of any size whose elements are FLOATS_EACH (1 or 2) floats. A work-group does a square tile of
// SIDE elements; the third dimension counts matrices.

#include "common/streaming.h"

#if FLOATS_EACH == 1
typedef float Element;
#else
typedef float2 Element;
#endif

// Memory is written fastest in whole sectors or cache lines. Where the result's rows do not start on one, SKEW is the
// elements in one, and otherwise 0. A tile then reads SKEW more rows above it, and writes each row of the result from
// this place in the tile, which does start one.
INLINE int aligned_start(size_t row_start) { return SKEW == 0 ? 0 : SKEW - (uint)row_start % max(SKEW, 1); }

#if GPU_SHAPE

// Reads and writes both run along rows, and the turn happens in local memory. The tile's extra column puts the elements
// of each column in different banks. Work-groups go down first, so that neighbours write to the same rows.
kernel void transpose_local_tiles(global Element* restrict to, global const Element* restrict from, int width,
                                  int height) {
    local Element tile[SKEW + SIDE][SIDE + 1];
    const size_t matrix = get_global_id(2) * width * height;
    const int left = get_group_id(1) * SIDE, top = get_group_id(0) * SIDE - SKEW;
#pragma unroll
    for (int first = 0; first < (SKEW + SIDE) * SIDE; first += THREADS) {
        const uint i = first + get_local_id(0);
        const int x = i % SIDE, y = i / SIDE;
        if (y < SKEW + SIDE && left + x < width && (uint)(top + y) < height) {
            tile[y][x] = from[matrix + (size_t)(top + y) * width + left + x];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int first = 0; first < SIDE * SIDE; first += THREADS) {
        const uint i = first + get_local_id(0);
        const int x = i / SIDE;
        const size_t row = matrix + (size_t)(left + x) * height;
        const int y = i % SIDE + aligned_start(row);
        if (left + x < width && (uint)(top + y) < height) to[row + top + y] = tile[y][x];
    }
}

#else

// A strip is LANES columns, and as many rows as make whole cache lines of the result.
#define STRIP_ROWS (FLOATS_EACH == 1 ? 16 : LANES)

// With a skew, strips go to private memory first.
#if SKEW
#define STRIP_SPACE private
INLINE void put(lanes value, private float* to) { *(private lanes*)to = value; }
#else
#define STRIP_SPACE global
INLINE void put(lanes value, global float* to) { stream_out(value, (global lanes*)to); }
#endif

// Strides are in floats.
INLINE void transpose_strip(STRIP_SPACE float* to, size_t to_stride, global const float* from, size_t from_stride) {
#if FLOATS_EACH == 1
    lanes tiles[STRIP_ROWS];
#pragma unroll
    for (int i = 0; i < STRIP_ROWS; ++i) tiles[i] = load_lanes(0, from + i * from_stride);
#pragma unroll
    for (int first = 0; first < STRIP_ROWS; first += LANES) transpose_tile(tiles + first);
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
#pragma unroll
        for (int first = 0; first < STRIP_ROWS; first += LANES) put(tiles[first + i], to + i * to_stride + first);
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
        put(low, to + i * to_stride);
        put(high, to + i * to_stride + LANES);
    }
#endif
}

// Rows `top` to `bottom` of columns `left` to `right`. `to` is the place of the first, and `to_stride` is in elements.
INLINE void transpose_area(STRIP_SPACE Element* to, size_t to_stride, global const Element* from, int width, int left,
                           int right, int top, int bottom) {
    for (int y = top; y < bottom; y += STRIP_ROWS) {
        int x = left;
        for (; y + STRIP_ROWS <= bottom && x + LANES <= right; x += LANES) {
            transpose_strip((STRIP_SPACE float*)(to + (x - left) * to_stride + y - top), to_stride * FLOATS_EACH,
                            (global const float*)(from + (size_t)y * width + x), (size_t)width * FLOATS_EACH);
        }
        for (; x < right; ++x) {
            for (int row = y; row < min(y + STRIP_ROWS, bottom); ++row) {
                to[(x - left) * to_stride + row - top] = from[(size_t)row * width + x];
            }
        }
    }
}

kernel void transpose_register_tiles(global Element* restrict to, global const Element* restrict from, int width,
                                     int height) {
    const size_t matrix = get_global_id(2) * width * height;
    const int left = get_global_id(0) * SIDE, right = min(left + SIDE, width);
    const int top = get_global_id(1) * SIDE, bottom = min(top + SIDE, height + SKEW);
    from += matrix;
#if SKEW
    // For each column: the end of the strip before, then this strip.
    Element recent[SIDE][SKEW + STRIP_ROWS] __attribute__((aligned(CACHE_LINE_BYTES)));
    if (top > 0) transpose_area(recent[0], SKEW + STRIP_ROWS, from, width, left, right, top - SKEW, min(top, height));
    for (int y = top; y < bottom; y += STRIP_ROWS) {
        transpose_area(recent[0] + SKEW, SKEW + STRIP_ROWS, from, width, left, right, y, min(y + STRIP_ROWS, height));
        for (int x = left; x < right; ++x) {
            // This loop only writes, so it asks for a line of the next strip each time round.
            const int ahead = (x - left) * SKEW;
            read_soon(from + (size_t)min(y + STRIP_ROWS + ahead / SIDE, height - 1) * width + left + ahead % SIDE);
            const size_t row = matrix + (size_t)x * height;
            const int start = aligned_start(row), first = y - SKEW + start;
        private
            Element* column = recent[x - left];
            if (first >= 0 && first + STRIP_ROWS <= height) {
#pragma unroll
                for (int i = 0; i < STRIP_ROWS * FLOATS_EACH / LANES; ++i) {
                    stream_out(load_lanes(i, (private float*)(column + start)), (global lanes*)(to + row + first) + i);
                }
            } else {
                for (int i = max(-first, 0); i < min(STRIP_ROWS, height - first); ++i) {
                    to[row + first + i] = column[start + i];
                }
            }
            *(private float16*)column = *(private float16*)(column + STRIP_ROWS);
        }
    }
#else
    transpose_area(to + matrix + (size_t)left * height + top, height, from, width, left, right, top, bottom);
#endif
}

#endif
