#pragma once

#include <array>

#include "engine/algorithms/series/lucy_volume.hpp"
#include "engine/ops/mask/filtering.hpp"

namespace wavelens {

/// A convolution kernel, whose centre is the pixel (width / 2, height / 2).
struct Spread {
    /// One plane, or one for each of the picture's; or the slices of a volume, whose centre is slice count / 2.
    Planes planes;
    /// A factor for each plane.
    std::vector<float> scales;
    bool is_volume = false;
};

/// From an Operand parameter, for a picture of `channels`. With `normalize` each plane is scaled to a sum of 1.
/// Throws StepError for values that are not finite, or that cannot be normalised.
Spread operand_spread(StepContext& context, std::string_view parameter, int channels, bool normalize);

/// The `edge` parameter, with help that describes a Convolver.
Parameter convolution_edge();

/// Circular convolutions with one kernel, at a size that leaves room for the picture's edges. With a kernel that is a
/// volume, planes are slices and the transform has three dimensions.
class Convolver {
public:
    /// Its values are those of kernels/analysis/convolution.cl.
    enum class Use { Convolve, Correlate, Wiener, Misfit };

    /// With Edge::Auto the picture is mirrored beyond its edges, as far as the kernel reaches, and for `extra` more.
    Convolver(StageContext& context, const Spread& spread, Size picture, Edge edge, int extra = 0, int depth = 1);

    /// The transforms' size in slices, for such a volume.
    static int padded_depth(int depth, int spread_depth, Edge edge);

    /// Finite planes of the picture at the transforms' size, with no value below `least`.
    Planes padded(const Planes& planes, float least = std::numeric_limits<float>::lowest()) const;

    /// The same for a blurred picture. A kernel that is not symmetric cannot have made its mirror image, and undoing
    /// the blur would ring. The margin is then moved towards the blur of the smoothest picture that explains the rest.
    Planes padded_for_undoing(const Planes& planes, float least = std::numeric_limits<float>::lowest()) const;

    /// The top-left `kept` pixels of the result for padded planes. `noise` is for Use::Wiener.
    Planes apply(const Planes& planes, Use use, Size kept, float noise = 0) const;

    /// Whether the margin is the mirror image of the picture, before and after a convolution.
    bool keeps_mirrors() const;

    /// The transforms' size in a plane, and for a volume in slices.
    Size size() const { return size_; }
    int depth() const { return slices_[1]; }

    WrappedSlices wrapped_slices() const;

private:
    /// The kernel in `count` planes of the transforms' size, with the middle of plane `centre` at the origin.
    Planes wrapped_spread(int count, int centre) const;
    /// With a volume's planes and rows swapped.
    Spectrum transformed(const Planes& planes) const;
    Spectrum swapped(const Spectrum& spectrum, float scale) const;

    Device& device_;
    Fft& fft_;
    Spread spread_;
    Size reach_;
    Size size_;
    /// Of a volume: the picture's slices, the transforms', and the kernel's reach. All 0 for channels.
    std::array<int, 4> slices_{};
    Edge edge_;
    double asymmetry_;
    /// Made when it is first needed.
    mutable Spectrum transfer_;
};

Plan plan_convolution(const Step& step, const Layout& input);

}  // namespace wavelens
