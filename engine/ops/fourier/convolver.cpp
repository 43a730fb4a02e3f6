#include "engine/ops/fourier/convolver.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/algorithms/statistics.hpp"
#include "engine/algorithms/transparency.hpp"

namespace wavelens {
namespace {

constexpr const char* kConvolutionFile = "analysis/convolution.cl";

/// Up to this asymmetry(), a blurred picture's mirror image can be taken for the blur of a mirror image.
constexpr double kSlightAsymmetry = 0.01;

/// How far it is from its own mirror image along each axis, as a share of its weight.
double asymmetry(Device& device, const Spread& spread) {
    const std::vector<float> values = device.download<float>(spread.planes.buffer);
    const std::array sides{spread.planes.size.width, spread.planes.size.height,
                           spread.is_volume ? spread.planes.count : 1};
    double differences = 0, sum = 0;
    std::ptrdiff_t stride = 1;
    for (const int side : sides) {
        for (std::ptrdiff_t at = 0; at < std::ssize(values); ++at) {
            const std::ptrdiff_t place = at / stride % side, mirrored = side / 2 * 2 - place;
            differences += std::abs(values[at] - (mirrored < side ? values[at + (mirrored - place) * stride] : 0));
            sum += std::abs(values[at]);
        }
        stride *= side;
    }
    return differences > 0 ? differences / sum : 0;
}

}  // namespace

Spread operand_spread(StepContext& context, std::string_view parameter, int channels, bool normalize) {
    // What is transparent has no weight.
    const DeviceImage image = laid_on(context.device, as_image(context.device, context.operand(parameter)), 0);
    const bool by_channel = image.planes.count == channels && !image.format.complex;
    if (!by_channel && image.format.is_multichannel() && !image.format.complex) {
        throw StepError(
            "the kernel has {} channels and the picture {}. Give a grey kernel, or one with the picture's channels",
            image.planes.count, channels);
    }
    Spread spread{by_channel ? image.planes : luminance(context.device, image)};
    for (const PlaneStatistics& plane : plane_statistics(context.device, spread.planes)) {
        if (plane.non_finite > 0) throw StepError("the kernel has {} values that are not finite", plane.non_finite);
        const double sum = plane.mean * static_cast<double>(image.size().area());
        if (normalize && std::abs(sum) <= 1e-5 * std::max(plane.maximum, -plane.minimum)) {
            throw StepError("the kernel's values add up to zero, so they cannot be scaled to a sum of 1");
        }
        spread.scales.push_back(normalize ? 1 / sum : 1);
    }
    return spread;
}

Parameter convolution_edge() {
    Parameter edge = edge_parameter();
    edge.help = "auto mirrors the picture beyond its edges; wrap repeats it.";
    return edge;
}

int Convolver::padded_depth(int depth, int spread_depth, Edge edge) {
    return edge == Edge::Wrap ? depth : fast_length(depth + spread_depth / 2 * 2 + 2);
}

Convolver::Convolver(StageContext& context, const Spread& spread, Size picture, Edge edge, int extra, int depth)
    : device_(context.device),
      fft_(context.fft),
      spread_(spread),
      reach_{spread.planes.size.width / 2 + extra, spread.planes.size.height / 2 + extra},
      edge_(edge),
      asymmetry_(asymmetry(device_, spread)) {
    const auto room = [&](int length, int reach) {
        return edge == Edge::Wrap ? length : fast_length(length + 2 * reach + extra + 1);
    };
    size_ = {room(picture.width, reach_.width), room(picture.height, reach_.height)};
    const int count = spread.planes.count;
    if (spread.is_volume) slices_ = {depth, padded_depth(depth, count, edge), count / 2};
}

bool Convolver::keeps_mirrors() const { return edge_ != Edge::Wrap && asymmetry_ <= kSlightAsymmetry; }

WrappedSlices Convolver::wrapped_slices() const {
    return {wrapped_spread(std::min(spread_.planes.count, depth()), 0), depth(), slices_[2] % depth(), asymmetry_ == 0};
}

Planes Convolver::wrapped_spread(int count, int centre) const {
    const Planes& planes = spread_.planes;
    Planes wrapped = device_.allocate_planes(size_, count);
    device_.launch({kConvolutionFile, "wrap_spread"}, device_.cover(size_, wrapped.count), wrapped.bytes(),
                   {wrapped, planes, device_.upload(spread_.scales), size_.width, size_.height, planes.size.width,
                    planes.size.height, std::array{wrapped.count, planes.count, centre, 0}});
    return wrapped;
}

Planes Convolver::padded(const Planes& planes, float least) const {
    const std::array slices = slices_[0] > 0 ? slices_ : std::array{planes.count, planes.count, 0, 0};
    Planes result = device_.allocate_planes(size_, slices[1]);
    device_.launch({kConvolutionFile, "pad_mirrored"}, device_.cover(size_, result.count),
                   planes.bytes() + result.bytes(),
                   {result, planes, size_.width, size_.height, planes.size.width, planes.size.height,
                    std::array{reach_.width, reach_.height}, slices, least});
    return result;
}

Planes Convolver::padded_for_undoing(const Planes& planes, float least) const {
    // Each round leaves 0.9 of the error. With more smoothness they settle sooner, and on a duller picture.
    constexpr int kRounds = 24;
    constexpr float kSmoothness = 0.05F;
    Planes result = padded(planes, least);
    if (edge_ == Edge::Wrap || keeps_mirrors()) return result;
    const Planes steps = device_.allocate_planes(size_, result.count);
    device_.fill(steps.buffer, 0);
    for (int round = 0; round < kRounds; ++round) {
        device_.launch({kConvolutionFile, "relax_margin"}, device_.cover(size_, result.count),
                       3 * (result.bytes() - planes.bytes()),
                       {result, steps, apply(result, Use::Misfit, size_, kSmoothness), size_.width, size_.height,
                        std::array{planes.size.width, planes.size.height, planes.count, 0}, least});
    }
    return result;
}

Spectrum Convolver::swapped(const Spectrum& spectrum, float scale) const {
    const auto [width, height] = spectrum.size;
    Spectrum result = allocate_spectrum(device_, {width, spectrum.count}, height);
    device_.launch({kConvolutionFile, "swap_planes_and_rows"},
                   cover_slab_rows(device_, spectrum.count, slab_count(device_, width), height),
                   2 * result.buffer.bytes(), {result.buffer, spectrum.buffer, width, height, spectrum.count, scale});
    return result;
}

Spectrum Convolver::transformed(const Planes& planes) const {
    if (slices_[0] == 0) return fft_.forward(planes);
    Spectrum through_slices = swapped(fft_.forward(planes), 1);
    fft_.passes().forward_columns(through_slices);
    return through_slices;
}

Planes Convolver::apply(const Planes& planes, Use use, Size kept, float noise) const {
    const bool is_volume = slices_[0] > 0;
    if (!transfer_.buffer)
        transfer_ = transformed(wrapped_spread(is_volume ? depth() : spread_.planes.count, slices_[2]));
    Spectrum spectrum = transformed(planes);
    const auto [width, height] = spectrum.size;
    device_.launch({kConvolutionFile, "apply_transfer"},
                   cover_slab_rows(device_, height, slab_count(device_, width), spectrum.count),
                   2 * spectrum.buffer.bytes() + transfer_.buffer.bytes(),
                   {spectrum.buffer, transfer_.buffer, width, height, transfer_.count, is_volume ? spectrum.count : 1,
                    static_cast<int>(use), noise});
    if (is_volume) {
        fft_.passes().inverse_columns(spectrum, nullptr);
        // That pass has divided by the width, as the inverse will again.
        spectrum = swapped(spectrum, static_cast<float>(width));
    }
    return fft_.inverse(spectrum, nullptr, kept);
}

Plan plan_convolution(const Step& /*step*/, const Layout& input) {
    Plan plan = filter_plan(input, {.planes_per_channel = 3});
    plan.new_intensities = true;
    plan.overshoots = true;
    return plan;
}

}  // namespace wavelens
