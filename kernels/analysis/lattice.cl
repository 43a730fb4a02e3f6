#include "fourier/mask.h"

// numbers: two vectors that span the lattice and are as short as can be, the discs' radius, and 1 if the disc at zero
// frequency counts. With such vectors, the nearest lattice point is a corner of the cell that a frequency lies in.
INLINE lanes lattice_cover(lanes fx, float fy, const Shape* shape) {
    const float2 a = shape->numbers.s01, b = shape->numbers.s23;
    const float radius = shape->numbers.s4, per_area = 1.0f / (a.x * b.y - a.y * b.x);
    const lanes first_h = floor((fx * b.y - fy * b.x) * per_area), first_k = floor((a.x * fy - a.y * fx) * per_area);
    lanes nearest = MAXFLOAT;
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
        const lanes h = first_h + (float)(corner % 2), k = first_k + (float)(corner / 2);
        const lanes x = fx - (h * a.x + k * b.x), y = fy - (h * a.y + k * b.y), squared = x * x + y * y;
        const int_lanes counts = h * h + k * k + shape->numbers.s5 > 0.0f;
        nearest = (counts & (squared < nearest)) ? squared : nearest;
    }
    return within(sqrt(nearest), radius, radius * shape->softness);
}
MASK_KERNEL(lattice)
