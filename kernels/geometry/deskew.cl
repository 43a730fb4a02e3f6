// Turns a page about its centre.

#include "bitmap/packed.h"
#include "common/pixels.h"

// Where the pixel comes from. `turn` is a matrix by rows, about the centre.
INLINE float2 source_of(int x, int y, int width, int height, float4 turn) {
    const float2 centre = 0.5f * (float2)(width - 1, height - 1), offset = (float2)(x, y) - centre;
    return centre + turn.xz * offset.x + turn.yw * offset.y;
}

// For places within the range of int, which floor() cannot assume.
INLINE float2 rounded_down(float2 place) {
    const int x = (int)place.x, y = (int)place.y;
    return (float2)(x - (place.x < x), y - (place.y < y));
}

INLINE float4 catmull_rom_weights(float t) {
    return 0.5f * (float4)(t * (t * (2 - t) - 1), t * t * (3 * t - 5) + 2, t * (t * (4 - 3 * t) + 1), t * t * (t - 1));
}

// The edge's pixels fill the corners that the turn uncovers.
kernel void turn_planes(global float* restrict out, global const float* restrict in, int width, int height,
                        float4 turn) {
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x >= width || y >= height) return;
    const float2 source = source_of(x, y, width, height, turn), corner = rounded_down(source);
    const float4 across = catmull_rom_weights(source.x - corner.x);
    const int4 columns = clamp((int)corner.x + (int4)(-1, 0, 1, 2), (int4)0, (int4)(width - 1));
    float rows[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        global const float* row =
            in + sample_index(0, clamp((int)corner.y + i - 1, 0, height - 1), plane, width, height);
        rows[i] = across.x * row[columns.x] + across.y * row[columns.y] + across.z * row[columns.z] +
                  across.w * row[columns.w];
    }
    const float4 down = catmull_rom_weights(source.y - corner.y);
    out[sample_index(x, y, plane, width, height)] =
        down.x * rows[0] + down.y * rows[1] + down.z * rows[2] + down.w * rows[3];
}

INLINE float value_or_background(global const uint* words, int x, int y, int width, int height) {
    return x >= 0 && x < width && y >= 0 && y < height ? packed_pixel(words, x, y, width) : 0;
}

// Whether all is background in a box round the line between two places, as it is for most of a page.
INLINE bool is_blank_along(global const uint* words, float2 from, float2 to, int width, int height) {
    const int first_word = max((int)min(from.x, to.x) - 1, 0) / PIXELS_PER_WORD;
    const int last_word = min((int)max(from.x, to.x) + 2, width - 1) / PIXELS_PER_WORD;
    uint seen = 0;
    for (int y = max((int)min(from.y, to.y) - 1, 0); y <= min((int)max(from.y, to.y) + 2, height - 1); ++y) {
        for (int word = first_word; word <= last_word; ++word) seen |= words[word_index(word, y, width)];
    }
    return seen == 0;
}

// Bilinear, at any DEPTH. Background fills the corners.
kernel void turn_words(global uint* restrict out, global const uint* restrict in, int width, int height, float4 turn) {
    const int word = get_global_id(0), y = get_global_id(1), left = word * PIXELS_PER_WORD;
    if (left >= width || y >= height) return;
    uint packed = 0;
    const int count = is_blank_along(in, source_of(left, y, width, height, turn),
                                     source_of(left + PIXELS_PER_WORD - 1, y, width, height, turn), width, height)
                          ? 0
                          : PIXELS_PER_WORD;
    for (int i = 0; i < count && left + i < width; ++i) {
        const float2 source = source_of(left + i, y, width, height, turn), corner = rounded_down(source),
                     part = source - corner;
        const int column = (int)corner.x, row = (int)corner.y;
        const float upper = (1 - part.x) * value_or_background(in, column, row, width, height) +
                            part.x * value_or_background(in, column + 1, row, width, height);
        const float lower = (1 - part.x) * value_or_background(in, column, row + 1, width, height) +
                            part.x * value_or_background(in, column + 1, row + 1, width, height);
        packed |= (uint)(int)(upper + part.y * (lower - upper) + 0.5f) << (i * DEPTH);
    }
    out[word_index(word, y, width)] = packed;
}
