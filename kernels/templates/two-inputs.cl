// Two inputs: a blend of a and the step's input b.
// @parameter float share = 0.5 from 0 to 1: How much of b.

kernel void process(global float* out, global const float* a, int width, int height, int channels,
                    global const float* b, float share) {
    const int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < channels; ++c) {
        const int i = (c * height + y) * width + x;
        out[i] = mix(a[i], b[i], share);
    }
}
