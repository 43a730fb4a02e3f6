// OR of packed bitmaps: 32 pixels at a time. Both a and b must be bitmaps.
// A row is a whole number of words, and pixel x is bit x % 32 of word x / 32.
// @global words x height

kernel void process(global uint* out, global const uint* a, int width, int height, int channels, global const uint* b) {
    const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    out[i] = a[i] | b[i];
}
