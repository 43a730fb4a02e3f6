#include "engine/image/bitmap.hpp"

#include "engine/base/error.hpp"
#include "engine/base/memory.hpp"

namespace wavelens {

Bitmap::Bitmap(BitmapLayout layout, Foreground foreground) : layout_(layout), foreground_(foreground) {
    checked_size(layout.size.width, layout.size.height);
    if (layout.depth != 1 && layout.depth != 4 && layout.depth != 8) {
        throw Error("a bitmap has 1, 4 or 8 bits a pixel, not {}", layout.depth);
    }
    words_ = std::reinterpret_pointer_cast<std::uint32_t>(allocate_zeroed(layout.word_count() * sizeof(std::uint32_t)));
}

unsigned Bitmap::pixel(int x, int y) const {
    const int bit = x * layout_.depth;
    return (row(y)[bit / 32] >> (bit % 32)) & layout_.max_value();
}

void Bitmap::set_pixel(int x, int y, unsigned value) {
    const int bit = x * layout_.depth;
    std::uint32_t& word = row(y)[bit / 32];
    word = (word & ~(layout_.max_value() << (bit % 32))) | ((value & layout_.max_value()) << (bit % 32));
}

Image Bitmap::to_grey() const {
    Image grey(size(), PixelFormat{});
    grey.metadata = metadata;
    const unsigned step = 255 / layout_.max_value();
    const unsigned inversion = foreground_ == Foreground::Dark ? 255 : 0;
    for (int y = 0; y < size().height; ++y) {
        auto* tones = grey.row<std::uint8_t>(y);
        for (int x = 0; x < size().width; ++x) tones[x] = (pixel(x, y) * step) ^ inversion;
    }
    return grey;
}

}  // namespace wavelens
