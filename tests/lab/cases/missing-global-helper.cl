float first_of(const float* row) { return row[0]; }

kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    const int x = get_global_id(0), y = get_global_id(1);
    out[y * width + x] = first_of(a + y * width);
}
