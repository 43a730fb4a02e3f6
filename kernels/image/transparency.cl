// Takes the colour under transparent pixels out of a picture before a step, and puts it back afterwards.

#include "common/pixels.h"

// For each square of `cell` pixels: (the sum of its finite values, each times its alpha; the sum of those alphas).
kernel void sum_visible(global float2* restrict sums, global const float* restrict planes,
                        global const float* restrict alpha, int width, int height, int cell, int columns, int rows,
                        float opaque) {
    const int column = get_global_id(0), row = get_global_id(1), plane = get_global_id(2);
    if (column >= columns || row >= rows) return;
    float2 sum = 0.0f;
    for (int y = row * cell; y < min((row + 1) * cell, height); ++y) {
        float2 row_sum = 0.0f;
        for (int x = column * cell; x < min((column + 1) * cell, width); ++x) {
            const float value = planes[sample_index(x, y, plane, width, height)];
            const float cover = alpha[pixel_index(x, y, width)] / opaque;
            if (cover > 0.0f && isfinite(value)) row_sum += fmin(cover, 1.0f) * (float2)(value, 1.0f);
        }
        sum += row_sum;
    }
    sums[sample_index(column, row, plane, columns, rows)] = sum;
}

// Bilinear between the middles of the cells.
INLINE float ground_at(global const float* ground, int x, int y, int cell, int columns, int rows) {
    const float2 place = clamp(((float2)(x, y) + 0.5f) / cell - 0.5f, (float2)0.0f, (float2)(columns - 1, rows - 1));
    const int left = (int)place.x, right = min(left + 1, columns - 1), top = (int)place.y;
    global const float* upper = ground + pixel_index(0, top, columns);
    global const float* lower = ground + pixel_index(0, min(top + 1, rows - 1), columns);
    return mix(mix(upper[left], upper[right], place.x - left), mix(lower[left], lower[right], place.x - left),
               place.y - top);
}

// The mean of the visible values among a pixel and its eight neighbours, or as far as there are none, `ground`.
INLINE float local_mean(global const float* plane, global const float* alpha, int x, int y, int width, int height,
                        float opaque, float ground) {
    // Counted from one of the values, so that equal ones give exactly that, and a clipped highlight stays clipped.
    float origin = ground, sum = 0.0f, weight = 0.0f;
    for (int row = max(y - 1, 0); row <= min(y + 1, height - 1); ++row) {
        for (int column = max(x - 1, 0); column <= min(x + 1, width - 1); ++column) {
            const float value = plane[pixel_index(column, row, width)];
            const float cover = alpha[pixel_index(column, row, width)] / opaque;
            if (!(cover > 0.0f && isfinite(value))) continue;
            if (weight == 0.0f) origin = value;
            sum += cover * (value - origin);
            weight += cover;
        }
    }
    return origin + (weight >= 1.0f ? sum / weight : sum + (1.0f - weight) * (ground - origin));
}

// Where `cover` is 0, `value` may be NaN.
INLINE float over(float value, float cover, float under) {
    return cover >= 1.0f ? value : cover > 0.0f ? under + cover * (value - under) : under;
}

// `planes` and `alpha` are an area of the picture that starts at `corner`. `ground` is a grid of cells for each plane
// of the whole. Pixels with an alpha of `faintest` or more stay as they are.
kernel void fill_hidden(global float* restrict out, global const float* restrict planes,
                        global const float* restrict alpha, global const float* restrict ground, int width, int height,
                        int2 corner, int cell, int columns, int rows, float opaque, float faintest) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    const size_t index = sample_index(x, y, plane, width, height);
    const float cover = alpha[pixel_index(x, y, width)] / faintest;
    float under = 0.0f;
    if (!(cover >= 1.0f)) {
        global const float* cells = ground + sample_index(0, 0, plane, columns, rows);
        under = local_mean(planes + sample_index(0, 0, plane, width, height), alpha, x, y, width, height, opaque,
                           ground_at(cells, corner.x + x, corner.y + y, cell, columns, rows));
    }
    out[index] = over(planes[index], cover, under);
}

kernel void lay_on_tone(global float* restrict out, global const float* restrict planes,
                        global const float* restrict alpha, int width, int height, float opaque, float tone) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    const size_t index = sample_index(x, y, plane, width, height);
    out[index] = over(planes[index], alpha[pixel_index(x, y, width)] / opaque, tone);
}

// A step turned `given` into `result`. Where `given` was a stand-in, the stored value changes by as much as that did.
kernel void carry_change(global float* restrict out, global const float* restrict stored,
                         global const float* restrict given, global const float* restrict result, int width,
                         int height) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    const size_t index = sample_index(x, y, plane, width, height);
    const bool as_stored = stored[index] == given[index] || !isfinite(given[index]);
    out[index] = as_stored ? result[index] : stored[index] + (result[index] - given[index]);
}
