// A background is a coarse grid with one value for each cell of pixels. BACKGROUND_REACH more cells lie beyond every
// edge of the picture. Read by the host too.

#ifndef WAVELENS_BACKGROUND_H
#define WAVELENS_BACKGROUND_H

#define BACKGROUND_REACH 4

#ifndef __cplusplus
// Bilinear between the cells' centres. `shape` is the grid's width and height, then a cell's.
INLINE float background_at(global const float* cells, int4 shape, int x, int y) {
    const float across = (x + 0.5f) / shape.z + (BACKGROUND_REACH - 0.5f);
    const float down = (y + 0.5f) / shape.w + (BACKGROUND_REACH - 0.5f);
    const int column = (int)across, row = (int)down, corner = row * shape.x + column;
    const float right = across - column;
    const float upper = cells[corner] + right * (cells[corner + 1] - cells[corner]);
    const float lower = cells[corner + shape.x] + right * (cells[corner + shape.x + 1] - cells[corner + shape.x]);
    return upper + (down - row) * (lower - upper);
}
#endif

#endif
