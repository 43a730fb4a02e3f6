#pragma once

#include "engine/fft/fft.hpp"
#include "engine/image/image.hpp"

namespace wavelens {

/// An Fft that can convert an image's interleaved integer samples inside its first and last passes.
class SampleFilter : public Fft {
public:
    virtual bool takes_samples(Size size, const PixelFormat& format) = 0;

    /// Fft::filter() from and to samples, at the gain's size.
    virtual Buffer filter_samples(const Buffer& samples, const PixelFormat& format, const Gain& gain) = 0;
};

}  // namespace wavelens
