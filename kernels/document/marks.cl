// Measures the marks of a page, and the paper between them. In both kernels `tones` is a band from row `top` on, of
// which rows.x up to rows.y are measured. A pixel's rise is the slope up to its lighter neighbours.

#include "bitmap/packed.h"
#include "common/pixels.h"
#include "threshold/bits.h"

INLINE float8 rises_at(global const float* tones, int x, int y, int width, int height) {
    const float8 own = eight_at(tones, x, y, width, height);
    const float8 beside = larger(eight_at(tones, x - 1, y, width, height), eight_at(tones, x + 1, y, width, height));
    const float8 over = larger(eight_at(tones, x, y - 1, width, height), eight_at(tones, x, y + 1, width, height));
    const float8 across = larger(beside - own, 0.0f), down = larger(over - own, 0.0f);
    return sqrt(across * across + down * down);
}

// Of the values whose bits are set.
INLINE float sum_of_chosen(float8 values, uint bits) {
    const float8 chosen = ((int8)(1, 2, 4, 8, 16, 32, 64, 128) & (int)bits) != 0 ? values : 0.0f;
    const float4 four = chosen.lo + chosen.hi;
    return (four.x + four.y) + (four.z + four.w);
}

// Writes a RunSums for each run of `words`, from run number `first_run` on. A work-item takes a row.
kernel void measure_runs(global float* restrict sums, int first_run, global const ushort2* restrict runs,
                         global const int* restrict row_starts, global const uint* restrict words, int page_height,
                         global const float* restrict tones, int width, int height, int top, int2 rows, float steep,
                         float black) {
    const int y = rows.x + get_global_id(0), row = top + y, count = row_words(width);
    if (y >= rows.y) return;
    global const uint* above = words + word_index(0, max(row - 1, 0), width);
    global const uint* below = words + word_index(0, min(row + 1, page_height - 1), width);
    for (int run = row_starts[row]; run < row_starts[row + 1]; ++run) {
        const int left = runs[run].x, right = runs[run].y;
        float tone = 0.0f, rim_tone = 0.0f, rise = 0.0f;
        int black_pixels = 0, rim_pixels = 0, steep_pixels = 0;
        for (int x = left; x < right; x += 8) {
            const uint pixels = (1u << min(right - x, 8)) - 1;
            const uint ends = (x == left && left > 0) | (x + 8 >= right && right < width ? (pixels + 1) >> 1 : 0);
            const uint rim = ends | (pixels & ~(bits_from(above, count, x) & bits_from(below, count, x)));
            const float8 own = eight_at(tones, x, y, width, height);
            tone += sum_of_chosen(own, pixels);
            black_pixels += popcount(eight_bits(own < black) & pixels);
            if (rim == 0) continue;
            const float8 rises = rises_at(tones, x, y, width, height);
            rise += sum_of_chosen(rises, rim);
            rim_tone += sum_of_chosen(own, rim);
            rim_pixels += popcount(rim);
            steep_pixels += popcount(eight_bits(rises > steep) & rim);
        }
        global float* own_sums = sums + (size_t)6 * (run - first_run);
        vstore3((float3)(black_pixels, rim_pixels, steep_pixels), 0, own_sums);
        vstore3((float3)(tone, rim_tone, rise), 1, own_sums);
    }
}

// For each word of those rows: how many of its pixels are not set, and the sum of their rises.
kernel void measure_grain(global float2* restrict sums, global const uint* restrict words,
                          global const float* restrict tones, int width, int height, int top, int2 rows) {
    const int word = get_global_id(0), y = rows.x + get_global_id(1), left = word * 32;
    if (left >= width || y >= rows.y) return;
    const uint clear = ~words[word_index(word, top + y, width)] & pixel_bits(word, width);
    float rise = 0.0f;
    for (int i = 0; i < 32 && left + i < width; i += 8) {
        rise += sum_of_chosen(rises_at(tones, left + i, y, width, height), clear >> i);
    }
    sums[word_index(word, y - rows.x, width)] = (float2)(popcount(clear), rise);
}
