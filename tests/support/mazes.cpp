#include "tests/support/mazes.hpp"

#include <algorithm>

#include "tests/support/bitmaps.hpp"

namespace wavelens {

Bitmap checkerboard_bitmap(Size size) {
    return bitmap_of({size}, [](int x, int y) { return (x + y) % 2 == 0; });
}

Bitmap spiral_bitmap(Size size) {
    return bitmap_of({size}, [size](int x, int y) {
        const int ring = std::min({x, y, size.width - 1 - x, size.height - 1 - y});
        return (ring % 2 == 0) != (x == ring && y == ring + 1);
    });
}

}  // namespace wavelens
