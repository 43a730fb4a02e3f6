// A tiled transpose whose tile size ends in a semicolon.
#define BLOCK_DIM 16;

kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    local float tile[BLOCK_DIM][BLOCK_DIM + 1];
    const int across = get_local_id(0), down = get_local_id(1);
    const int x = get_group_id(0) * BLOCK_DIM + across, y = get_group_id(1) * BLOCK_DIM + down;
    tile[down][across] = a[y * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (across < BLOCK_DIM) out[x * height + y] = tile[down][across];
}
