// The watershed of a map of squared distances. Every foreground pixel climbs to a peak; the pixels that reach one peak
// are its basin. A link is the index of a pixel further up, or, once the basin is known, the complement of its number.
// Basin 0 is the background. All in integers, so that every device cuts in the same place.

#include "bitmap/packed.h"
#include "common/shared_structs.h"

#define BACKGROUND (~0)

// Of two equally high pixels the earlier counts as higher, which drains plateaus.
INLINE bool is_higher(global const uint* squares, int pixel, int other) {
    return squares[pixel] > squares[other] || (squares[pixel] == squares[other] && pixel < other);
}

// A work-item for each pixel. A peak links to itself.
kernel void link_uphill(global int* restrict links, global const uint* restrict squares, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const int pixel = y * width + x;
    int best = BACKGROUND;
    if (squares[pixel] != 0) {
        best = pixel;
        long steepest = -1;
        for (int j = max(y - 1, 0); j <= min(y + 1, height - 1); ++j) {
            for (int i = max(x - 1, 0); i <= min(x + 1, width - 1); ++i) {
                const int other = j * width + i;
                // 99 / 70 is the square root of 2, near enough.
                const long slope = ((long)squares[other] - squares[pixel]) * (i == x || j == y ? 99 : 70);
                if (slope > steepest && is_higher(squares, other, pixel)) {
                    steepest = slope;
                    best = other;
                }
            }
        }
    }
    links[pixel] = best;
}

// A work-item for each row. Without `peaks` it only counts them; with them it numbers them from `row_starts`, plus 1.
kernel void list_peaks(global int* restrict row_starts, global uint2* restrict peaks, global int* restrict links,
                       global const uint* restrict squares, int width, int height) {
    const int y = get_global_id(0);
    if (y >= height) return;
    int next = peaks ? row_starts[y] : 0;
    for (int pixel = y * width; pixel < (y + 1) * width; ++pixel) {
        if (links[pixel] != pixel) continue;
        if (peaks) {
            peaks[next] = (uint2)(pixel, squares[pixel]);
            links[pixel] = ~(next + 1);
        }
        ++next;
    }
    if (!peaks) row_starts[y] = next;
}

// A work-item for each row. Every launch makes the links 16 times as long, so even a spiral needs only a few.
kernel void follow_links(global int* restrict out, global int* unfinished, global const int* restrict links, int width,
                         int height) {
    const int y = get_global_id(0);
    if (y >= height) return;
    bool done = true;
    for (int pixel = y * width; pixel < (y + 1) * width; ++pixel) {
        int link = links[pixel];
        for (int hops = 1; hops < 16 && link >= 0; ++hops) link = links[link];
        out[pixel] = link;
        done &= link < 0;
    }
    if (!done) atomic_or(unfinished, 1);
}

// A work-item for each row. Lists where a pixel meets another basin to its right or below, keeping only the highest of
// consecutive meetings of the same two. Without `saddles` it only counts them.
kernel void list_saddles(global int* restrict row_starts, global Saddle* restrict saddles,
                         global const int* restrict links, global const uint* restrict squares, int width, int height) {
    const int y = get_global_id(0);
    if (y >= height) return;
    int next = saddles ? row_starts[y] : 0;
    Saddle last = {0, 0, 0};
    for (int x = 0; x < width; ++x) {
        const int pixel = y * width + x, link = links[pixel];
        if (link == BACKGROUND) continue;
        for (int side = 0; side < 4; ++side) {
            const int i = side == 0 ? x + 1 : x + side - 2, j = side == 0 ? y : y + 1;
            if (i < 0 || i >= width || j >= height) continue;
            const int other = j * width + i;
            if (links[other] == link || links[other] == BACKGROUND) continue;
            Saddle saddle = {min(~link, ~links[other]), max(~link, ~links[other]), min(squares[pixel], squares[other])};
            if (saddle.first == last.first && saddle.second == last.second) {
                saddle.square = max(saddle.square, last.square);
            } else {
                ++next;
            }
            last = saddle;
            if (saddles) saddles[next - 1] = saddle;
        }
    }
    if (!saddles) row_starts[y] = next;
}

// A work-item for each word. Of two touching pixels in different regions, the lower goes.
kernel void cut_between_regions(global uint* restrict out, global const uint* restrict bitmap,
                                global const int* restrict links, global const int* restrict region_of_basin,
                                global const uint* restrict squares, int width, int height) {
    const int word = get_global_id(0), y = get_global_id(1), words = row_words(width);
    if (word >= words || y >= height) return;
    uint kept = bitmap[y * words + word];
    for (uint left = kept; left != 0; left &= left - 1) {
        const int x = 32 * word + lowest_bit(left), pixel = y * width + x, link = links[pixel];
        for (int j = max(y - 1, 0); j <= min(y + 1, height - 1); ++j) {
            for (int i = max(x - 1, 0); i <= min(x + 1, width - 1); ++i) {
                const int other = j * width + i;
                if (links[other] == link || !is_higher(squares, other, pixel)) continue;
                if (region_of_basin[~links[other]] != region_of_basin[~link]) kept &= ~(1u << (x & 31));
            }
        }
    }
    out[y * words + word] = kept;
}
