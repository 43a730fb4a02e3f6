// Each kernel takes `restored` part of the way back to `image`, in place. Both are a band from row `top` on.

#include "common/shared_structs.h"
#include "patterns/carriers.h"

// Where `presence` is 0, the image comes back exactly.
kernel void keep_where_present(global float* restored, global const float* image, int width, int height, int top,
                               global const float* presence, int2 nodes) {
    const int i = get_global_id(0), y = get_global_id(1), x = CELL * i;
    if (x >= width || y >= height) return;
    const float16 share = presence_run(presence, i, top + y, nodes);
    if (sum_of_run(share) == CELL) return;
    const size_t first = sample_index(x, y, get_global_id(2), width, height);
    const float16 seen = load_run(image + first, width - x);
    store_run(seen + share * (load_run(restored + first, width - x) - seen), restored + first, width - x);
}

// Keeps `strength` of the change, and none under the strokes. Protection fades over `feather` pixels outside them.
kernel void keep_unprotected(global float* restored, global const float* image, int width, int height, int top,
                             int channels, float strength, global const StrokeSegment* segments, int count,
                             float feather) {
    const int x = CELL * get_global_id(0), row = get_global_id(1), y = top + row;
    if (x >= width || row >= height) return;
    float16 protection = 0;
    for (int index = 0; index < count; ++index) {
        const StrokeSegment s = segments[index];
        const float reach = s.radius + feather;
        if (y < min(s.y0, s.y1) - reach || y > max(s.y0, s.y1) + reach || x + CELL < min(s.x0, s.x1) - reach ||
            x > max(s.x0, s.x1) + reach) {
            continue;
        }
        const float2 line = (float2)(s.x1 - s.x0, s.y1 - s.y0);
        const float16 dx = x + CELL * RUN_FRACTIONS - s.x0;
        const float dy = y - s.y0;
        const float16 along = clamp((dx * line.x + dy * line.y) / max(dot(line, line), 1e-12f), 0.0f, 1.0f);
        const float16 off_x = dx - along * line.x, off_y = dy - along * line.y;
        const float16 cover = clamp((reach - sqrt(off_x * off_x + off_y * off_y)) / feather, 0.0f, 1.0f);
        protection = s.erases ? min(protection, 1 - cover) : max(protection, cover);
    }
    const float16 share = strength * (1 - protection);
    for (int c = 0; c < channels; ++c) {
        const size_t first = sample_index(x, row, c, width, height);
        const float16 seen = load_run(image + first, width - x);
        store_run(seen + share * (load_run(restored + first, width - x) - seen), restored + first, width - x);
    }
}
