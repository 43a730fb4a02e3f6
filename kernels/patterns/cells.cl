// Measures each carrier in the cell round each node.

#include "patterns/carriers.h"

// The mean of `channels` planes from `first_channel` on, without what is at or beyond the limits in `clip`.
kernel void load_field(global float* field, global const float* image, int width, int height, int first_channel,
                       int channels, float2 tone, float2 clip, int2 nodes) {
    const int i = get_global_id(0), row = get_global_id(1);
    if (i > nodes.x || row >= CELL * (nodes.y + 1)) return;
    const int x = CELL * (i - 1), y = row - CELL;
    float16 mean = NAN;
    if (!outside(x, y, (int2)(width, height))) {
        mean = 0;
        for (int c = 0; c < channels; ++c) {
            mean += load_run(image + sample_index(x, y, first_channel + c, width, height), width - x) / channels;
        }
    }
    vstore16(mean > clip.x && mean < clip.y ? (mean - tone.x) * tone.y : (float16)(NAN), 0,
             field + field_index(x, y, nodes));
}

INLINE float16 slope_run(global const float* first, int step) { return vload16(0, first + step) - vload16(0, first); }

INLINE float16 energy_of_three(global const float* middle, int step) {
    const float16 left = finite_or(slope_run(middle - 1, step), 0), centre = finite_or(slope_run(middle, step), 0),
                  right = finite_or(slope_run(middle + 1, step), 0);
    return left * left + centre * centre + right * right;
}

// Weighted least squares on the differences between neighbours, in which a photograph is nearly white noise. Each
// difference counts inversely to the energy round it plus `calm`, so that edges and busy areas hardly count.
//
// `tilt_share` of each cell's mean slope is left out.
// `cells` gets (weight across, weight down, weighted brightness, weighted squared slope). `sums` gets the amplitude
// times the carrier's own weight. `responses` holds what a difference across, and one down, multiplies each carrier by.
// `field` is that of a band from row `top` on, in which the rows of nodes from node_rows.x up to node_rows.y are
// measured.
kernel void measure_cells(global float2* sums, global float4* cells, global const float* field, int top, int2 node_rows,
                          global const float* across, global const float2* down, global const float4* responses,
                          int carriers, int2 nodes, float calm, float tilt_share) {
    const int i = get_global_id(0), j = node_rows.x + get_global_id(1);
    if (i >= nodes.x || j >= node_rows.y) return;
    const int x = CELL * i - CELL / 2, y = CELL * j - CELL / 2, pitch = CELL * (nodes.x + 1);
    global const float* corner = field + field_index(x, y - top, nodes);

    float16 energy_x[CELL + 2], energy_y[CELL + 2];
    for (int row = 0; row < CELL + 2; ++row) {
        energy_x[row] = energy_of_three(corner + (row - 1) * pitch, 1);
        energy_y[row] = energy_of_three(corner + (row - 1) * pitch, pitch);
    }

    float16 flux_x[CELL], flux_y[CELL], weights_x[CELL], weights_y[CELL];
    float16 total_x = 0, total_y = 0, tilt_x = 0, tilt_y = 0, brightness = 0, energy = 0;
    for (int row = 0; row < CELL; ++row) {
        const float16 near_x = (energy_x[row] + energy_x[row + 1] + energy_x[row + 2]) * (1 / (9 * calm));
        const float16 near_y = (energy_y[row] + energy_y[row + 1] + energy_y[row + 2]) * (1 / (9 * calm));
        const float16 slope_x = slope_run(corner + row * pitch, 1), slope_y = slope_run(corner + row * pitch, pitch);
        const float16 weight_x = slope_x == slope_x ? 1 / (1 + near_x + 0.3f * near_y) : (float16)(0);
        const float16 weight_y = slope_y == slope_y ? 1 / (1 + near_y + 0.3f * near_x) : (float16)(0);
        flux_x[row] = weight_x * finite_or(slope_x, 0);
        flux_y[row] = weight_y * finite_or(slope_y, 0);
        energy += flux_x[row] * finite_or(slope_x, 0) + flux_y[row] * finite_or(slope_y, 0);
        weights_x[row] = weight_x;
        weights_y[row] = weight_y;
        tilt_x += flux_x[row];
        tilt_y += flux_y[row];
        total_x += weight_x;
        total_y += weight_y;
        brightness += (weight_x + weight_y) * finite_or(vload16(0, corner + row * pitch), 0);
    }
    const float2 weights = (float2)(sum_of_run(total_x), sum_of_run(total_y));
    cells[node_index(i, j, 0, nodes)] =
        (float4)(weights, sum_of_run(brightness) / max(weights.x + weights.y, FLT_MIN), sum_of_run(energy));

    // A ramp would pass for a wave in a cell that holds no whole number of periods.
    const float2 tilt = (float2)(sum_of_run(tilt_x), sum_of_run(tilt_y)) * tilt_share / max(weights, 1e-20f);
    for (int row = 0; row < CELL; ++row) {
        flux_x[row] -= tilt.x * weights_x[row];
        flux_y[row] -= tilt.y * weights_y[row];
    }

    for (int carrier = 0; carrier < carriers; ++carrier) {
        float16 x_cosine = 0, x_sine = 0, y_cosine = 0, y_sine = 0;
        for (int row = 0; row < CELL; ++row) {
            const float2 phase = phase_of_row(down, carrier, y + row, nodes);
            x_cosine += flux_x[row] * phase.x;
            x_sine += flux_x[row] * phase.y;
            y_cosine += flux_y[row] * phase.x;
            y_sine += flux_y[row] * phase.y;
        }
        const float4 r = responses[carrier];
        const float16 real = x_cosine * r.x - x_sine * r.y + y_cosine * r.z - y_sine * r.w;
        const float16 imaginary = -(x_cosine * r.y + x_sine * r.x + y_cosine * r.w + y_sine * r.z);
        const float16 cosines = cosines_from(across, carrier, x, nodes), sines = sines_from(across, carrier, x, nodes);
        sums[node_index(i, j, carrier, nodes)] = 2 * (float2)(sum_of_run(real * cosines + imaginary * sines),
                                                              sum_of_run(imaginary * cosines - real * sines));
    }
}

// Adds up squares of `factor` by `factor` cells, for carriers too coarse to show in one.
kernel void pool_cells(global float2* pools, global const float2* sums, int2 size, int2 nodes, int factor) {
    const int i = get_global_id(0), j = get_global_id(1), carrier = get_global_id(2);
    if (outside(i, j, size)) return;
    float2 total = 0;
    for (int row = factor * j; row < min(factor * (j + 1), nodes.y); ++row) {
        for (int column = factor * i; column < min(factor * (i + 1), nodes.x); ++column) {
            total += sums[node_index(column, row, carrier, nodes)];
        }
    }
    pools[node_index(i, j, carrier, size)] = total;
}

// How steadily the carriers' phases step from pool to pool nearby: 1 in a screen, even one that bends, and about 0.4
// in text or noise. Writes (that, the power of the carriers' slopes in the pool, the power of all its slopes, the
// carriers' power with the stronger of each pair taken for no more than the weaker).
kernel void measure_coherence(global float4* coherence, global const float2* pools, global const float4* cells,
                              global const float4* responses, int carriers, int2 size, int2 nodes, int factor) {
    const int i = get_global_id(0), j = get_global_id(1);
    if (outside(i, j, size)) return;
    float4 cell = 0;
    for (int row = factor * j; row < min(factor * (j + 1), nodes.y); ++row) {
        for (int column = factor * i; column < min(factor * (i + 1), nodes.x); ++column) {
            cell += cells[node_index(column, row, 0, nodes)];
        }
    }
    float steady = 0, total = 0, own = 0, paired = 0, previous = 0;
    for (int carrier = 0; carrier < carriers; ++carrier) {
        float2 step_x = 0, step_y = 0;
        for (int side = -1; side <= 1; ++side) {
            for (int start = -1; start <= 0; ++start) {
                if (!outside(i + start, j + side, size - (int2)(1, 0))) {
                    global const float2* pair = pools + node_index(i + start, j + side, carrier, size);
                    const float2 step = times_conjugate(pair[1], pair[0]);
                    step_x += step;
                    total += sqrt(dot(step, step));
                }
                if (!outside(i + side, j + start, size - (int2)(0, 1))) {
                    global const float2* pair = pools + node_index(i + side, j + start, carrier, size);
                    const float2 step = times_conjugate(pair[size.x], pair[0]);
                    step_y += step;
                    total += sqrt(dot(step, step));
                }
            }
        }
        const float2 pool = pools[node_index(i, j, carrier, size)];
        const float power = 0.5f * dot(pool, pool) / max(weight_of(cell, responses[carrier]), 1e-12f);
        own += power;
        if (carrier % 2 == 1) paired += 2 * min(power, previous);
        previous = power;
        steady += sqrt(dot(step_x, step_x)) + sqrt(dot(step_y, step_y));
    }
    const float pixels = max(0.5f * (cell.x + cell.y), 1.0f);
    coherence[node_index(i, j, 0, size)] =
        (float4)(total > 0 ? steady / total : 0, (float3)(own, cell.w, paired) / pixels);
}

// Envelopes of magnitude 1 that follow each carrier's phase, averaged over `reach` pools each way.
kernel void follow_phases(global float2* envelopes, global const float2* pools, int2 size, int2 nodes, int factor,
                          int reach) {
    const int i = get_global_id(0), j = get_global_id(1), carrier = get_global_id(2);
    if (outside(i, j, nodes)) return;
    const float2 centre = ((float2)(i, j) + 0.5f) / factor - 0.5f;
    const int2 first = max(convert_int2(floor(centre)) - reach + 1, (int2)(0));
    const int2 last = min(convert_int2(floor(centre)) + reach, size - 1);
    float2 total = 0;
    for (int row = first.y; row <= last.y; ++row) {
        for (int column = first.x; column <= last.x; ++column) {
            const float weight = (reach - fabs(column - centre.x)) * (reach - fabs(row - centre.y));
            total += weight * pools[node_index(column, row, carrier, size)];
        }
    }
    envelopes[node_index(i, j, carrier, nodes)] = total / max(sqrt(dot(total, total)), FLT_MIN);
}
