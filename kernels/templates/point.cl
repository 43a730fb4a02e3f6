// Point operation: each sample from the one at its own place.
// Values are in the file's units: 0 to 255 for 8 bits.
// @parameter float gain = 1.5 from 0 to 4: Multiplies each value.
// @parameter float offset = -40 from -255 to 255: Is then added.

kernel void process(global float* out, global const float* a, int width, int height, int channels, float gain,
                    float offset) {
    const int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < channels; ++c) {
        const int i = (c * height + y) * width + x;
        out[i] = gain * a[i] + offset;
    }
}
