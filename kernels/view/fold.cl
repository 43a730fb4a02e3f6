// The spectrum of a coarse grid of samples, from that of all of them: bins that alias to each other are added up.

#include "fft/spectrum.h"

#define BLOCK_ROWS 64

#if LANES == 16
#define LANES_BACKWARDS 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1
#else
#define LANES_BACKWARDS 8, 7, 6, 5, 4, 3, 2, 1
#endif

// In a slab's rows from `first` up to `end`, which count from zero frequency and may be negative.
INLINE bool is_unit(global const float* gain, int slab, int first, int end, int width, int height) {
    lanes changes = 0.0f;
    ROLLED for (int row = first; row < end; ++row) {
        const lanes change = load_gains(gain, slab, row < 0 ? row + height : row, width, height) - 1.0f;
        changes += change * change;
    }
    return sum_of_lanes(changes) == 0.0f;
}

// Multiplies the stored half of one plane's spectrum by a gain, and wraps it round `slabs` slabs of `rows` rows.
// A column that is its own mirror image counts half. Where `gain` is null it is 1. Otherwise `plain` is that result,
// and bins are read only in blocks that the gain changes, all within `first_slab` to `last_slab`, and the gain is left
// at 1 for its next use. A work-item for each BLOCK_ROWS rows of each slab of the result.
kernel void wrap_spectrum(global lanes* restrict wrapped, global const lanes* restrict spectrum, global float* gain,
                          global const lanes* plain, int slabs, int rows, int width, int height, int first_slab,
                          int last_slab) {
    const int top = get_global_id(0) * BLOCK_ROWS, bottom = min(top + BLOCK_ROWS, rows);
    if (top >= rows || get_global_id(1) >= slabs) return;
    global lanes* sums = wrapped + 2 * get_global_id(1) * rows;
    for (int i = 2 * top; i < 2 * bottom; ++i) sums[i] = gain ? plain[2 * get_global_id(1) * rows + i] : 0.0f;
    const int lowest = -((height - 1) / 2), highest = height / 2;
    for (int slab = get_global_id(1); slab <= last_slab; slab += slabs) {
        if (slab < first_slab) continue;
        const int_lanes columns = slab * LANES + LANE_NUMBERS;
        const int_lanes own_mirror = (columns == 0) | (2 * columns == width);
        const lanes share = 2 * columns > width ? 0.0f : own_mirror ? 0.5f : (lanes)1.0f;
        for (int shift = (lowest / rows - 1) * rows; shift <= highest; shift += rows) {
            const int first = max(top, lowest - shift), end = min(bottom, highest + 1 - shift);
            if (gain && is_unit(gain, slab, first + shift, end + shift, width, height)) continue;
            for (int y = first; y < end; ++y) {
                const int row = y + shift < 0 ? y + shift + height : y + shift;
                lanes factor = share;
                if (gain) {
                    factor *= load_gains(gain, slab, row, width, height) - 1.0f;
                    store_gains((lanes)1.0f, gain, slab, row, width, height);
                }
                global const lanes* bins = spectrum + 2 * slab_row_index(slab, row, 0, width, height);
                sums[2 * y] += factor * bins[0];
                sums[2 * y + 1] += factor * bins[1];
            }
        }
    }
}

// Adds what the other half would have given, which is the mirror image's conjugate. `width` is a whole number of
// slabs. A work-item for each row of each slab of the result.
kernel void add_mirror_image(global lanes* restrict spectrum, global const lanes* restrict wrapped, int width,
                             int height, float scale) {
    const int row = get_global_id(0), slab = get_global_id(1), slabs = width / LANES;
    if (row >= height || slab >= slab_count(width)) return;
    const size_t own = 2 * slab_row_index(slab, row, 0, width, height);
    // The first lane's image begins a slab, and the others' lie backwards in the slab before that.
    const size_t first = 2 * slab_row_index(mirrored_bin(slab, slabs), mirrored_bin(row, height), 0, width, height);
    const size_t others = 2 * slab_row_index(slabs - 1 - slab, mirrored_bin(row, height), 0, width, height);
    spectrum[own] = scale * (wrapped[own] + PICK_LANES(wrapped[others], wrapped[first], LANES_BACKWARDS));
    spectrum[own + 1] =
        scale * (wrapped[own + 1] - PICK_LANES(wrapped[others + 1], wrapped[first + 1], LANES_BACKWARDS));
}
