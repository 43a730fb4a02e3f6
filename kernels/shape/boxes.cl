// Erosion, dilation and pattern matching on packed words, as one primitive: each output pixel is the OR of the source
// pixels under a list of boxes (ShapeBox). Flipping the sources and the result turns the OR into an AND.
// Assumes boxes at most 33 pixels wide that reach at most 512 pixels sideways.

#include "bitmap/packed.h"
#include "common/shared_structs.h"

// The 32 bits that start `bits` (0 to 31) into `low` and go on in `high`. Two shifts, as one of 32 would be one of 0.
#define SHIFT_IN(low, high, bits) (((low) >> (uint)(bits)) | (((high) << 1u) << (uint)(31 - (bits))))

// Sets `low` to the OR of `box.width` windows of 32 bits, the first of which starts `box.left` bits into the three
// words. Each round doubles the stretch that a bit stands for. A macro, to serve both words and vectors of them.
#define SMEAR(Words, low, first, second, third, box)           \
    Words low = SHIFT_IN(first, second, box.left & 31);        \
    Words high = SHIFT_IN(second, third, box.left & 31);       \
    for (int covered = 1; covered < box.width; covered *= 2) { \
        const uint shift = min(covered, box.width - covered);  \
        low |= (low >> shift) | (high << (32 - shift));        \
        high |= high >> shift;                                 \
    }

// The OR of one word over the box's rows.
INLINE uint column_under(global const uint* source, ShapeBox box, int word, int y, int width, int height) {
    const int words = row_words(width), top = y + box.top, bottom = top + box.height;
    if (word < 0 || word >= words) return box.outside;
    uint any = top < 0 || bottom > height ? box.outside : 0;
    for (int row = max(top, 0); row < min(bottom, height); ++row) any |= source[row * words + word] ^ box.flip;
    return bitselect(box.outside, any, pixel_bits(word, width));
}

// A work-item for each word.
kernel void boxes_by_word(global uint* restrict out, global const uint* first, global const uint* second,
                          global const ShapeBox* boxes, int box_count, uint flip, int width, int height) {
    const int word = get_global_id(0), y = get_global_id(1), words = row_words(width);
    if (word >= words || y >= height) return;
    uint any = 0;
    for (int index = 0; index < box_count; ++index) {
        const ShapeBox box = boxes[index];
        global const uint* source = box.source == 0 ? first : second;
        const int from = word + (box.left >> 5);
        uint columns[3];
        for (int i = 0; i < 3; ++i) columns[i] = column_under(source, box, from + i, y, width, height);
        SMEAR(uint, smeared, columns[0], columns[1], columns[2], box)
        any |= smeared;
    }
    out[y * words + word] = (any ^ flip) & pixel_bits(word, width);
}

#if !GPU_SHAPE

#define MOST_WORDS 2048
#define MARGIN_WORDS 32

// column_under() for a whole row and its margins. The last vector overlaps the one before, so there is no remainder.
INLINE void columns_under(uint* columns, global const uint* source, ShapeBox box, int y, int width, int height) {
    const int words = row_words(width), top = y + box.top, bottom = top + box.height;
    const int first_row = max(top, 0), rows = min(bottom, height) - first_row;
    const uint beyond = rows < box.height ? box.outside : 0;
    for (int i = 0; i < MARGIN_WORDS; i += 16) {
        vstore16((uint16)box.outside, 0, columns - MARGIN_WORDS + i);
        vstore16((uint16)box.outside, 0, columns + words + i);
    }
    for (int next = 0; next < words; next += 16) {
        const int word = min(next, words - 16);
        uint16 any = beyond;
        for (int row = 0; row < rows; ++row) any |= vload16(0, source + (first_row + row) * words + word) ^ box.flip;
        vstore16(any, 0, columns + word);
    }
    columns[words - 1] = bitselect(box.outside, columns[words - 1], pixel_bits(words - 1, width));
}

// A work-item for each band of rows. Assumes rows of at least 16 words.
kernel void boxes_by_row(global uint* restrict out, global const uint* first, global const uint* second,
                         global const ShapeBox* boxes, int box_count, uint flip, int width, int height, int band_rows) {
    const int words = row_words(width), top = get_global_id(0) * band_rows;
    uint padded[MOST_WORDS + 2 * MARGIN_WORDS], so_far[MOST_WORDS];
    uint* columns = padded + MARGIN_WORDS;
    for (int y = top; y < min(top + band_rows, height); ++y) {
        global uint* row = out + y * words;
        for (int index = 0; index < box_count; ++index) {
            const ShapeBox box = boxes[index];
            columns_under(columns, box.source == 0 ? first : second, box, y, width, height);
            for (int next = 0; next < words; next += 16) {
                const int word = min(next, words - 16);
                const uint* from = columns + word + (box.left >> 5);
                const uint16 middle = vload16(0, from + 1);
                SMEAR(uint16, any, vload16(0, from), middle, vload16(0, from + 2), box)
                if (index > 0) any |= vload16(0, so_far + next);
                if (index < box_count - 1) {
                    vstore16(any, 0, so_far + next);
                } else {
                    vstore16(any ^ flip, 0, row + word);
                }
            }
        }
        row[words - 1] &= pixel_bits(words - 1, width);
    }
}

#endif
