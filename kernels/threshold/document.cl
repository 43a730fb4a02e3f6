// The stages of threshold:method=document. Tones run from 0 for black ink to 255 for clean paper.

#include "bitmap/packed.h"
#include "common/pixels.h"
#include "threshold/background.h"

// The `fine` background follows stains closely, and so also follows large letters. Where it is darker than `solid`
// times the `coarse` one it is taken for those, and the coarse one is used. Paper is never taken to be darker than
// `darkest_paper`, or the noise of a black margin would become ink. `tones` and `grey` are the area of
// the picture that starts at `corner`.
kernel void divide_by_paper(global float* restrict tones, global const float* restrict grey, int width, int height,
                            int2 corner, float ink, float direction, global const float* restrict fine, int4 fine_shape,
                            global const float* restrict coarse, int4 coarse_shape, float solid, float darkest_paper) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float near = direction * (background_at(fine, fine_shape, corner.x + x, corner.y + y) - ink);
    const float far =
        solid > 0.0f ? direction * (background_at(coarse, coarse_shape, corner.x + x, corner.y + y) - ink) : near;
    const float paper = near < solid * far ? far : near;
    const float own = direction * (grey[pixel_index(x, y, width)] - ink);
    const float tone = 255.0f + 255.0f * (own - paper) / (paper > darkest_paper ? paper : darkest_paper);
    // NaN becomes paper.
    tones[pixel_index(x, y, width)] = tone < 0.0f ? 0.0f : tone < 510.0f ? tone : 255.0f;
}

// For each row, how many of its pixels differ from the one to the left, plus how many from the one above.
kernel void count_outline(global int* restrict lengths, global const uint* restrict words, int width, int height) {
    const int y = get_global_id(0), count = row_words(width);
    if (y >= height || get_global_id(1) > 0) return;
    global const uint* row = words + word_index(0, y, width);
    int length = 0;
    for (int word = 0; word < count; ++word) {
        length +=
            popcount((row[word] ^ row[word] << 1) >> 1) + ((row[word] ^ (word > 0 ? row[word - 1] >> 31 : 0)) & 1);
        length += popcount(row[word] ^ (y > 0 ? row[word - count] : 0));
    }
    lengths[y] = length;
}

#define SMOOTHING_REACH 3

// A Gaussian along a row or column, sampled every `along` pixels, with `weights` from its centre outwards.
kernel void smooth_along(global float* restrict out, global const float* restrict in, int width, int height, int2 along,
                         float4 weights) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float weight[SMOOTHING_REACH + 1] = {weights.x, weights.y, weights.z, weights.w};
    float sum = 0.0f;
#pragma unroll
    for (int i = -SMOOTHING_REACH; i <= SMOOTHING_REACH; ++i) {
        const int from_x = clamp(x + i * along.x, 0, width - 1), from_y = clamp(y + i * along.y, 0, height - 1);
        sum += weight[i < 0 ? -i : i] * in[pixel_index(from_x, from_y, width)];
    }
    out[pixel_index(x, y, width)] = sum;
}

INLINE float2 gradient_at(global const float* tones, int x, int y, int width, int height) {
    const int column = clamp(x, 0, width - 1), row = clamp(y, 0, height - 1);
    return 0.5f * (float2)(tones[pixel_index(min(column + 1, width - 1), row, width)] -
                               tones[pixel_index(max(column - 1, 0), row, width)],
                           tones[pixel_index(column, min(row + 1, height - 1), width)] -
                               tones[pixel_index(column, max(row - 1, 0), width)]);
}

INLINE float squared_length(float2 vector) { return vector.x * vector.x + vector.y * vector.y; }

// The gradient's length where it is greater than on either side, and NaN elsewhere.
kernel void steepest_slopes(global float* restrict slopes, global const float* restrict tones, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float2 gradient = gradient_at(tones, x, y, width, height);
    const int across = gradient.x * gradient.x > gradient.y * gradient.y, down = !across;
    const float own = squared_length(gradient);
    const bool steepest = own >= squared_length(gradient_at(tones, x - across, y - down, width, height)) &&
                          own >= squared_length(gradient_at(tones, x + across, y + down, width, height));
    slopes[pixel_index(x, y, width)] = steepest ? sqrt(own) : NAN;
}

// Replaces each slope above `least` by the tone there, and the others by NaN.
kernel void keep_edge_tones(global float* restrict slopes, global const float* restrict tones, int width, int height,
                            float least) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const size_t index = pixel_index(x, y, width);
    slopes[index] = slopes[index] > least ? tones[index] : NAN;
}
