// Finds the range of a picture's values without its lone extremes.

#include "common/pixels.h"

// The two greatest so far, greatest first. NaN is passed over.
INLINE float2 with_candidate(float2 two, float value) {
    return value > two.x ? (float2)(value, two.x) : value > two.y ? (float2)(two.x, value) : two;
}

// A work-item for each column of each strip of `strip_rows`, from rows.x up to rows.y. It writes the least and the
// greatest finite value that a pixel and two of its neighbours all reach.
kernel void shared_extremes(global float2* restrict ends, global const float* restrict grey, int width, int height,
                            int2 rows, int strip_rows) {
    const int x = get_global_id(0), strip = get_global_id(1), top = rows.x + strip * strip_rows;
    if (x >= width || top >= rows.y) return;
    float least = INFINITY, greatest = -INFINITY;
    for (int y = top; y < min(top + strip_rows, rows.y); ++y) {
        const float own = grey[pixel_index(x, y, width)];
        if (!isfinite(own) || (own >= least && own <= greatest)) continue;
        float2 highest = -INFINITY, negated_lowest = -INFINITY;
        for (int row = max(y - 1, 0); row <= min(y + 1, height - 1); ++row) {
            for (int column = max(x - 1, 0); column <= min(x + 1, width - 1); ++column) {
                if (column == x && row == y) continue;
                const float value = grey[pixel_index(column, row, width)];
                highest = with_candidate(highest, value);
                negated_lowest = with_candidate(negated_lowest, -value);
            }
        }
        least = fmin(least, fmax(own, -negated_lowest.y));
        greatest = fmax(greatest, fmin(own, highest.y));
    }
    ends[pixel_index(x, strip, width)] = (float2)(least, greatest);
}
