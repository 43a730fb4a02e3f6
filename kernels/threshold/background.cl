// Estimates and removes a slowly varying background.

#include "common/pixels.h"
#include "threshold/background.h"

// Of the finite values. Cells beyond the picture repeat its outermost pixels. `planes` holds `rows` of the picture
// from `band_top` on, and gives the rows of cells from cell_rows.x up to cell_rows.y.
kernel void cell_means(global float* restrict cells, global const float* restrict planes, int width, int height,
                       int band_top, int rows, int2 cell_rows, int4 shape) {
    const int column = get_global_id(0), row = cell_rows.x + get_global_id(1), plane = get_global_id(2);
    if (column >= shape.x || row >= cell_rows.y) return;
    const int left = (column - BACKGROUND_REACH) * shape.z, top = (row - BACKGROUND_REACH) * shape.w;
    const int first_x = clamp(left, 0, width - 1), last_x = clamp(left + shape.z - 1, 0, width - 1);
    float sum = 0.0f;
    int count = 0;
    for (int y = clamp(top, 0, height - 1); y <= clamp(top + shape.w - 1, 0, height - 1); ++y) {
        float row_sum = 0.0f;
        for (int x = first_x; x <= last_x; ++x) {
            const float value = planes[sample_index(x, y - band_top, plane, width, rows)];
            const bool finite = value >= -MAXFLOAT && value <= MAXFLOAT;
            row_sum += finite ? value : 0.0f;
            count += finite;
        }
        sum += row_sum;
    }
    cells[sample_index(column, row, plane, shape.x, shape.y)] = count > 0 ? sum / count : NAN;
}

// The largest value within reach along a row or column, or with `sign` -1 the smallest. NaN loses to any number.
kernel void spread_extreme(global float* restrict out, global const float* restrict in, int width, int height,
                           int2 along, float sign) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    float extreme = NAN;
#pragma unroll
    for (int i = -BACKGROUND_REACH; i <= BACKGROUND_REACH; ++i) {
        const int from_x = clamp(x + i * along.x, 0, width - 1), from_y = clamp(y + i * along.y, 0, height - 1);
        const float value = sign * in[sample_index(from_x, from_y, plane, width, height)];
        extreme = value > extreme || extreme != extreme ? value : extreme;
    }
    out[sample_index(x, y, plane, width, height)] = sign * extreme;
}

// A light background is divided out and becomes range.y, with tones counted from range.x. A dark one is subtracted.
// `out` and `planes` are a band from row `top` on.
kernel void remove_background(global float* restrict out, global const float* restrict planes,
                              global const float* restrict cells, int width, int height, int top, int4 shape, int light,
                              float2 range) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    const size_t index = sample_index(x, y, plane, width, height);
    const float background = background_at(cells + sample_index(0, 0, plane, shape.x, shape.y), shape, x, top + y);
    const float span = range.y - range.x, paper = background - range.x, least = span / 4096;
    const float difference = planes[index] - background;
    out[index] = light ? range.y + difference * span / (paper > least ? paper : least) : difference;
}

#define DETAIL_REACH 4

// Round each of a grid of places, looks at 9×9 pixels that are `spacing` apart. For each of their rows it writes (the
// middle pixel, the sum of how far that lies above the nine), if the row is among the `band_rows` from `top` on that
// `grey` holds.
kernel void sample_detail(global float2* restrict details, global const float* restrict grey, int width, int height,
                          int top, int band_rows, int columns, int rows, int spacing) {
    const int column = get_global_id(0), row = get_global_id(1), j = get_global_id(2);
    if (column >= columns || row >= rows) return;
    const int x = column * width / columns;
    const int y = clamp(row * height / rows + (j - DETAIL_REACH) * spacing, 0, height - 1) - top;
    if (y < 0 || y >= band_rows) return;
    const float middle = grey[pixel_index(x, y, width)];
    float sum = 0.0f;
    for (int i = -DETAIL_REACH; i <= DETAIL_REACH; ++i) {
        sum += middle - grey[pixel_index(clamp(x + i * spacing, 0, width - 1), y, width)];
    }
    details[(row * columns + column) * (2 * DETAIL_REACH + 1) + j] = (float2)(middle, sum);
}
