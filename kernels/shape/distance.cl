// The exact Euclidean distance to the nearest background pixel, in integers (Meijster, Roerdink and Hesselink 2000):
// first along each column, then as the lower envelope of those distances' parabolas along each row.

#include "bitmap/packed.h"

// The height of a column that has no background.
#define ENDLESS 0xFFFF

INLINE ushort8 one_further(ushort8 distances) { return add_sat(distances, (ushort8)1); }

// A work-item for each strip of `strip_bytes` * 8 columns. Rows of `heights` are padded to whole words.
kernel void column_distances(global ushort8* restrict heights, global const uint* restrict bitmap, int words,
                             int height, int strip_bytes, int edge_is_background) {
    const int pitch = 4 * words, first = get_global_id(0) * strip_bytes, last = min(first + strip_bytes, pitch);
    const ushort8 bits = (ushort8)(1, 2, 4, 8, 16, 32, 64, 128), beyond = (ushort8)(edge_is_background ? 0 : ENDLESS);
    if (first >= pitch) return;
    for (int y = 0; y < height; ++y) {
        for (int byte = first; byte < last; ++byte) {
            const ushort pixels = bitmap[y * words + byte / 4] >> (byte % 4 * 8);
            const ushort8 above = y > 0 ? heights[(y - 1) * pitch + byte] : beyond;
            heights[y * pitch + byte] = one_further(above) & as_ushort8((bits & pixels) == bits);
        }
    }
    for (int y = height - 1; y >= 0; --y) {
        for (int byte = first; byte < last; ++byte) {
            const ushort8 below = y + 1 < height ? heights[(y + 1) * pitch + byte] : beyond;
            heights[y * pitch + byte] = min(heights[y * pitch + byte], one_further(below));
        }
    }
}

INLINE long square(long value) { return value * value; }

INLINE long parabola(global const ushort* heights, int column, int x) {
    return square(x - column) + (heights[column] == ENDLESS ? 1L << 40 : square(heights[column]));
}

// One stretch of foreground, from `begin` up to `end`. The envelope is a stack of (column, first x at which it is
// lowest). An entry never lies right of its first x, so the stack can live in the row that is filled from the right.
INLINE void fill_stretch(global uint* row, global const ushort* heights, int begin, int end, bool background_before,
                         bool background_after) {
    int top = begin - 1;
    for (int column = begin; column < end; ++column) {
        long from = begin;
        for (; top >= begin; --top) {
            const int rival = row[top] & 0xFFFF, rival_from = row[top] >> 16;
            const long excess = parabola(heights, column, rival_from) - parabola(heights, rival, rival_from);
            if (excess < 0) continue;
            from = rival_from + 1 + excess / (2 * (column - rival));
            break;
        }
        if (from < end) row[++top] = (uint)from << 16 | column;
    }
    for (int x = end - 1; top >= begin; --top) {
        const int column = row[top] & 0xFFFF, from = row[top] >> 16;
        for (; x >= from; --x) {
            long nearest = min(parabola(heights, column, x), (long)UINT_MAX);
            if (background_before) nearest = min(nearest, square(x - begin + 1));
            if (background_after) nearest = min(nearest, square(end - x));
            row[x] = nearest;
        }
    }
}

// A work-item for each row.
kernel void row_distances(global uint* restrict squares, global const ushort* restrict all_heights, int width,
                          int height, int edge_is_background) {
    const int y = get_global_id(0);
    if (y >= height) return;
    global uint* row = squares + (size_t)y * width;
    global const ushort* heights = all_heights + (size_t)y * row_words(width) * 32;
    for (int x = 0; x < width;) {
        for (; x < width && heights[x] == 0; ++x) row[x] = 0;
        const int begin = x;
        while (x < width && heights[x] != 0) ++x;
        fill_stretch(row, heights, begin, x, begin > 0 || edge_is_background, x < width || edge_is_background);
    }
}

kernel void distances_from_squares(global float* restrict distances, global const uint* restrict squares, int width,
                                   int height) {
    const size_t x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) distances[y * width + x] = sqrt((float)squares[y * width + x]);
}
