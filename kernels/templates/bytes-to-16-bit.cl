// 16-bit values from bytes: each two 8-bit pixels of a row make one value.
// @parameter int high_first = 1 from 0 to 1: Whether the high byte comes first.
// @size width / 2 x height
// @global width / 2 x height
// @depth 16

kernel void process(global float* out, global const uchar* a, int width, int height, int channels, int high_first) {
    const int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < channels; ++c) {
        // With an odd width a pair may start at an odd address, so no cast to ushort*.
        global const uchar* pair = a + (c * height + y) * width + 2 * x;
        const int hi = pair[1 - high_first], lo = pair[high_first];
        out[(c * height + y) * (width / 2) + x] = (hi << 8) + lo;
    }
}
