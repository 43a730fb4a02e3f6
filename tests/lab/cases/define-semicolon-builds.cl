#define OFFSET 16;

kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    const int x = get_global_id(0), y = get_global_id(1);
    out[y * width + x] = OFFSET + a[y * width + x];
}
