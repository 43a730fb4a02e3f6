float curve(float value);

kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    const int i = get_global_id(1) * width + get_global_id(0);
    out[i] = curve(a[i]);
}
