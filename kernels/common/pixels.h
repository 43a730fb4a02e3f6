// Images on the device are planar floats: plane after plane, row after row, without padding.

INLINE size_t pixel_index(int x, int y, int width) { return (size_t)y * width + x; }

INLINE size_t sample_index(int x, int y, int plane, int width, int height) {
    return ((size_t)plane * height + y) * width + x;
}

// Rec. 601 weights, arranged so that equal channels give exactly their own value.
INLINE float luminance(float red, float green, float blue) {
    return green + 0.299f * (red - green) + 0.114f * (blue - green);
}
