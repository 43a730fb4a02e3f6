#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/base/geometry.hpp"
#include "engine/image/image.hpp"
#include "engine/image/metadata.hpp"

namespace wavelens {

/// The tone in which a bitmap's set bits are shown and exported.
enum class Foreground { Dark, Light };

/// The packing of a bitmap, the same on host and device. A row is a whole number of 32-bit words; pixel x takes
/// `depth` bits from bit x * depth, counted from the first word's least significant bit. Bits past the width are zero.
struct BitmapLayout {
    Size size;
    /// Bits a pixel: 1, 4 or 8.
    int depth = 1;

    int words_per_row() const { return divide_up(size.width * depth, 32); }
    std::size_t word_count() const { return static_cast<std::size_t>(words_per_row()) * size.height; }
    unsigned max_value() const { return (1U << depth) - 1; }
    bool operator==(const BitmapLayout&) const = default;
};

/// Packed pixels on the host. A value is an amount of foreground: 0 is background and max_value() is full foreground.
/// Copies share the pixels, so only a bitmap's maker writes to them.
class Bitmap {
public:
    Bitmap() = default;
    /// All pixels start as background.
    Bitmap(BitmapLayout layout, Foreground foreground);

    const BitmapLayout& layout() const { return layout_; }
    Size size() const { return layout_.size; }
    Foreground foreground() const { return foreground_; }

    std::span<const std::uint32_t> words() const { return {row(0), layout_.word_count()}; }
    std::span<std::uint32_t> words() { return {row(0), layout_.word_count()}; }
    const std::uint32_t* row(int y) const { return words_.get() + std::size_t(layout_.words_per_row()) * y; }
    std::uint32_t* row(int y) { return words_.get() + std::size_t(layout_.words_per_row()) * y; }

    /// Convenient, not fast.
    unsigned pixel(int x, int y) const;
    void set_pixel(int x, int y, unsigned value);

    /// What the bitmap looks like, as 8-bit grey from 0 to 255.
    Image to_grey() const;

    Metadata metadata;

private:
    BitmapLayout layout_;
    Foreground foreground_ = Foreground::Dark;
    std::shared_ptr<std::uint32_t> words_;
};

}  // namespace wavelens
