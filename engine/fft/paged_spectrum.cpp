#include "engine/fft/paged_spectrum.hpp"

#include <algorithm>

#include "engine/base/memory.hpp"
#include "engine/compute/paged_planes.hpp"

namespace wavelens {
namespace {

/// A band is moved in this many pieces, so that several threads can share it.
constexpr std::size_t kPiecesOfABand = 12;

template <typename Byte>
std::vector<Piece<Byte>> in_pieces(std::byte* host, std::size_t bytes) {
    std::vector<Piece<Byte>> pieces;
    const std::size_t step = divide_up(bytes, kPiecesOfABand);
    for (std::size_t offset = 0; offset < bytes; offset += step) {
        pieces.push_back({{host + offset, std::min(step, bytes - offset)}, offset});
    }
    return pieces;
}

}  // namespace

PagedSpectrum::PagedSpectrum(Device& device, Fft& fft, Size size, int count)
    : device_(device),
      passes_(fft.passes()),
      size_(size),
      count_(count),
      panels_(panel_count(device, size.width)),
      element_bytes_(device.lanes() * sizeof(std::complex<float>)),
      row_bytes_(element_bytes_ * panels_ * count),
      memory_(allocate_paged(row_bytes_ * size.height)) {}

void PagedSpectrum::add_rows(const Planes& band) {
    const Buffer bins = passes_.forward_rows(band).buffer;
    device_.download_pieces(bins, in_pieces<std::byte>(memory_.get() + row_bytes_ * tops_.back(), bins.bytes()));
    tops_.push_back(tops_.back() + band.size.height);
}

void PagedSpectrum::visit_strips(const std::function<void(const Spectrum&)>& visit) {
    for (const PanelSpan strip : strips()) {
        const Spectrum bins = read_strip(strip);
        passes_.forward_columns(bins);
        visit(bins);
    }
}

Planes PagedSpectrum::inverse(const std::function<void(const Spectrum&)>& change, Size kept) && {
    return finish(
        [&](const Spectrum& bins) {
            passes_.forward_columns(bins);
            change(bins);
            passes_.inverse_columns(bins, nullptr);
        },
        kept);
}

Planes PagedSpectrum::filter(const std::function<Gain(PanelSpan)>& gain_for, Size kept) && {
    return finish([&](const Spectrum& bins) { passes_.filter_columns(bins, gain_for(held_panels(device_, bins))); },
                  kept);
}

std::vector<PanelSpan> PagedSpectrum::strips() const {
    const std::size_t panel_bytes = element_bytes_ * size_.height * count_;
    const auto each = static_cast<int>(std::clamp<std::size_t>(device_.band_bytes() / panel_bytes, 1, panels_));
    std::vector<PanelSpan> spans;
    for (int first = 0; first < panels_; first += each) spans.push_back({first, std::min(first + each, panels_) - 1});
    return spans;
}

template <typename Byte>
std::vector<Piece<Byte>> PagedSpectrum::pieces_of(PanelSpan strip) const {
    std::vector<Piece<Byte>> pieces;
    for (std::size_t band = 0; band + 1 < tops_.size(); ++band) {
        const std::size_t top = tops_[band];
        const std::size_t bytes = element_bytes_ * (tops_[band + 1] - top);
        for (std::size_t plane = 0; plane < std::size_t(count_); ++plane) {
            std::byte* first = memory_.get() + row_bytes_ * top + (plane * panels_ + strip.first) * bytes;
            for (int panel = 0; panel < strip.count(); ++panel) {
                const std::size_t row = (plane * strip.count() + panel) * size_.height + top;
                pieces.push_back({{first + panel * bytes, bytes}, row * element_bytes_});
            }
        }
    }
    return pieces;
}

Spectrum PagedSpectrum::read_strip(PanelSpan strip) {
    Spectrum bins = allocate_spectrum(device_, size_, count_, strip);
    device_.write_pieces(bins.buffer, pieces_of<const std::byte>(strip));
    return bins;
}

Planes PagedSpectrum::finish(const std::function<void(const Spectrum&)>& column_pass, Size kept) {
    for (const PanelSpan strip : strips()) {
        const Spectrum bins = read_strip(strip);
        column_pass(bins);
        device_.download_pieces(bins.buffer, pieces_of<std::byte>(strip));
    }

    Planes result = stored_planes(kept, count_);
    for (std::size_t band = 0; tops_[band] < kept.height; ++band) {
        const int top = tops_[band];
        const int end = tops_[band + 1];
        const Spectrum bins = allocate_spectrum(device_, {size_.width, end - top}, count_);
        device_.write_pieces(bins.buffer,
                             in_pieces<const std::byte>(memory_.get() + row_bytes_ * top, bins.buffer.bytes()));
        release_start(memory_.get(), row_bytes_ * end);
        write_area(device_, result, 0, top, passes_.inverse_rows(bins, {kept.width, std::min(end, kept.height) - top}));
    }
    memory_.reset();
    return result;
}

}  // namespace wavelens
