#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "engine/base/geometry.hpp"
#include "engine/image/metadata.hpp"

namespace wavelens {

constexpr int kMaxImageSide = 65535;
constexpr std::size_t kMaxImagePixels = std::size_t{1} << 30;

/// Throws Error for a size that is empty or over the limits above. Call it before allocating for a file's claims.
Size checked_size(std::int64_t width, std::int64_t height);

enum class SampleType { U8, U16, F32 };

struct PixelFormat {
    SampleType type = SampleType::U8;
    /// Without alpha: 1 for grey, 3 for RGB, and twice that where `complex`.
    int channels = 1;
    /// Straight, not premultiplied, in the same type and range as the channels.
    bool alpha = false;
    /// Channels pair up as real part, imaginary part.
    bool complex = false;
    /// Where a file uses fewer bits than the type has (12 of 16), that number; else 0.
    int significant_bits = 0;

    int samples_per_pixel() const { return channels + (alpha ? 1 : 0); }
    int bytes_per_sample() const;
    /// The largest integer sample. Float data has no fixed range, and gives 1.
    float white() const;
    /// "16-bit RGB with alpha".
    std::string describe() const;
    bool operator==(const PixelFormat&) const = default;
};

/// Continuous-tone pixels on the host, in the file's own units: rows from the top without padding, samples
/// interleaved with alpha last, native byte order. Copies share the pixels, so only an image's maker writes to them.
class Image {
public:
    Image() = default;
    /// All samples start at zero.
    Image(Size size, PixelFormat format);

    Size size() const { return size_; }
    const PixelFormat& format() const { return format_; }
    std::size_t row_bytes() const;

    std::span<const std::byte> bytes() const { return {pixels_.get(), row_bytes() * size_.height}; }
    std::span<std::byte> bytes() { return {pixels_.get(), row_bytes() * size_.height}; }

    template <typename Sample>
    const Sample* row(int y) const {
        return reinterpret_cast<const Sample*>(pixels_.get() + row_bytes() * y);
    }
    template <typename Sample>
    Sample* row(int y) {
        return reinterpret_cast<Sample*>(pixels_.get() + row_bytes() * y);
    }

    /// Convenient, not fast. Alpha is channel number `format().channels`.
    float sample(int x, int y, int channel = 0) const;
    /// Integer types round to nearest and clamp.
    void set_sample(int x, int y, int channel, float value);

    Metadata metadata;

private:
    Size size_;
    PixelFormat format_;
    std::shared_ptr<std::byte> pixels_;
};

}  // namespace wavelens
