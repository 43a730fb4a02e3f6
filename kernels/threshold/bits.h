// From eight pixels of a row to eight bits of a word.

// Zeros stand in for those past `available`.
INLINE float8 load_eight(global const float* from, int available) {
    if (available >= 8) return vload8(0, from);
    float values[8];
    for (int i = 0; i < 8; ++i) values[i] = i < available ? from[i] : 0.0f;
    return vload8(0, values);
}

// `truths` is the result of comparing vectors.
INLINE uint eight_bits(int8 truths) {
    const int8 bits = truths & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int4 four = bits.lo | bits.hi;
    const int2 two = four.lo | four.hi;
    return two.x | two.y;
}
