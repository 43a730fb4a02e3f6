// Grey planes made from other kinds of picture.

#include "common/pixels.h"

kernel void rgb_luminance(global float* restrict grey, global const float* restrict rgb, int width, int height) {
    const size_t x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const size_t pixel = y * width + x, area = (size_t)width * height;
    grey[pixel] = luminance(rgb[pixel], rgb[area + pixel], rgb[2 * area + pixel]);
}

kernel void bitmap_tones(global float* restrict grey, global const uint* restrict words, int width, int height,
                         int words_per_row, int depth, int foreground_is_dark) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uint full = (1u << depth) - 1, bit = x * depth;
    const uint amount = (words[(size_t)y * words_per_row + bit / 32] >> (bit % 32)) & full;
    grey[pixel_index(x, y, width)] = (foreground_is_dark ? full - amount : amount) * (255 / full);
}
