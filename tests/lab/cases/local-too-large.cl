kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    local float tile[4096][4096];
    const int x = get_global_id(0), y = get_global_id(1);
    tile[get_local_id(1)][get_local_id(0)] = a[y * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * width + x] = tile[get_local_id(0)][get_local_id(1)];
}
