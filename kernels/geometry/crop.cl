// Cuts a rectangle out of a packed bitmap, at any DEPTH.

#include "bitmap/packed.h"

// `width` and `height` are the output's, and (`left`, `top`) is its corner in the input.
kernel void crop_words(global uint* restrict out, global const uint* restrict in, int width, int height, int left,
                       int top, int in_width) {
    const int word = get_global_id(0), y = get_global_id(1);
    if (word >= row_words(width) || y >= height) return;
    global const uint* row = in + word_index(0, top + y, in_width);
    out[word_index(word, y, width)] =
        bits_from(row, row_words(in_width), left * DEPTH + 32 * word) & pixel_bits(word, width);
}
