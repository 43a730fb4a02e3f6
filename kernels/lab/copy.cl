// The yardstick for other kernels: nothing moves memory faster.
kernel void copy_floats(global float4* restrict to, global const float4* restrict from, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) to[y * width + x] = from[y * width + x];
}
