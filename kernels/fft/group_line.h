// One-dimensional transforms by a whole work-group of THREADS, for GPUs. The line lives in the work-items' registers,
// HELD elements each, and passes through local memory only between two passes of butterflies (Stockham's order).
//
// Built for one WORK_LENGTH, the product of RADIX_0 to RADIX_5, of which the unused are 1. With BLUESTEIN, the same
// program serves every length up to half of that. engine/fft/group_plan.hpp chooses these and makes the table.
//
// A pass of radix R has WORK_LENGTH / R butterflies, dealt out to the work-items in rounds; leg l of butterfly b is
// element b + l * WORK_LENGTH / R. A transform starts and ends with its elements held like that, so a second one can
// follow at once if it takes the radices in reverse.

#define REAL float
#include "fft/butterflies.h"

// The table's parts, in complex numbers.
#define ROOTS_OF(prime) ((prime) * (prime))
#define ROOTS_OF_16 32
#define TWIDDLES 64
#define REVERSED_TWIDDLES (TWIDDLES + WORK_LENGTH)
#define RESPONSE (REVERSED_TWIDDLES + WORK_LENGTH)
#define CHIRP (RESPONSE + WORK_LENGTH)

// The radices by which a line's samples and its bins are held.
#define SAMPLE_RADIX RADIX_0
#define BIN_RADIX (BLUESTEIN ? RADIX_0 : LAST_RADIX)

// One float of padding in 32 spreads strided accesses over the banks, where local memory has room for it.
#define EXCHANGE_FLOATS (WORK_LENGTH + (PADDED ? WORK_LENGTH / 32 : 0))
INLINE int padded(uint index) { return index + (PADDED ? index / 32 : 0); }

// The same for start + offset, where a constant offset can go into the instruction.
INLINE int padded_sum(uint start, uint offset) {
    return offset % 32 == 0 ? padded(start) + padded(offset) : padded(start + offset);
}

INLINE int rounds_of(int radix) { return (WORK_LENGTH / radix + THREADS - 1) / THREADS; }
INLINE uint butterfly_of(int round) { return (uint)get_local_id(0) + round * THREADS; }
INLINE int held_index(int radix, int slot) { return butterfly_of(slot / radix) + slot % radix * (WORK_LENGTH / radix); }

INLINE bool has_butterfly(int radix, int round) {
    return (round + 1) * THREADS <= WORK_LENGTH / radix || butterfly_of(round) < WORK_LENGTH / radix;
}

#define FOR_EACH_HELD(radix, slot)                                        \
    _Pragma("unroll") for (int slot = 0; slot < rounds_of(radix) * radix; \
                           ++slot) if (has_butterfly(radix, slot / radix))

INLINE void dft7(Complex* legs, global const float2* roots) {
    Complex bins[7];
    bins[0] = legs[0];
#pragma unroll
    for (int i = 1; i < 4; ++i) {
        dft2(&legs[i], &legs[7 - i]);
        bins[0] = plus(bins[0], legs[i]);
    }
#pragma unroll
    for (int i = 1; i < 4; ++i) odd_bins(legs, 7, i, roots, &bins[i], &bins[7 - i]);
#pragma unroll
    for (int i = 0; i < 7; ++i) legs[i] = bins[i];
}

// A lesser radix goes first; leg n * `second` + m and bin k + j * `first` meet at a twiddle of m * k. Coprime factors
// need none, in Good's order.
INLINE void two_stage_dft(Complex* legs, int first, int second, global const float2* table) {
    const int radix = first * second;
    const bool coprime = first != second;
    Complex grid[20], line[8];
#pragma unroll
    for (int m = 0; m < second; ++m) {
#pragma unroll
        for (int n = 0; n < first; ++n) line[n] = legs[(n * second + m * (coprime ? first : 1)) % radix];
        small_dft(line, first, table + ROOTS_OF(first));
#pragma unroll
        for (int k = 0; k < first; ++k) {
            Complex z = line[k];
            if (!coprime && m * k == 4) z = times_minus_i(z);
            // Only the factors of 16 are not coprime.
            if (!coprime && m * k % 4 != 0) z = times(z, table + ROOTS_OF_16 + m * k);
            grid[k * second + m] = z;
        }
    }
#pragma unroll
    for (int k = 0; k < first; ++k) {
        if (second == 7) dft7(grid + k * second, table + ROOTS_OF(7));
        small_dft(grid + k * second, second, table + ROOTS_OF(second));
    }
#pragma unroll
    for (int bin = 0; bin < radix; ++bin)
        legs[bin] = grid[bin % first * second + (coprime ? bin % second : bin / first)];
}

INLINE void any_dft(Complex* legs, int radix, global const float2* table) {
    if (radix == 7) dft7(legs, table + ROOTS_OF(7));
    if (radix == 6 || radix == 10 || radix == 14) two_stage_dft(legs, 2, radix / 2, table);
    if (radix == 12 || radix == 15) two_stage_dft(legs, 3, radix / 3, table);
    if (radix == 16 || radix == 20) two_stage_dft(legs, 4, radix / 4, table);
    small_dft(legs, radix, table + ROOTS_OF(radix));
}

// `done` is the product of the earlier radices. The pass's twiddles start at done - 1, leg after leg.
INLINE void run_pass(Complex* held, int radix, int done, global const float2* table, int twiddles) {
#pragma unroll
    for (int round = 0; round < rounds_of(radix); ++round) {
        if (!has_butterfly(radix, round)) continue;
        Complex* legs = held + round * radix;
        global const float2* twiddle = table + twiddles + butterfly_of(round) % done - 1;
#pragma unroll
        for (int leg = 1; leg < radix; ++leg) {
            if (done > 1) legs[leg] = times(legs[leg], twiddle + leg * done);
        }
        any_dft(legs, radix, table);
    }
}

// Real and imaginary parts take turns, which doubles the longest line that fits.
INLINE float* part_of(Complex* z, int imaginary) { return imaginary ? &z->im : &z->re; }

INLINE void hand_on(Complex* held, int radix, int done, int next_radix, local float* exchange) {
#pragma unroll
    for (int imaginary = 0; imaginary < 2; ++imaginary) {
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_HELD(radix, slot) {
            const uint butterfly = butterfly_of(slot / radix);
            const uint start = butterfly / done * (done * radix) + butterfly % done;
            exchange[padded_sum(start, slot % radix * done)] = *part_of(held + slot, imaginary);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_HELD(next_radix, slot) {
            const uint offset = slot % next_radix * (WORK_LENGTH / next_radix);
            *part_of(held + slot, imaginary) = exchange[padded_sum(butterfly_of(slot / next_radix), offset)];
        }
    }
}

// Radices of 1 are skipped.
INLINE void next_pass(Complex* held, int radix, int* done, int* last_radix, global const float2* table, int twiddles,
                      local float* exchange) {
    if (radix == 1) return;
    if (*done > 1) hand_on(held, *last_radix, *done / *last_radix, radix, exchange);
    run_pass(held, radix, *done, table, twiddles);
    *done *= radix;
    *last_radix = radix;
}

// A forward DFT of WORK_LENGTH either way: `reversed` only orders the radices.
INLINE void run_passes(Complex* held, bool reversed, global const float2* table, local float* exchange) {
    const int twiddles = reversed ? REVERSED_TWIDDLES : TWIDDLES;
    int done = 1, last = 1;
    next_pass(held, reversed ? RADIX_5 : RADIX_0, &done, &last, table, twiddles, exchange);
    next_pass(held, reversed ? RADIX_4 : RADIX_1, &done, &last, table, twiddles, exchange);
    next_pass(held, reversed ? RADIX_3 : RADIX_2, &done, &last, table, twiddles, exchange);
    next_pass(held, reversed ? RADIX_2 : RADIX_3, &done, &last, table, twiddles, exchange);
    next_pass(held, reversed ? RADIX_1 : RADIX_4, &done, &last, table, twiddles, exchange);
    next_pass(held, reversed ? RADIX_0 : RADIX_5, &done, &last, table, twiddles, exchange);
}

// Whether an element that is held belongs to the line, and not to Bluestein's padding.
INLINE bool in_line(int radix, int slot, int length) {
    return !BLUESTEIN || (slot % radix * 2 <= radix && held_index(radix, slot) < length);
}

// The forward DFT, from SAMPLE_RADIX to BIN_RADIX or, `from_bins`, the other way. It reads only what is in_line().
INLINE void transform_line(Complex* held, bool from_bins, int length, global const float2* table,
                           local float* exchange) {
#if BLUESTEIN
    FOR_EACH_HELD(RADIX_0, slot) {
        held[slot] = in_line(RADIX_0, slot, length) ? times(held[slot], table + CHIRP + held_index(RADIX_0, slot))
                                                    : complex_of(0.0f, 0.0f);
    }
    run_passes(held, false, table, exchange);
    FOR_EACH_HELD(LAST_RADIX, slot) {
        held[slot] = swapped(times(held[slot], table + RESPONSE + held_index(LAST_RADIX, slot)));
    }
    run_passes(held, true, table, exchange);
    FOR_EACH_HELD(RADIX_0, slot) {
        if (in_line(RADIX_0, slot, length))
            held[slot] = times(swapped(held[slot]), table + CHIRP + held_index(RADIX_0, slot));
    }
#else
    run_passes(held, from_bins, table, exchange);
#endif
}
