#include "common/pixels.h"

// Sets `changed` if a finite value of `before` would be saved differently as `after`. Integers run from 0 to `white`,
// which is 0 for floats. Each work-item takes a row.
kernel void find_a_change(global int* changed, global const float* after, global const float* before, int width,
                          int height, int planes, float white) {
    const int y = get_global_id(0), plane = get_global_id(1);
    if (y >= height || plane >= planes) return;
    const size_t first = sample_index(0, y, plane, width, height);
    for (int x = 0; x < width; ++x) {
        float2 pair = (float2)(before[first + x], after[first + x]);
        if (white > 0) pair = rint(clamp(pair, 0.0f, white));
        if (isfinite(pair.x) && pair.x != pair.y) {
            atomic_or(changed, 1);
            return;
        }
    }
}
