// From a grey picture to each pixel's height above the background. NaN marks what is not part of the field.
// Unless a kernel says otherwise, it has a work-item for each pixel.

#include "common/pixels.h"

// A work-item for each crossing of the given columns and rows.
kernel void sample_crossings(global float* restrict samples, global const float* restrict grey, int width,
                             global const int* restrict columns, int column_count, global const int* restrict rows,
                             int row_count) {
    const int i = get_global_id(0), j = get_global_id(1);
    if (i >= column_count || j >= row_count) return;
    samples[pixel_index(i, j, column_count)] = grey[pixel_index(columns[i], rows[j], width)];
}

INLINE float lesser(float a, float b) { return a < b ? a : b; }
INLINE float greater(float a, float b) { return a < b ? b : a; }
INLINE float least_of(float a, float b, float c) { return lesser(lesser(a, b), c); }
INLINE float greatest_of(float a, float b, float c) { return greater(greater(a, b), c); }
INLINE float median_of(float a, float b, float c) { return greater(lesser(a, b), lesser(greater(a, b), c)); }

// Place 0, 1 or 2 of three round `place`. At an edge they move inwards, so that no hot pixel counts twice.
INLINE int neighbour(int place, int number, int first, int count) {
    return max(min(max(place - 1, first), first + count - 3) + number, first);
}

// A pixel more than `limit` from the median of its 3 × 3 square becomes that median. Any other is held within the range
// of its neighbours. `field` is x, y, width and height.
kernel void remove_hot_pixels(global float* restrict out, global const float* restrict grey, int width, int height,
                              int4 field, float limit) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float own = grey[pixel_index(x, y, width)];
    if (x < field.x || y < field.y || x >= field.x + field.z || y >= field.y + field.w || !isfinite(own)) {
        out[pixel_index(x, y, width)] = NAN;
        return;
    }
    float least[3], middle[3], greatest[3], lowest = INFINITY, highest = -INFINITY;
    for (int j = 0; j < 3; ++j) {
        const int row = neighbour(y, j, field.y, field.w);
        float three[3];
        for (int i = 0; i < 3; ++i) {
            const int column = neighbour(x, i, field.x, field.z);
            const float value = grey[pixel_index(column, row, width)];
            three[i] = isfinite(value) ? value : own;
            if (column == x && row == y) continue;
            lowest = lesser(lowest, three[i]);
            highest = greater(highest, three[i]);
        }
        least[j] = least_of(three[0], three[1], three[2]);
        middle[j] = median_of(three[0], three[1], three[2]);
        greatest[j] = greatest_of(three[0], three[1], three[2]);
    }
    // Paeth, "Median finding on a 3 × 3 grid", Graphics Gems.
    const float median =
        median_of(greatest_of(least[0], least[1], least[2]), median_of(middle[0], middle[1], middle[2]),
                  least_of(greatest[0], greatest[1], greatest[2]));
    out[pixel_index(x, y, width)] = fabs(own - median) > limit ? median : median_of(lowest, own, highest);
}

// A weighted mean in the direction `along`, of the pixels that are there and not NaN. There are 2 * reach + 1 weights.
kernel void smooth_along(global float* restrict out, global const float* restrict grey, int width, int height,
                         int2 along, global const float* restrict weights, int reach) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float own = grey[pixel_index(x, y, width)];
    float sum = 0, total = 0;
    for (int offset = -reach; offset <= reach; ++offset) {
        const int i = x + offset * along.x, j = y + offset * along.y;
        const float value = i >= 0 && j >= 0 && i < width && j < height ? grey[pixel_index(i, j, width)] : NAN;
        if (isnan(value)) continue;
        sum += weights[offset + reach] * (value - own);
        total += weights[offset + reach];
    }
    out[pixel_index(x, y, width)] = own + sum / total;
}

// The four uniform cubic B-splines that are not zero at `t`, which is 0 to 1 across a span.
INLINE float4 spline_weights(float t) {
    const float s = 1 - t;
    return (float4)(s * s * s, 4 + t * t * (3 * t - 6), 4 + s * s * (3 * s - 6), t * t * t) / 6;
}

// See Shading. The plain tone is a Surface over `field`. `gain` is the middle light, the gain's slope, and its
// least and greatest value.
kernel void heights_above(global float* restrict heights, global const float* restrict grey, int width, int height,
                          int4 field, global const float* restrict coefficients, int2 spans, float contrast,
                          float4 gain, int turned_over) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float u = (x - field.x + 0.5f) * spans.x / field.z, v = (y - field.y + 0.5f) * spans.y / field.w;
    const int column = clamp((int)u, 0, spans.x - 1), row = clamp((int)v, 0, spans.y - 1), pitch = spans.x + 3;
    const float4 down = spline_weights(v - row);
    global const float* first = coefficients + row * pitch + column;
    const float light = dot(spline_weights(u - column), down.x * vload4(0, first) + down.y * vload4(0, first + pitch) +
                                                            down.z * vload4(0, first + 2 * pitch) +
                                                            down.w * vload4(0, first + 3 * pitch));
    const float above =
        (grey[pixel_index(x, y, width)] - light) / (contrast * clamp(1 + gain.y * (light - gain.x), gain.z, gain.w));
    heights[pixel_index(x, y, width)] = turned_over ? 1 - above : above;
}
