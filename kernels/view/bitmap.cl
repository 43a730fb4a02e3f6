// Looks at a 1-bit bitmap without unpacking more of it than is seen.

#include "bitmap/packed.h"
#include "common/pixels.h"

#define RUN 8

// Pixels `start` to `start + 63` of a row that goes on as its outermost pixels. `start` is from -31 to width - 1.
INLINE ulong pixels_from(global const uint* row, int start, int width) {
    const int from = max(start, 0), word = from / 32, skip = from % 32, last = (width - 1) / 32;
    ulong bits = (row[word] | (ulong)row[min(word + 1, last)] << 32) >> skip;
    if (skip > 0) bits |= (ulong)row[min(word + 2, last)] << (64 - skip);
    if (start < 0) bits = bits << -start | (row[0] & 1 ? (1u << -start) - 1 : 0);
    if (width - start >= 64) return bits;
    const ulong beyond = ~0ul << (width - start);
    return row[last] >> (width - 1) % 32 & 1 ? bits | beyond : bits & ~beyond;
}

// Part of a pyramid's level 0, 1 or 2, as tones. A result weighs a square of `taps` pixels a side. The 12 `weights`
// along one side end in zeros, and add up to less than 256. A work-item for each RUN results.
kernel void reduce_bitmap(global float* restrict tones, global const uint* restrict words,
                          global const uint* restrict weights, int width, int height, int4 area, int level, int taps,
                          float background, float scale) {
    const int x = get_global_id(0) * RUN, y = get_global_id(1);
    if (x >= area.z || y >= area.w) return;
    const int lead = (taps - (1 << level)) / 2;
    const int left = ((area.x + x) << level) - lead, top = ((area.y + y) << level) - lead;
    const uint8 starts = (uint8)(0, 1, 2, 3, 4, 5, 6, 7) << level;

    // A lane a result, and a byte for the sum down each of its columns.
    uint8 columns[3] = {(uint8)0, (uint8)0, (uint8)0};
    for (int tap = 0; tap < taps; ++tap) {
        const int row = top + tap < 0 ? 0 : top + tap < height ? top + tap : height - 1;
        const ulong bits = pixels_from(words + word_index(0, row, width), left, width);
#pragma unroll
        for (int i = 0; i < 3; ++i) {
            const uint8 four = (uint8)((uint)(bits >> 4 * i)) >> starts & 15u;
            columns[i] += (four * 0x204081u & 0x1010101u) * weights[tap];
        }
    }
    uint8 totals = 0;
#pragma unroll
    for (int tap = 0; tap < 12; ++tap) totals += (columns[tap / 4] >> 8 * (tap % 4) & 255u) * weights[tap];

    const float8 values = background + scale * convert_float8(as_int8(totals));
    global float* to = tones + pixel_index(x, y, area.z);
    if (x + RUN <= area.z) {
        vstore8(values, 0, to);
        return;
    }
    float held[RUN];
    vstore8(values, 0, held);
    for (int i = 0; x + i < area.z; ++i) to[i] = held[i];
}
