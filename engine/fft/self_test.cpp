#include "engine/fft/self_test.hpp"

#include <cmath>
#include <numbers>

namespace wavelens {

void check_known_transform(Device& device, Fft& fft) {
    // One impulse, whose spectrum is a plane wave of magnitude 1.
    constexpr Size kSize{12, 12};
    constexpr int kImpulseX = 1;
    constexpr int kImpulseY = 5;
    constexpr double kTolerance = 1e-5;
    std::vector<float> impulse(kSize.area());
    impulse[kImpulseY * kSize.width + kImpulseX] = 1;

    const Spectrum spectrum = fft.forward({device.upload(impulse), kSize, 1});
    const std::vector<std::complex<float>> bins = download_spectrum(device, spectrum);
    const int columns = kSize.width / 2 + 1;
    for (int bin = 0; bin < std::ssize(bins); ++bin) {
        const int column = bin % columns;
        const int row = bin / columns;
        const double turns = double(column * kImpulseX) / kSize.width + double(row * kImpulseY) / kSize.height;
        const double error = std::abs(std::complex<double>(bins[bin]) - std::polar(1.0, -2 * std::numbers::pi * turns));
        if (!(error < kTolerance))
            throw DeviceError("bin ({}, {}) of a known transform is off by {}", column, row, error);
    }

    const std::vector<float> back = device.download<float>(fft.inverse(spectrum, nullptr, kSize).buffer);
    for (std::size_t i = 0; i < back.size(); ++i) {
        const double error = std::abs(back[i] - impulse[i]);
        if (!(error < kTolerance)) throw DeviceError("pixel {} of a known inverse transform is off by {}", i, error);
    }
}

}  // namespace wavelens
