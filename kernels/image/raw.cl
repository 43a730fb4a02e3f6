// Bare pixels from a file. A sample may start at any byte, so it is put together byte by byte. `width` counts samples.

INLINE ulong load_bits(global const uchar* from, int size, int big_endian) {
    ulong bits = 0;
#pragma unroll
    for (int i = 0; i < size; ++i) bits |= (ulong)from[i] << 8 * (big_endian ? size - 1 - i : i);
    return bits;
}

INLINE float from_half(ulong bits) {
    const ushort stored = bits;
    return vload_half(0, (const half*)&stored);
}

// Devices need not have doubles. Rounds to nearest, as a cast would.
INLINE float from_double(ulong bits) {
    const int exponent = (int)(bits >> 52 & 0x7FF);
    const ulong fraction = bits & 0xFFFFFFFFFFFFFUL;
    const float size = exponent == 0x7FF
                           ? (fraction != 0 ? NAN : INFINITY)
                           : ldexp(convert_float_rte(fraction | 1UL << 52), clamp(exponent - 1075, -250, 120));
    return bits >> 63 != 0 ? -size : size;
}

#define UNPACKER(name, Sample, size, value)                                                                      \
    kernel void name(global Sample* restrict samples, global const uchar* restrict coded, int width, int height, \
                     int stride, int big_endian) {                                                               \
        const size_t x = get_global_id(0), y = get_global_id(1);                                                 \
        if (x >= width || y >= height) return;                                                                   \
        const ulong bits = load_bits(coded + y * stride + x * size, size, big_endian);                           \
        samples[y * width + x] = value;                                                                          \
    }

UNPACKER(unpack_uint8, uchar, 1, bits)
UNPACKER(unpack_int8, float, 1, as_char((uchar)bits))
UNPACKER(unpack_uint16, ushort, 2, bits)
UNPACKER(unpack_int16, float, 2, as_short((ushort)bits))
UNPACKER(unpack_uint32, float, 4, convert_float_rte((uint)bits))
UNPACKER(unpack_int32, float, 4, convert_float_rte(as_int((uint)bits)))
UNPACKER(unpack_float16, float, 2, from_half(bits))
UNPACKER(unpack_float32, float, 4, as_float((uint)bits))
UNPACKER(unpack_float64, float, 8, from_double(bits))
