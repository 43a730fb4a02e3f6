// Keeps NaNs and infinities out of a transform, and puts them back afterwards.

#include "common/pixels.h"

kernel void replace_non_finite(global float* restrict finite, global const float* restrict planes,
                               global const float* restrict means, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    const size_t index = sample_index(x, y, plane, width, height);
    finite[index] = isfinite(planes[index]) ? planes[index] : means[plane];
}

kernel void restore_non_finite(global float* restrict result, global const float* restrict planes, int width,
                               int height) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    const size_t index = sample_index(x, y, plane, width, height);
    if (!isfinite(planes[index])) result[index] = planes[index];
}
