#pragma once

#include "engine/algorithms/resampling/viewport.hpp"
#include "engine/pipeline/session.hpp"

// A run of masks at less than the picture's resolution.
namespace wavelens {

/// Gives the slabs outside which the gain is as it was.
SlabSpan multiply_by_masks(Session& session, const Document& document, StepSpan masks, const Gain& gain);

/// The masks' gain for a transform of `size`, or for one strip of it. Not cached.
Gain gain_at_size(Session& session, const Document& document, StepSpan masks, Size size,
                  std::optional<SlabSpan> strip = {});

/// The masks' gain for a transform of the cells of `grid`, which is in the picture's pixels. Where a cell is several
/// pixels, that is the centre of the picture's own gain.
Gain gain_for_grid(Session& session, const Document& document, StepSpan masks, const Viewport& grid);

/// Filters one plane, but only at an even grid of points, the first of which is its first pixel. Unlike a reduced
/// picture, such samples keep the contrast of the finest detail.
class SampledFilter {
public:
    /// The width of `samples` must be a multiple of Device::lanes().
    SampledFilter(Device& device, Spectrum spectrum, Size samples);

    /// `gain` is 1 outside the `changed` slabs. It is left at 1 everywhere, which is much quicker than filling it
    /// again.
    Planes apply(Device& device, Fft& fft, const Gain& gain, SlabSpan changed) const;

private:
    /// An empty `gain` is 1 everywhere.
    Buffer wrapped(Device& device, const Buffer& gain, SlabSpan changed) const;

    Spectrum spectrum_;
    Size samples_;
    Buffer unfiltered_;
};

}  // namespace wavelens
