// One-dimensional transforms of LANES lines at once, in place, at a length given at run time.
//
// Forward decimates in frequency and leaves bin k at line.places[k]. Inverse decimates in time and starts from that
// same order, so a filter never sorts. engine/fft/line_plan.hpp makes the tables.

#include "common/lanes.h"
#include "common/shared_structs.h"

#define REAL lanes
#include "fft/butterflies.h"

typedef struct {
    FftLine shape;
    global const FftPass* passes;
    global const float2* factors;
    global const int* places;
} Line;

#define LINE_PARAMETERS \
    FftLine shape, global const FftPass *passes, global const float2 *factors, global const int *places

INLINE Line line_of(LINE_PARAMETERS) {
    Line line;
    line.shape = shape;
    line.passes = passes;
    line.factors = factors;
    line.places = places;
    return line;
}

// Visits the bins so that their places come in runs. In plain order, they would all fall in the same few cache sets.
#define FOR_EACH_BIN(line, bin, place)                                                                    \
    for (int first_bin = 0, stride = line.shape.length / line.shape.run; first_bin < stride; ++first_bin) \
        for (int bin = first_bin, place = line.places[bin]; bin < line.shape.length; bin += stride, ++place)

// A pass's factors are its `radix` roots of unity, then radix - 1 twiddles for each butterfly of a block.
INLINE void small_pass(global Complex* data, int count, int radix, int span, global const float2* roots, bool inverse,
                       bool twiddled) {
    for (global Complex* block = data; block < data + count; block += radix * span) {
        global const float2* twiddles = roots + radix - 1;
        for (int i = 0; i < span; ++i, twiddles += radix - 1) {
            Complex legs[8];
#pragma unroll
            for (int leg = 0; leg < radix; ++leg) {
                legs[leg] = inverse ? swapped(block[i + leg * span]) : block[i + leg * span];
                if (inverse && leg > 0 && twiddled) legs[leg] = times(legs[leg], twiddles + leg);
            }
            small_dft(legs, radix, roots);
#pragma unroll
            for (int leg = 0; leg < radix; ++leg) {
                if (!inverse && leg > 0 && twiddled) legs[leg] = times(legs[leg], twiddles + leg);
                block[i + leg * span] = inverse ? swapped(legs[leg]) : legs[leg];
            }
        }
    }
}

// For the primes from 7 to FFT_LARGEST_RADIX.
INLINE void prime_pass(global Complex* data, int count, int radix, int span, global const float2* roots, bool inverse) {
    for (global Complex* block = data; block < data + count; block += radix * span) {
        global const float2* twiddles = roots + radix - 1;
        for (int i = 0; i < span; ++i, twiddles += radix - 1) {
            Complex legs[FFT_LARGEST_RADIX];
            Complex total = legs[0] = inverse ? swapped(block[i]) : block[i];
            for (int low = 1, high = radix - 1; low < high; ++low, --high) {
                const Complex a = block[i + low * span], b = block[i + high * span];
                legs[low] = inverse ? times(swapped(a), twiddles + low) : a;
                legs[high] = inverse ? times(swapped(b), twiddles + high) : b;
                dft2(&legs[low], &legs[high]);
                total = plus(total, legs[low]);
            }
            block[i] = inverse ? swapped(total) : total;
            for (int low = 1, high = radix - 1; low < high; ++low, --high) {
                Complex a, b;
                odd_bins(legs, radix, low, roots, &a, &b);
                block[i + low * span] = inverse ? swapped(a) : times(a, twiddles + low);
                block[i + high * span] = inverse ? swapped(b) : times(b, twiddles + high);
            }
        }
    }
}

INLINE void any_pass(global Complex* data, int count, int radix, int span, global const float2* roots, bool inverse) {
    // The last pass has no twiddles, and is nearly always one of these two.
    if (span == 1 && radix == 8) return small_pass(data, count, 8, 1, roots, inverse, false);
    if (span == 1 && radix == 4) return small_pass(data, count, 4, 1, roots, inverse, false);
    switch (radix) {
        case 2: small_pass(data, count, 2, span, roots, inverse, true); break;
        case 3: small_pass(data, count, 3, span, roots, inverse, true); break;
        case 4: small_pass(data, count, 4, span, roots, inverse, true); break;
        case 5: small_pass(data, count, 5, span, roots, inverse, true); break;
        case 8: small_pass(data, count, 8, span, roots, inverse, true); break;
        default: prime_pass(data, count, radix, span, roots, inverse);
    }
}

// Both directions go block by block, and run a longer pass only when the walk enters or leaves one of its blocks: depth
// first, so that most passes find their data in the nearest cache. They are compiled once a kernel, not once a call.
NOT_INLINE void decimate_in_frequency(global Complex* data, const Line* line) {
    const int block = line->shape.block;
    for (int start = 0; start < line->shape.work_length; start += block) {
        for (int i = 0; i < line->shape.pass_count; ++i) {
            const FftPass pass = line->passes[i];
            const int count = max(pass.radix * pass.span, block);
            if (start % count == 0) any_pass(data + start, count, pass.radix, pass.span, line->factors + pass.roots, 0);
        }
    }
}

NOT_INLINE void decimate_in_time(global Complex* data, const Line* line) {
    const int block = line->shape.block;
    for (int end = block; end <= line->shape.work_length; end += block) {
        for (int i = line->shape.pass_count - 1; i >= 0; --i) {
            const FftPass pass = line->passes[i];
            const int count = max(pass.radix * pass.span, block);
            if (end % count != 0) break;
            any_pass(data + end - count, count, pass.radix, pass.span, line->factors + pass.roots, 1);
        }
    }
}

INLINE bool uses_bluestein(const Line* line) { return line->shape.work_length > line->shape.length; }

// Bluestein's transform: a convolution with a chirp, at a longer length that has only small factors.
INLINE void bluestein(global Complex* data, const Line* line, bool inverse) {
    const int length = line->shape.length, work_length = line->shape.work_length;
    global const float2* chirp = line->factors + line->shape.chirp;
    global const float2* response = chirp + length;
    for (int i = 0; i < length; ++i) data[i] = times(inverse ? swapped(data[i]) : data[i], chirp + i);
    for (int i = length; i < work_length; ++i) data[i] = complex_of(0.0f, 0.0f);
    decimate_in_frequency(data, line);
    for (int i = 0; i < work_length; ++i) data[i] = times(data[i], response + i);
    decimate_in_time(data, line);
    for (int i = 0; i < length; ++i) {
        const Complex bin = times(data[i], chirp + i);
        data[i] = inverse ? swapped(bin) : bin;
    }
}

// `data` has room for work_length elements.
INLINE void forward_line(global Complex* data, const Line* line) {
    if (uses_bluestein(line)) {
        bluestein(data, line, false);
    } else {
        decimate_in_frequency(data, line);
    }
}

// Not scaled.
INLINE void inverse_line(global Complex* data, const Line* line) {
    if (uses_bluestein(line)) {
        bluestein(data, line, true);
    } else {
        decimate_in_time(data, line);
    }
}
