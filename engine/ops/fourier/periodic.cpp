#include <numbers>

#include "engine/ops/fourier/filtering.hpp"

namespace wavelens {
namespace {

/// 1 - exp(2πi bin / length).
std::complex<float> turn_of(int bin, int length) {
    return std::complex<float>(1.0 - std::polar(1.0, 2 * std::numbers::pi * bin / length));
}

/// The 1-D spectrum of each row's, or each column's, last sample minus its first.
Spectrum edge_jump_spectrum(Device& device, Fft& fft, const Planes& planes, bool of_rows) {
    const auto [width, height] = planes.size;
    const Planes jumps = device.allocate_planes({of_rows ? height : width, 1}, planes.count);
    const std::int64_t reach = of_rows ? width - 1 : std::int64_t{height - 1} * width;
    device.launch({"fourier/periodic.cl", "edge_jumps"}, device.cover({jumps.size.width, planes.count}),
                  3 * jumps.bytes(),
                  {jumps, planes, static_cast<std::int64_t>(planes.size.area()), of_rows ? width : 1, reach,
                   jumps.size.width, planes.count});
    return fft.forward(jumps);
}

}  // namespace

Spectrum periodic_spectrum(Device& device, Fft& fft, const Planes& planes) {
    const auto [width, height] = planes.size;
    const int lanes = device.lanes();
    const int panels = panel_count(device, width);
    std::vector<float> column_turns(std::size_t{2} * panels * lanes);
    for (int column = 0; column < panels * lanes; ++column) {
        const std::complex<float> turn = turn_of(column, width);
        const int real = column / lanes * 2 * lanes + column % lanes;
        column_turns[real] = turn.real();
        column_turns[real + lanes] = turn.imag();
    }
    std::vector<std::complex<float>> row_turns(height);
    for (int row = 0; row < height; ++row) row_turns[row] = turn_of(row, height);

    const Spectrum row_jumps = edge_jump_spectrum(device, fft, planes, true);
    const Spectrum column_jumps = edge_jump_spectrum(device, fft, planes, false);
    Spectrum spectrum = fft.forward(planes);
    device.launch({"fourier/periodic.cl", "subtract_smooth_part"},
                  cover_panel_rows(device, height, panels, planes.count), 2 * spectrum.buffer.bytes(),
                  {spectrum.buffer, row_jumps.buffer, column_jumps.buffer, device.upload(column_turns),
                   device.upload(row_turns), width, height});
    return spectrum;
}

}  // namespace wavelens
