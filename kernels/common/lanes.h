// `lanes` is a vector of LANES floats, as wide as the device likes. Each lane works on a row or column of its own.

#if LANES == 16
typedef float16 lanes;
typedef int16 int_lanes;
#define load_lanes vload16
#define store_lanes vstore16
#define to_lanes convert_float16
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#else
typedef float8 lanes;
typedef int8 int_lanes;
#define load_lanes vload8
#define store_lanes vstore8
#define to_lanes convert_float8
#define LANE_NUMBERS (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#endif

INLINE float sum_of_lanes(lanes values) {
#if LANES == 16
    const float8 eight = values.lo + values.hi;
#else
    const float8 eight = values;
#endif
    const float4 four = eight.lo + eight.hi;
    return (four.x + four.y) + (four.z + four.w);
}

// Transposes a square tile held in registers. Each round parts even lanes from odd, which moves one bit of the lane
// number into the row number; log2(LANES) rounds exchange the two.
INLINE void transpose_tile(lanes* tile) {
#pragma unroll
    for (int done = 1; done < LANES; done *= 2) {
        lanes parted[LANES];
#pragma unroll
        for (int i = 0; i < LANES / 2; ++i) {
            parted[i] = (lanes)(tile[2 * i].even, tile[2 * i + 1].even);
            parted[i + LANES / 2] = (lanes)(tile[2 * i].odd, tile[2 * i + 1].odd);
        }
#pragma unroll
        for (int i = 0; i < LANES; ++i) tile[i] = parted[i];
    }
}

// The first `count` floats, and zeros after them.
static lanes load_some_lanes(global const float* from, int count) {
    float values[LANES];
    for (int i = 0; i < LANES; ++i) values[i] = i < count ? from[i] : 0.0f;
    return load_lanes(0, values);
}

static void store_some_lanes(lanes source, global float* to, int count) {
    float values[LANES];
    store_lanes(source, 0, values);
    for (int i = 0; i < LANES && i < count; ++i) to[i] = values[i];
}
