kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    const int x = get_global_id(0), y = get_global_id(1);
    const float* row = a + y * width;
    out[y * width + x] = row[x];
}
