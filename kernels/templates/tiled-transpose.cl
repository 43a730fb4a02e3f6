// Tiled transpose: a work-group turns one tile in local memory, so that both
// its reads and its writes run along rows.
// @define TILE = 16 from 2 to 64: The side of a tile and of a work-group.
// @size height x width
// @global width x height x channels
// @local TILE x TILE x 1

kernel void process(global float* out, global const float* a, int width, int height, int channels) {
    // The extra column puts a column's values into different banks.
    local float tile[TILE][TILE + 1];
    const int across = get_local_id(0), down = get_local_id(1), c = get_global_id(2);
    const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    // No early return: every work-item must reach the barrier.
    if (left + across < width && top + down < height) {
        tile[down][across] = a[(c * height + top + down) * width + left + across];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (top + across < height && left + down < width) {
        out[(c * width + left + down) * height + top + across] = tile[across][down];
    }
}
