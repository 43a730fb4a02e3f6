// Neighbourhood: the mean of a square round each pixel.
// @parameter int radius = 2 from 0 to 10: The square's side is 2 * radius + 1.

kernel void process(global float* out, global const float* a, int width, int height, int channels, int radius) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int side = 2 * radius + 1;
    for (int c = 0; c < channels; ++c) {
        float sum = 0;
        for (int dy = -radius; dy <= radius; ++dy) {
            // Beyond the edge, the edge's own pixels stand in.
            global const float* row = a + (c * height + clamp(y + dy, 0, height - 1)) * width;
            for (int dx = -radius; dx <= radius; ++dx) sum += row[clamp(x + dx, 0, width - 1)];
        }
        out[(c * height + y) * width + x] = sum / (side * side);
    }
}
