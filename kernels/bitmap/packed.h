// Packed bitmaps, as BitmapLayout describes them: pixel x takes DEPTH bits from bit x * DEPTH of its row, counted from
// the first word's least significant bit, and bits past the width are zero. DEPTH is 1, 4 or 8.

#ifndef DEPTH
#define DEPTH 1
#endif

#define PIXELS_PER_WORD (32 / DEPTH)
#define FULL_VALUE ((1u << DEPTH) - 1)

INLINE int row_words(int width) { return (width + PIXELS_PER_WORD - 1) / PIXELS_PER_WORD; }

INLINE size_t word_index(int word, int y, int width) { return (size_t)y * row_words(width) + word; }

// The bits that hold pixels in a row's word number `word`, which must exist.
INLINE uint pixel_bits(int word, int width) {
    const int bits = width * DEPTH - word * 32;
    return bits >= 32 ? ~0u : (1u << bits) - 1;
}

// The number of the lowest set bit.
INLINE int lowest_bit(uint word) { return 31 - clz(word & -word); }

INLINE uint packed_pixel(global const uint* words, int x, int y, int width) {
    return (words[word_index(x / PIXELS_PER_WORD, y, width)] >> (x % PIXELS_PER_WORD * DEPTH)) & FULL_VALUE;
}

// The 32 bits that start at bit `first` of a row of `count` words. Bits outside the row read as zero.
INLINE uint bits_from(global const uint* row, int count, int first) {
    const int word = first >> 5, shift = first & 31;
    const uint low = word >= 0 && word < count ? row[word] : 0;
    const uint high = word + 1 >= 0 && word + 1 < count ? row[word + 1] : 0;
    // One long shift: given a shift of each word, PoCL 6.0's optimiser aborts the process.
    return upsample(high, low) >> shift;
}
