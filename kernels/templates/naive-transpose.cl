// Naive transpose: neighbours read side by side, but write a whole row apart.
// @size height x width

kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    const int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < channels; ++c) {
        out[(c * width + x) * height + y] = a[(c * height + y) * width + x];
    }
}
