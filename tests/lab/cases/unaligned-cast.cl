kernel void process(global float* out, global const uchar* a, int width, int height, int channels) {
    const int i = get_global_id(1) * width + get_global_id(0);
    out[i] = i + 1 < width * height ? *(global const ushort*)(a + i) : 0;
}
