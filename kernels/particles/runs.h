// A run is a stretch of set pixels in a row: a ushort2 of its first x and the x after its last. Runs are listed in
// reading order, and those of row y are numbers row_starts[y] up to row_starts[y + 1].

// The first of runs `begin` up to `end` that holds or lies right of pixel `x`, or else `end`.
INLINE int first_run_from(global const ushort2* runs, int begin, int end, int x) {
    while (begin < end) {
        const int middle = begin + (end - begin) / 2;
        if (runs[middle].y <= x) {
            begin = middle + 1;
        } else {
            end = middle;
        }
    }
    return begin;
}
