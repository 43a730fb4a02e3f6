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

// The largest value within `reach` along a row or column, or with `sign` -1 the smallest. NaN loses to any number.
// A work-item takes eight values.
kernel void spread_extreme(global float* restrict out, global const float* restrict in, int width, int height,
                           int2 along, int reach, float sign) {
    const int x = 8 * get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    global const float* from = in + sample_index(0, 0, plane, width, height);
    float8 extreme = NAN;
    for (int i = -reach; i <= reach; ++i) {
        const float8 values = sign * eight_at(from, x + i * along.x, y + i * along.y, width, height);
        extreme = values > extreme || extreme != extreme ? values : extreme;
    }
    store_eight(sign * extreme, out + sample_index(x, y, plane, width, height), width - x);
}

// A light background is divided out and becomes range.y, with tones counted from range.x. A dark one is subtracted.
// `out` and `planes` are a band from row `top` on. A work-item takes eight pixels.
kernel void remove_background(global float* restrict out, global const float* restrict planes,
                              global const float* restrict cells, int width, int height, int top, int4 shape, int light,
                              float2 range) {
    const int x = 8 * get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    const size_t index = sample_index(x, y, plane, width, height);
    const float8 background = backgrounds_at(cells + sample_index(0, 0, plane, shape.x, shape.y), shape, x, top + y);
    const float span = range.y - range.x;
    const float8 difference = load_eight(planes + index, width - x) - background;
    const float8 divided = range.y + difference * span / larger(background - range.x, span / 4096);
    store_eight(light ? divided : difference, out + index, width - x);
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
