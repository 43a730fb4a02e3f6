kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    const int i = get_global_id(1) * width + get_global_id(0);
    const int hi = a[i], lo = 1;
    out[i] = hi << 8 + lo;
}
