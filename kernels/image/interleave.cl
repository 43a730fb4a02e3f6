// Between a file's interleaved samples and planar floats. Built for one SAMPLE type, which is INTEGER or not, and for
// a number of CHANNELS followed by ALPHA or not.

#include "common/samples.h"

#define SAMPLES_PER_PIXEL (CHANNELS + ALPHA)

kernel void unpack_samples(global float* restrict planes, global float* restrict alpha,
                           global const SAMPLE* restrict samples, int width, int height) {
    const size_t x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const size_t pixel = y * width + x, area = (size_t)width * height;
#pragma unroll
    for (int channel = 0; channel < CHANNELS; ++channel) {
        planes[channel * area + pixel] = samples[pixel * SAMPLES_PER_PIXEL + channel];
    }
    if (ALPHA) alpha[pixel] = samples[pixel * SAMPLES_PER_PIXEL + CHANNELS];
}

kernel void pack_samples(global SAMPLE* restrict samples, global const float* restrict planes,
                         global const float* restrict alpha, int width, int height, float white) {
    const size_t x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const size_t pixel = y * width + x, area = (size_t)width * height;
#pragma unroll
    for (int channel = 0; channel < CHANNELS; ++channel) {
        samples[pixel * SAMPLES_PER_PIXEL + channel] = to_sample(planes[channel * area + pixel], white);
    }
    if (ALPHA) samples[pixel * SAMPLES_PER_PIXEL + CHANNELS] = to_sample(alpha[pixel], white);
}
