// One level for the whole picture: the histogram to choose it from, and the comparison.

#include "bitmap/packed.h"
#include "common/pixels.h"
#include "threshold/bits.h"

// Rounds up, and has no answer for NaN.
INLINE int bin_of(float value, int bins, float first_level, float bins_per_unit) {
    const float place = (value - first_level) * bins_per_unit, positive = place > 0.0f ? place : 0.0f;
    const float bounded = positive < bins - 1 ? positive : bins - 1;
    return (int)bounded + ((int)bounded < bounded);
}

// Adds to `copies` histograms. A GPU has a work-item a pixel, and the copies thin out its collisions; a CPU has a
// work-item a copy.
kernel void tally_levels(global uint* restrict tallies, global const float* restrict grey, int width, int height,
                         int copies, int bins, float first_level, float bins_per_unit) {
#if GPU_SHAPE
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float value = grey[pixel_index(x, y, width)];
    if (isfinite(value))
        atomic_inc(tallies + (x + y) % copies * bins + bin_of(value, bins, first_level, bins_per_unit));
#else
    const int copy = get_global_id(0);
    global uint* tally = tallies + copy * bins;
    for (int y = copy; y < height; y += copies) {
        for (int left = 0; left < width; left += 256) {
            // Finding the bins apart from counting them lets the compiler use vectors for it.
            global const float* values = grey + pixel_index(left, y, width);
            const int count = min(256, width - left);
            int found[256];
            for (int i = 0; i < count; ++i) {
                const bool finite = values[i] >= -MAXFLOAT && values[i] <= MAXFLOAT;
                found[i] = finite ? bin_of(values[i], bins, first_level, bins_per_unit) : -1;
            }
            for (int i = 0; i < count; ++i) {
                if (found[i] >= 0) ++tally[found[i]];
            }
        }
    }
#endif
}

// NaN is neither light nor dark. `grey` is a band from row `top` on.
kernel void compare_with_level(global uint* restrict words, global const float* restrict grey, int width, int height,
                               int top, float level, int light) {
    const int word = get_global_id(0), y = get_global_id(1), left = word * 32;
    if (left >= width || y >= height) return;
    uint packed = 0;
    for (int i = 0; i < 32 && left + i < width; i += 8) {
        const float8 values = load_eight(grey + pixel_index(left + i, y, width), width - left - i);
        packed |= eight_bits(light ? values > level : values <= level) << i;
    }
    words[word_index(word, top + y, width)] = packed & pixel_bits(word, width);
}
