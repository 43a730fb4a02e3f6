// From a grey plane to packed values, at any DEPTH. A pixel's exact value is (grey - origin) * scale. `grey`
// holds the picture's rows from `grey_top` on.

#include "bitmap/packed.h"
#include "common/pixels.h"

// Written so that NaN becomes 0.
INLINE float exact_value(float grey, float origin, float scale) {
    const float value = (grey - origin) * scale, positive = value > 0.0f ? value : 0.0f;
    return positive < FULL_VALUE ? positive : FULL_VALUE;
}

// An 8×8 Bayer matrix, from 0 to 63: the bits of x ^ y and of y, interleaved and reversed.
INLINE int bayer_rank(int x, int y) {
    const int mixed = x ^ y;
    return (mixed & 1) << 5 | (y & 1) << 4 | (mixed & 2) << 2 | (y & 2) << 1 | (mixed & 4) >> 1 | (y & 4) >> 2;
}

kernel void quantize_words(global uint* restrict words, global const float* restrict grey, int width, int height,
                           int grey_top, float origin, float scale, int ordered) {
    const int word = get_global_id(0), y = get_global_id(1), left = word * PIXELS_PER_WORD;
    if (left >= width || y >= height) return;
    global const float* pixels = grey + pixel_index(left, y, width);
    const int count = min(PIXELS_PER_WORD, width - left);
    uint packed = 0;
    for (int i = 0; i < count; ++i) {
        const float rounding = ordered ? (bayer_rank(left + i, grey_top + y) + 0.5f) * (1.0f / 64) : 0.5f;
        packed |= (uint)(int)(exact_value(pixels[i], origin, scale) + rounding) << (i * DEPTH);
    }
    words[word_index(word, grey_top + y, width)] = packed;
}

// Errors are whole numbers of these parts of a step, so that every device makes the same dots.
#define PARTS 4096

// Floyd-Steinberg for the band of rows from `top`, by one work-group with a work-item a row. A pixel needs the errors
// of the row above as far as one pixel to its right, so each row keeps two words behind that one. `errors` is a ring of
// one row more than the band.
kernel void diffuse_errors(global uint* words, global int* errors, global const float* grey, int width, int height,
                           int grey_top, int top, float origin, float scale) {
    const int band = get_local_size(0), row = get_local_id(0), y = top + row;
    global int* own = errors + pixel_index(0, y % (band + 1), width);
    global const int* above = errors + pixel_index(0, (y + band) % (band + 1), width);
    const int turns = row_words(width) + 2 * (min(band, height - top) - 1);
    for (int turn = 0; turn < turns; ++turn) {
        const int word = turn - 2 * row, left = word * PIXELS_PER_WORD;
        if (y < height && word >= 0 && left < width) {
            uint packed = 0;
            int error = left > 0 ? own[left - 1] : 0;
            for (int x = left; x < min(left + PIXELS_PER_WORD, width); ++x) {
                int carried = 7 * error;
                if (y > 0)
                    carried += (x > 0 ? above[x - 1] : 0) + 5 * above[x] + (x + 1 < width ? 3 * above[x + 1] : 0);
                const float exact = exact_value(grey[pixel_index(x, y - grey_top, width)], origin, scale);
                const int wanted = (int)(exact * PARTS + 0.5f) + carried / 16;
                const int value = clamp((wanted + PARTS / 2) / PARTS, 0, (int)FULL_VALUE);
                own[x] = error = wanted - value * PARTS;
                packed |= (uint)value << ((x - left) * DEPTH);
            }
            words[word_index(word, y, width)] = packed;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
