// Transposes and flips of packed bitmaps, at any DEPTH.

#include "bitmap/packed.h"

// The lower `bits` of every 2 * `bits`: 0x0000FFFF for 16, 0x55555555 for 1.
INLINE uint lower_halves(int bits) { return ~0u / ((1u << bits) + 1); }

// A work-item takes a square of one word by PIXELS_PER_WORD rows. It exchanges the two quarters that lie off the
// diagonal, then does so within every quarter at once, and so on down to pixels.
kernel void transpose_words(global uint* restrict out, global const uint* restrict in, int width, int height) {
    const int across = get_global_id(0), down = get_global_id(1);
    if (across >= row_words(width) || down >= row_words(height)) return;
    uint square[PIXELS_PER_WORD];
    for (int i = 0; i < PIXELS_PER_WORD; ++i) {
        const int y = down * PIXELS_PER_WORD + i;
        square[i] = y < height ? in[word_index(across, y, width)] : 0;
    }
#pragma unroll
    for (int side = PIXELS_PER_WORD / 2; side > 0; side /= 2) {
#pragma unroll
        for (int i = 0; i < PIXELS_PER_WORD; ++i) {
            if (i & side) continue;
            const uint differing = (square[i] >> (side * DEPTH) ^ square[i | side]) & lower_halves(side * DEPTH);
            square[i] ^= differing << (side * DEPTH);
            square[i | side] ^= differing;
        }
    }
    for (int i = 0; i < PIXELS_PER_WORD; ++i) {
        const int x = across * PIXELS_PER_WORD + i;
        if (x < width) out[word_index(down, x, height)] = square[i];
    }
}

INLINE uint reverse_pixels(uint word) {
#pragma unroll
    for (int bits = 16; bits >= DEPTH; bits /= 2) {
        // As an exchange: the usual two shifts compile to an instruction that Oclgrind lacks.
        const uint differing = (word >> bits ^ word) & lower_halves(bits);
        word ^= differing ^ differing << bits;
    }
    return word;
}

kernel void flip_words(global uint* restrict out, global const uint* restrict in, int width, int height,
                       int horizontally, int vertically) {
    const int word = get_global_id(0), y = get_global_id(1), count = row_words(width);
    if (word >= count || y >= height) return;
    global const uint* row = in + word_index(0, vertically ? height - 1 - y : y, width);
    out[word_index(word, y, width)] =
        horizontally ? reverse_pixels(bits_from(row, count, width * DEPTH - 32 * (word + 1))) : row[word];
}
