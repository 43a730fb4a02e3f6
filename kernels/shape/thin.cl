// One half-step of Guo and Hall's parallel thinning (1989, algorithm A1), on 32 pixels at a time.

typedef struct {
    uint west, here, east;
} Neighbours;

INLINE Neighbours neighbours_in_row(global const uint* bitmap, int word, int y, int words, int height) {
    Neighbours found = {0, 0, 0};
    if (y < 0 || y >= height) return found;
    global const uint* at = bitmap + y * words + word;
    found.here = *at;
    found.west = found.here << 1 | (word > 0 ? at[-1] >> 31 : 0);
    found.east = found.here >> 1 | (word + 1 < words ? at[1] << 31 : 0);
    return found;
}

INLINE uint two_or_more(uint a, uint b, uint c, uint d) { return (a & b) | (c & d) | ((a | b) & (c | d)); }

INLINE uint removable(Neighbours above, Neighbours row, Neighbours below, bool from_east) {
    const uint n = above.here, ne = above.east, e = row.east, se = below.east;
    const uint s = below.here, sw = below.west, w = row.west, nw = above.west;
    const uint a = ~n & (ne | e), b = ~e & (se | s), c = ~s & (sw | w), d = ~w & (nw | n);
    const uint one_piece_around = (a | b | c | d) & ~two_or_more(a, b, c, d);
    const uint is_no_end = two_or_more(nw | n, ne | e, se | s, sw | w) & two_or_more(n | ne, e | se, s | sw, w | nw);
    const uint enclosed = (nw | n) & (ne | e) & (se | s) & (sw | w) & (n | ne) & (e | se) & (s | sw) & (w | nw);
    const uint sheltered = from_east ? (n | ne | ~se) & e : (s | sw | ~nw) & w;
    return row.here & one_piece_around & is_no_end & ~enclosed & ~sheltered;
}

// A work-item for each tile of one word by `tile_rows`. A tile's stamp is the last pass that changed it, counted
// from 1. Where nothing nearby changed in the last two passes nothing can change now, and `out` already holds the tile.
kernel void thin(global uint* restrict out, global int* restrict stamps_out, global int* last_change,
                 global const uint* restrict in, global const int* restrict stamps, int pass, int words, int height,
                 int tile_rows) {
    const int word = get_global_id(0), tile = get_global_id(1), tiles = (height + tile_rows - 1) / tile_rows;
    if (word >= words || tile >= tiles) return;
    int latest = 0;
    for (int j = max(tile - 1, 0); j <= min(tile + 1, tiles - 1); ++j) {
        global const int* row = stamps + j * words;
        latest = max(max(latest, row[word]), max(row[max(word - 1, 0)], row[min(word + 1, words - 1)]));
    }

    uint removed = 0;
    if (latest >= pass - 2) {
        const int top = tile * tile_rows;
        Neighbours above = neighbours_in_row(in, word, top - 1, words, height);
        Neighbours row = neighbours_in_row(in, word, top, words, height);
        for (int y = top; y < min(top + tile_rows, height); ++y) {
            const Neighbours below = neighbours_in_row(in, word, y + 1, words, height);
            const uint going = removable(above, row, below, pass % 2 == 1);
            out[y * words + word] = row.here & ~going;
            removed |= going;
            above = row;
            row = below;
        }
    }
    stamps_out[tile * words + word] = removed != 0 ? pass : stamps[tile * words + word];
    if (removed != 0) atomic_max(last_change, pass);
}
