// What is done with labelled runs. Unless a kernel says otherwise, it has a work-item for each row.

#include "bitmap/packed.h"
#include "common/shared_structs.h"
#include "particles/runs.h"

// A work-item adds runs up in a few slots of its own, and pays for atomics only when a slot changes hands.
#define SLOTS (GPU_SHAPE ? 1 : 512)

typedef struct {
    int label;
    uint area, left, top, right, bottom;
    ulong twice_x, y;
} Subtotal;

// OpenCL 1.2 has no 64-bit atomics.
INLINE void add_wide(global uint* low, global uint* high, ulong amount) {
    const uint carried = (atomic_add(low, (uint)amount) + amount) >> 32;
    if (carried != 0) atomic_add(high, carried);
}

INLINE void hand_in(global ComponentTotals* all, const Subtotal* part) {
    if (part->label < 0) return;
    global ComponentTotals* totals = all + part->label;
    atomic_add(&totals->area, part->area);
    atomic_max(&totals->not_left, ~part->left);
    atomic_max(&totals->not_top, ~part->top);
    atomic_max(&totals->right, part->right);
    atomic_max(&totals->bottom, part->bottom);
    add_wide(&totals->twice_x_low, &totals->twice_x_high, part->twice_x);
    add_wide(&totals->y_low, &totals->y_high, part->y);
}

// A work-item for each band of rows. `totals` start at zero.
kernel void total_components(global ComponentTotals* totals, global const ushort2* restrict runs,
                             global const int* restrict labels, global const int* restrict row_starts, int height,
                             int band_rows) {
    const int top = get_global_id(0) * band_rows;
    Subtotal slots[SLOTS];
    for (int slot = 0; slot < SLOTS; ++slot) slots[slot].label = -1;
    for (int y = top; y < min(top + band_rows, height); ++y) {
        for (int run = row_starts[y]; run < row_starts[y + 1]; ++run) {
            const int label = labels[run];
            const uint left = runs[run].x, right = runs[run].y, length = right - left;
            Subtotal* part = slots + (label & (SLOTS - 1));
            if (part->label != label) {
                hand_in(totals, part);
                const Subtotal fresh = {label, 0, left, y, right, y, 0, 0};
                *part = fresh;
            }
            part->area += length;
            part->left = min(part->left, left);
            part->right = max(part->right, right);
            part->bottom = y + 1;
            part->twice_x += (ulong)(left + right) * length;
            part->y += (ulong)y * length;
        }
    }
    for (int slot = 0; slot < SLOTS; ++slot) hand_in(totals, slots + slot);
}

// A work-item for each component. `edge` is 1 to choose only those that touch the edge, 0 only the others, -1 both.
kernel void choose_components(global int* restrict chosen, global const ComponentTotals* restrict totals, int count,
                              uint largest_area, int edge, int width, int height) {
    const int label = get_global_id(0);
    if (label >= count || get_global_id(1) > 0) return;
    const ComponentTotals own = totals[label];
    const int touches = ~own.not_left == 0 || ~own.not_top == 0 || own.right == width || own.bottom == height;
    chosen[label] = own.area <= largest_area && (edge < 0 || edge == touches);
}

// A work-item for each seed, whose x is the index of a set pixel.
kernel void spare_seeded(global int* chosen, global const uint2* restrict seeds, int count,
                         global const ushort2* restrict runs, global const int* restrict labels,
                         global const int* restrict row_starts, int width) {
    if (get_global_id(0) >= count || get_global_id(1) > 0) return;
    const int pixel = seeds[get_global_id(0)].x, y = pixel / width;
    atomic_and(chosen + labels[first_run_from(runs, row_starts[y], row_starts[y + 1], pixel % width)], 0);
}

// Copies the bitmap with the chosen components' pixels flipped.
kernel void flip_components(global uint* restrict out, global const uint* restrict bitmap,
                            global const int* restrict chosen, global const ushort2* restrict runs,
                            global const int* restrict labels, global const int* restrict row_starts, int words,
                            int height) {
    const int y = get_global_id(0);
    if (y >= height) return;
    global uint* row = out + y * words;
    for (int word = 0; word < words; ++word) row[word] = bitmap[y * words + word];
    for (int run = row_starts[y]; run < row_starts[y + 1]; ++run) {
        if (!chosen[labels[run]]) continue;
        const int left = runs[run].x, right = runs[run].y;
        row[left / 32] ^= (1u << (left & 31)) - 1;
        for (int word = left / 32; 32 * word < right; ++word) row[word] ^= pixel_bits(word, right);
    }
}

kernel void sum_under_runs(global float* restrict sums, global const float* restrict grey,
                           global const ushort2* restrict runs, global const int* restrict row_starts, int width,
                           int height) {
    const int y = get_global_id(0);
    if (y >= height) return;
    global const float* row = grey + (size_t)y * width;
    for (int run = row_starts[y]; run < row_starts[y + 1]; ++run) {
        // Kahan's summation: a long run of 16-bit values outgrows a float's 24 bits.
        float sum = 0, lost = 0;
        for (int x = runs[run].x; x < runs[run].y; ++x) {
            const float value = row[x] - lost, grown = sum + value;
            lost = (grown - sum) - value;
            sum = grown;
        }
        sums[run] = sum;
    }
}
