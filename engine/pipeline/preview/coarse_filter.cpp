#include "engine/pipeline/preview/coarse_filter.hpp"

#include <algorithm>
#include <cmath>

namespace wavelens {
namespace {

/// As in view/fold.cl.
constexpr int kFoldedRows = 64;

}  // namespace

SlabSpan multiply_by_masks(Session& session, const Document& document, StepSpan masks, const Gain& gain) {
    const Stage input = session.evaluate(document, masks.first);
    const SlabSpan held = held_slabs(session.device(), gain);
    SlabSpan changed{held.last + 1, held.first - 1};
    for (int index = masks.first; index < masks.last; ++index) {
        const Step& step = document.recipe[index];
        if (!step.enabled) continue;
        step.check();
        StepContext context(session.context_of(input), step, metadata_of(input.picture).calibration,
                            {[&](const std::string& name) { return session.find_operand(document, index, name); }});
        step.operation().multiply_gain(context, gain);
        const SlabSpan own = context.changed_slabs.value_or(held);
        changed = {std::min(changed.first, own.first), std::max(changed.last, own.last)};
    }
    return changed;
}

Gain gain_at_size(Session& session, const Document& document, StepSpan masks, Size size,
                  std::optional<SlabSpan> strip) {
    Gain gain = unit_gain(session.device(), size, strip);
    multiply_by_masks(session, document, masks, gain);
    return gain;
}

Gain gain_for_grid(Session& session, const Document& document, StepSpan masks, const Viewport& grid) {
    Device& device = session.device();
    const auto [width, height] = grid.size;
    if (grid.step == Point{1, 1}) return gain_at_size(session, document, masks, grid.size);

    // A transform of all the pixels under the grid has the same bins, and more beyond them.
    const Size fine{static_cast<int>(std::lround(width * grid.step.x)),
                    static_cast<int>(std::lround(height * grid.step.y))};
    const int slabs = slab_count(device, width);
    const Gain gain = gain_at_size(session, document, masks, fine, SlabSpan{0, slabs - 1});
    Gain centre{device.allocate(Size{slabs * device.lanes(), height}.area() * sizeof(float)), grid.size};
    device.launch({"view/gain.cl", "centre_of_gain"}, device.cover({height, slabs}), 2 * centre.buffer.bytes(),
                  {centre.buffer, gain.buffer, width, height, fine.width, fine.height});
    return centre;
}

SampledFilter::SampledFilter(Device& device, Spectrum spectrum, Size samples)
    : spectrum_(std::move(spectrum)), samples_(samples) {
    unfiltered_ = wrapped(device, {}, held_slabs(device, spectrum_));
}

Buffer SampledFilter::wrapped(Device& device, const Buffer& gain, SlabSpan changed) const {
    const int slabs = samples_.width / device.lanes();
    const int blocks = divide_up(samples_.height, kFoldedRows);
    Buffer sums = device.allocate(samples_.area() * sizeof(std::complex<float>));
    const std::size_t read_bytes = (gain ? gain : spectrum_.buffer).bytes() / slab_count(device, spectrum_.size.width) *
                                   std::max(changed.count(), 0);
    device.launch({"view/fold.cl", "wrap_spectrum"},
                  device.gpu_shape() ? device.cover({blocks, slabs}) : tasks(blocks, slabs),
                  read_bytes + (gain ? 2 : 1) * sums.bytes(),
                  {sums, spectrum_.buffer, gain, unfiltered_, slabs, samples_.height, spectrum_.size.width,
                   spectrum_.size.height, changed.first, changed.last});
    return sums;
}

Planes SampledFilter::apply(Device& device, Fft& fft, const Gain& gain, SlabSpan changed) const {
    const Buffer half = wrapped(device, gain.buffer, changed);
    const Spectrum folded = allocate_spectrum(device, samples_, 1);
    device.launch({"view/fold.cl", "add_mirror_image"},
                  device.cover({samples_.height, slab_count(device, samples_.width)}),
                  half.bytes() + folded.buffer.bytes(),
                  {folded.buffer, half, samples_.width, samples_.height,
                   static_cast<float>(double(samples_.area()) / double(spectrum_.size.area()))});
    return fft.inverse(folded, nullptr, samples_);
}

}  // namespace wavelens
