#include "common/pixels.h"

kernel void flip_planes(global float* restrict out, global const float* restrict in, int width, int height,
                        int horizontally, int vertically) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    out[sample_index(x, y, plane, width, height)] =
        in[sample_index(horizontally ? width - 1 - x : x, vertically ? height - 1 - y : y, plane, width, height)];
}
