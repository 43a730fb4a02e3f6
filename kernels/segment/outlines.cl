// Outlines each component at a level of its own. A work-item for each row of labelled runs: see particles/runs.h.

#include "bitmap/packed.h"
#include "common/pixels.h"

// Beyond the picture's edge, and for NaN, the height is 0.
INLINE float height_at(global const float* heights, int x, int y, int width, int height) {
    return x >= 0 && y >= 0 && x < width && y < height ? fmax(heights[pixel_index(x, y, width)], 0.0f) : 0.0f;
}

// A Hill for each run. No height counts for more than 1.
kernel void heights_under_runs(global float* restrict hills, global const float* restrict heights, float8 ladder,
                               global const ushort2* restrict runs, global const int* restrict row_starts, int width,
                               int height) {
    const int y = get_global_id(0);
    if (y >= height) return;
    for (int run = row_starts[y]; run < row_starts[y + 1]; ++run) {
        float peak = 0, squares = 0, cubes = 0;
        float8 sides = 0;
        for (int x = runs[run].x; x < runs[run].y; ++x) {
            const float own = fmin(heights[pixel_index(x, y, width)], 1.0f);
            peak = fmax(peak, own);
            squares += own * own;
            cubes += own * own * own;
            // step() is 1 at each rung that a height does not pass. Oclgrind miscounts a sum of comparisons.
            const float8 lower = step(height_at(heights, x - 1, y, width, height), ladder) +
                                 step(height_at(heights, x + 1, y, width, height), ladder) +
                                 step(height_at(heights, x, y - 1, width, height), ladder) +
                                 step(height_at(heights, x, y + 1, width, height), ladder);
            sides += lower * (1 - step(own, ladder));
        }
        global float* hill = hills + (size_t)12 * run;
        vstore4((float4)(runs[run].y - runs[run].x, peak, squares, cubes), 0, hill);
        vstore8(sides, 0, hill + 4);
    }
}

// Sets the pixels of the runs that are higher than their component's level, and leaves all others.
kernel void cut_at_levels(global uint* restrict out, global const float* restrict heights,
                          global const float* restrict levels, global const ushort2* restrict runs,
                          global const int* restrict labels, global const int* restrict row_starts, int width,
                          int height) {
    const int y = get_global_id(0);
    if (y >= height) return;
    global uint* row = out + word_index(0, y, width);
    for (int run = row_starts[y]; run < row_starts[y + 1]; ++run) {
        const float level = levels[labels[run]];
        for (int x = runs[run].x; x < runs[run].y; ++x) {
            if (heights[pixel_index(x, y, width)] > level) row[x / 32] |= 1u << (x & 31);
        }
    }
}
