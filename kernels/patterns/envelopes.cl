// Turns noisy measurements in cells into envelopes that are as smooth as the evidence allows, and subtracts the waves.
//
// A wave may scale with the picture's brightness. At brightness v, in standard units, it is 1 + shading * v times its
// envelope. Evidence is (amplitude times weight, weight, 0).

#include "patterns/carriers.h"

#define NO_WEIGHT 1e-12f

INLINE float shading_at(float shading, float brightness) { return max(1 + shading * brightness, 0.05f); }

// Compares each cell on every `stride`th row with the one below, which has nearly the same envelope but other noise and
// brightness. Writes, for each row and carrier: (sum of the log of the noise at weight 1, number of pairs, and the
// numerator and denominator of the slope of relative amplitude against brightness).
kernel void compare_cells(global float4* out, global const float2* sums, global const float4* cells,
                          global const float2* envelopes, global const float4* responses, int carriers, int2 nodes,
                          int rows, int stride, float shading) {
    const int row = get_global_id(0), carrier = get_global_id(1);
    if (row >= rows || carrier >= carriers) return;
    const int j = row * stride;
    float4 total = 0;
    for (int i = 0; i < nodes.x; ++i) {
        const float4 cell = cells[node_index(i, j, 0, nodes)], next_cell = cells[node_index(i, j + 1, 0, nodes)];
        const float weight = weight_of(cell, responses[carrier]),
                    next_weight = weight_of(next_cell, responses[carrier]);
        if (min(weight, next_weight) < NO_WEIGHT) continue;
        const size_t here = node_index(i, j, carrier, nodes), next = here + nodes.x;
        const float pair_weight = weight * next_weight / (weight + next_weight);
        const float2 noise = sums[next] / next_weight - sums[here] / weight;
        const float2 change =
            noise + envelopes[next] * shading_at(shading, next_cell.z) - envelopes[here] * shading_at(shading, cell.z);
        const float2 expected = 0.5f * (envelopes[here] + envelopes[next]) * (next_cell.z - cell.z);
        total += (float4)(log(pair_weight * dot(noise, noise) + 1e-20f), 1, pair_weight * dot(change, expected),
                          pair_weight * dot(expected, expected));
    }
    out[carrier * rows + row] = total;
}

// `sums` measured what `envelopes` left over under `old_shading`. `steps` is below 1 for a carrier that is its own
// mirror image, and so is measured twice.
kernel void gather_evidence(global float4* evidence, global const float2* sums, global const float4* cells,
                            global const float2* envelopes, global const float4* responses, global const float* steps,
                            int2 nodes, float old_shading, float shading) {
    const int i = get_global_id(0), j = get_global_id(1), carrier = get_global_id(2);
    if (outside(i, j, nodes)) return;
    const size_t here = node_index(i, j, carrier, nodes);
    const float4 cell = cells[node_index(i, j, 0, nodes)];
    const float weight = weight_of(cell, responses[carrier]), gain = shading_at(shading, cell.z);
    const float2 whole = steps[carrier] * sums[here] + weight * shading_at(old_shading, cell.z) * envelopes[here];
    evidence[here] = (float4)(gain * whole, gain * gain * weight, 0);
}

kernel void halve_evidence(global float4* coarse, global const float4* fine, int2 size, int2 fine_size) {
    const int i = get_global_id(0), j = get_global_id(1), carrier = get_global_id(2);
    if (outside(i, j, size)) return;
    const float taps[4] = {0.25f, 0.75f, 0.75f, 0.25f};
    float4 total = 0;
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 4; ++column) {
            const int2 at = (int2)(2 * i + column - 1, 2 * j + row - 1);
            if (outside(at.x, at.y, fine_size)) continue;
            total += taps[row] * taps[column] * fine[node_index(at.x, at.y, carrier, fine_size)];
        }
    }
    coarse[node_index(i, j, carrier, size)] = total;
}

// Enlarges the coarser level's envelopes, and writes how far the evidence departs from them beyond `doubt` times the
// noise.
kernel void predict_envelopes(global float2* envelopes, global float* surprise, global const float2* coarse,
                              global const float4* evidence, global const float* noise, int2 size, int2 coarse_size,
                              float doubt) {
    const int i = get_global_id(0), j = get_global_id(1), carrier = get_global_id(2);
    if (outside(i, j, size)) return;
    const int2 near = (int2)(i, j) / 2;
    const int2 far = clamp(near + 2 * ((int2)(i, j) % 2) - 1, (int2)(0), coarse_size - 1);
    const float2 predicted = 0.5625f * coarse[node_index(near.x, near.y, carrier, coarse_size)] +
                             0.1875f * coarse[node_index(far.x, near.y, carrier, coarse_size)] +
                             0.1875f * coarse[node_index(near.x, far.y, carrier, coarse_size)] +
                             0.0625f * coarse[node_index(far.x, far.y, carrier, coarse_size)];
    const size_t here = node_index(i, j, carrier, size);
    const float4 seen = evidence[here];
    const float2 miss = seen.lo - seen.z * predicted;
    envelopes[here] = predicted;
    surprise[here] = seen.z > NO_WEIGHT ? dot(miss, miss) / seen.z - doubt * noise[carrier] : 0;
}

// Moves each prediction towards its evidence by Wiener's rule, with the variance that the surprise nearby implies.
kernel void correct_envelopes(global float2* envelopes, global const float* surprise, global const float4* evidence,
                              global const float* noise, global const int* finest_levels, int2 size, int level,
                              float noise_scale) {
    const int i = get_global_id(0), j = get_global_id(1), carrier = get_global_id(2);
    if (outside(i, j, size) || level < finest_levels[carrier]) return;
    float excess = 0, weight = 0;
    for (int row = max(j - 1, 0); row <= min(j + 1, size.y - 1); ++row) {
        for (int column = max(i - 1, 0); column <= min(i + 1, size.x - 1); ++column) {
            excess += surprise[node_index(column, row, carrier, size)];
            weight += evidence[node_index(column, row, carrier, size)].z;
        }
    }
    if (excess <= 0) return;
    const size_t here = node_index(i, j, carrier, size);
    const float4 seen = evidence[here];
    const float variance = excess / weight;
    envelopes[here] +=
        (seen.lo - seen.z * envelopes[here]) * (variance / (variance * seen.z + noise_scale * noise[carrier]));
}

// Clears what is far below a carrier's usual amplitude, so that areas without the wave are left exactly as they are.
kernel void clear_faint_envelopes(global float2* envelopes, global const float* faint, int2 nodes) {
    const int i = get_global_id(0), j = get_global_id(1), carrier = get_global_id(2);
    if (outside(i, j, nodes)) return;
    const size_t here = node_index(i, j, carrier, nodes);
    const float2 envelope = envelopes[here];
    envelopes[here] = envelope * clamp(sqrt(dot(envelope, envelope)) / faint[carrier] - 1, 0.0f, 1.0f);
}

// The carrier along a run, times an envelope that goes from ends.lo to ends.hi.
INLINE void modulate(float16* real, float16* imaginary, float4 ends, float16 cosines, float16 sines) {
    const float16 a = ends.x + (ends.z - ends.x) * RUN_FRACTIONS, b = ends.y + (ends.w - ends.y) * RUN_FRACTIONS;
    *real = a * cosines - b * sines;
    *imaginary = a * sines + b * cosines;
}

INLINE float16 at_least(float16 run, float least) { return run > least ? run : (float16)(least); }

// A work-item takes the square between four nodes. All but the envelopes and carriers are a band from row `band_top`
// on. Writes one channel without its waves to `out`, unless that is null, and the same to `field` where it was not
// clipped.
kernel void subtract_waves(global float* out, global float* field, global const float* image, int width, int height,
                           int band_top, int channel, global const float2* envelopes, global const float* across,
                           global const float2* down, int carriers, int2 nodes, float shading, float2 tone,
                           float2 clip) {
    const int i = get_global_id(0), j = get_global_id(1), x = CELL * i;
    if (x >= width || CELL * j >= height) return;
    float16 waves[CELL];
    for (int row = 0; row < CELL; ++row) waves[row] = 0;
    for (int carrier = 0; carrier < carriers; ++carrier) {
        global const float* above =
            (global const float*)(envelopes + node_index(i, band_top / CELL + j, carrier, nodes));
        const float4 top = vload4(0, above), change = (vload4(0, above + 2 * nodes.x) - top) * (1.0f / CELL);
        const float16 cosines = cosines_from(across, carrier, x, nodes), sines = sines_from(across, carrier, x, nodes);
        float16 real, imaginary, real_step, imaginary_step;
        modulate(&real, &imaginary, top, cosines, sines);
        modulate(&real_step, &imaginary_step, change, cosines, sines);
        for (int row = 0; row < CELL; ++row) {
            const float2 phase = phase_of_row(down, carrier, band_top + CELL * j + row, nodes);
            waves[row] = waves[row] + real * phase.x - imaginary * phase.y;
            real += real_step;
            imaginary += imaginary_step;
        }
    }
    for (int y = CELL * j; y < min(CELL * (j + 1), height); ++y) {
        const size_t first = sample_index(x, y, channel, width, height);
        const float16 seen = load_run(image + first, width - x), wave = waves[y - CELL * j];
        const float16 standard = (seen - tone.x) * tone.y;
        const float16 removed = wave * at_least(1 + shading * standard, 0) / at_least(1 + shading * wave, 0.25f);
        if (out) store_run(seen - removed * (1 / tone.y), out + first, width - x);
        const int16 unclipped = (seen > clip.x) & (seen < clip.y);
        vstore16(unclipped ? standard - removed : (float16)(NAN), 0, field + field_index(x, y, nodes));
    }
}

#define SEARCH_STEPS 8

static float from_neighbours(float seen, float bound, global const float* field, int2 pixel, int2 size, int2 nodes,
                             float2 tone, int stride) {
    float total = 0, weight = 0;
    for (int direction = 0; direction < 9; ++direction) {
        const int2 unit = (int2)(direction % 3 - 1, direction / 3 - 1);
        for (int step = 0; step < SEARCH_STEPS && direction != 4; ++step) {
            const int2 offset = unit * (1 + step * stride), at = pixel + offset;
            if (outside(at.x, at.y, size)) break;
            const float value = field[field_index(at.x, at.y, nodes)];
            if (value != value) continue;
            const float nearness = 1.0f / (offset.x * offset.x + offset.y * offset.y);
            total += nearness * value;
            weight += nearness;
            break;
        }
    }
    return weight > 0 ? clamp(total / (weight * tone.y) + tone.x, min(seen, bound), max(seen, bound)) : seen;
}

// Where a wave pushed a pixel into the limit, subtracting it gives only a bound. The nearest unclipped pixels say how
// far beyond the bound the picture lay; with none in reach the area is blank, shows no wave, and stays as it is.
kernel void mend_clipped(global float* out, global const float* field, global const float* image, int width, int height,
                         int channel, int2 nodes, float2 tone, float2 clip, int stride) {
    const int first = CELL * get_global_id(0), y = get_global_id(1);
    if (first >= width || y >= height) return;
    const float sum = sum_of_run(vload16(0, field + field_index(first, y, nodes)));
    if (sum == sum) return;
    for (int x = first; x < min(first + CELL, width); ++x) {
        const size_t here = sample_index(x, y, channel, width, height);
        const float seen = image[here], bound = out[here];
        if (seen > clip.x && seen < clip.y) continue;
        const bool pushed = seen >= clip.y ? bound < seen - 0.5f : bound > seen + 0.5f;
        out[here] = pushed
                        ? from_neighbours(seen, bound, field, (int2)(x, y), (int2)(width, height), nodes, tone, stride)
                        : seen;
    }
}
