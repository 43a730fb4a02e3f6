#include "fft/spectrum.h"

// `factors` holds the stored columns, row after row.
kernel void apply_factors(global float* gain, global const float* factors, int width, int height, int keeps_mean) {
    const int column = get_global_id(0), row = get_global_id(1);
    if (column >= stored_columns(width) || row >= height || (keeps_mean && column == 0 && row == 0)) return;
    gain[gain_index(column, row, width, height)] *= factors[(size_t)row * stored_columns(width) + column];
}
