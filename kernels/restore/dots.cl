// Predicts a halftone's dots from the picture that they print. Each ink has two unit carriers a and b. Its dots are
// (a + b) and a b, each times a quadratic in the picture's colour, since dots swell and merge with the tone. The
// products are the model's terms: ink after ink, shape after shape, TONES terms each.
//
// `picture` is a first estimate without dots, in a canvas at least as large as the image. `tone` is its (mean, 1 /
// spread). `picture` and `image` are a band from row `top` on.

#include "patterns/carriers.h"

#define SHAPES 2
#define MOST_TONES 10

INLINE int tone_count(int channels) { return channels == 3 ? MOST_TONES : 3; }

INLINE void tone_terms(float16* terms, global const float* picture, int x, int y, int2 canvas, int channels,
                       float2 tone) {
    float16 v[3];
    for (int c = 0; c < channels; ++c) {
        v[c] = (load_run(picture + sample_index(x, y, c, canvas.x, canvas.y), canvas.x - x) - tone.x) * tone.y;
    }
    const float16 grey = channels == 3 ? (v[0] + v[1] + v[2]) * (1.0f / 3) : v[0];
    terms[0] = 1;
    terms[1] = grey;
    terms[2] = grey * grey;
    if (channels != 3) return;
    const float16 warm = v[0] - v[2], green = v[1] - 0.5f * (v[0] + v[2]);
    terms[3] = warm;
    terms[4] = green;
    terms[5] = warm * grey;
    terms[6] = green * grey;
    terms[7] = warm * warm;
    terms[8] = green * green;
    terms[9] = warm * green;
}

// Fills one column of runs in a table with a row for each term and then one for each channel's dots as seen. Runs are
// the numbers of whole runs inside the image, as (node column, y).
kernel void sample_dot_terms(global float16* table, global const int2* runs, int count, global const float* picture,
                             int2 canvas, global const float* image, int width, int height, int top, int channels,
                             float2 tone, global const float2* envelopes, global const float* across,
                             global const float2* down, int inks, int2 nodes) {
    const int index = get_global_id(0);
    if (index >= count) return;
    const int i = runs[index].x, y = runs[index].y - top, x = CELL * i, tones = tone_count(channels);
    if (y < 0 || y >= height) return;
    float16 terms[MOST_TONES];
    tone_terms(terms, picture, x, y, canvas, channels, tone);
    global float16* cell = table + index;
    for (int ink = 0; ink < inks; ++ink) {
        const float16 a = wave_run(envelopes, across, down, 2 * ink, i, top + y, nodes);
        const float16 b = wave_run(envelopes, across, down, 2 * ink + 1, i, top + y, nodes);
        for (int term = 0; term < SHAPES * tones; ++term, cell += count) {
            *cell = (term < tones ? a + b : a * b) * terms[term % tones];
        }
    }
    for (int c = 0; c < channels; ++c, cell += count) {
        *cell = finite_or(vload16(0, image + sample_index(x, y, c, width, height)) -
                              vload16(0, picture + sample_index(x, y, c, canvas.x, canvas.y)),
                          0);
    }
}

// The dot product of every row of the table with every row up to itself.
kernel void multiply_rows(global float* products, global const float16* table, int rows, int count) {
    const int first = get_global_id(0), second = get_global_id(1);
    if (second >= rows || first > second) return;
    float16 total = 0;
    for (int index = 0; index < count; ++index) total += table[first * count + index] * table[second * count + index];
    products[first * rows + second] = products[second * rows + first] = sum_of_run(total);
}

// Replaces the picture by the image less its predicted dots. `weights` has each term's share in each channel.
kernel void subtract_dots(global float* picture, int2 canvas, global const float* image, int width, int height, int top,
                          int channels, float2 tone, global const float2* envelopes, global const float* across,
                          global const float2* down, int inks, int2 nodes, global const float* weights,
                          global const float* presence) {
    const int i = get_global_id(0), y = get_global_id(1), x = CELL * i;
    if (x >= width || y >= height) return;
    const int tones = tone_count(channels);
    float16 terms[MOST_TONES];
    tone_terms(terms, picture, x, y, canvas, channels, tone);
    float16 dots[3] = {(float16)(0), (float16)(0), (float16)(0)};
    for (int ink = 0; ink < inks; ++ink) {
        const float16 a = wave_run(envelopes, across, down, 2 * ink, i, top + y, nodes);
        const float16 b = wave_run(envelopes, across, down, 2 * ink + 1, i, top + y, nodes);
        for (int c = 0; c < channels; ++c) {
            global const float* shares = weights + (c * inks + ink) * SHAPES * tones;
            float16 of_sum = 0, of_product = 0;
            for (int term = 0; term < tones; ++term) {
                of_sum += shares[term] * terms[term];
                of_product += shares[tones + term] * terms[term];
            }
            dots[c] += (a + b) * of_sum + a * b * of_product;
        }
    }
    const float16 present = presence_run(presence, i, top + y, nodes);
    for (int c = 0; c < channels; ++c) {
        global float* run = picture + sample_index(x, y, c, canvas.x, canvas.y);
        const float16 seen = load_run(image + sample_index(x, y, c, width, height), width - x);
        store_run(finite_or(seen - present * dots[c], load_run(run, width - x)), run, width - x);
    }
}
