#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "engine/compute/device.hpp"

// The 2-D DFT of real planes at any size, with NumPy's sign and scale: forward sums exp(-2πi k n / N) unscaled, and
// inverse divides by the number of pixels.
//
// Only columns 0 to width / 2 are stored, since the rest mirror them. They lie in panels of Device::lanes() columns:
// plane after plane, panel after panel, row after row, so a panel is contiguous. A spectrum's row holds its real parts
// and then its imaginary parts; a gain has one float a bin, and on a GPU lies column after column. Zero frequency is
// column 0 of row 0. Lanes past the last column hold finite values that mean nothing. kernels/fft/spectrum.h does the
// indexing.
namespace wavelens {

struct Spectrum {
    Buffer buffer;
    /// Of the planes that it describes.
    Size size;
    int count = 0;
};

/// A real factor for each bin, shared by all planes. It must be equal at f and -f, for the result to be real.
struct Gain {
    Buffer buffer;
    Size size;
};

int panel_count(const Device& device, int width);
Spectrum allocate_spectrum(Device& device, Size size, int count);
/// A gain of 1 everywhere.
Gain unit_gain(Device& device, Size size);

/// A work-item for each (row, panel, plane): one vector of bins.
Range cover_panel_rows(const Device& device, int height, int panels, int planes = 1);

/// The stored bins in the order of NumPy's rfft2: plane, row, then columns 0 to width / 2.
std::vector<std::complex<float>> download_spectrum(Device& device, const Spectrum& spectrum);

/// The shortest length from `least` up that every back end transforms quickly.
int fast_length(int least);

enum class FftBackend { Fused, Clfft };

/// "fused" or "clfft".
const char* name_of(FftBackend backend);

class Fft {
public:
    virtual ~Fft() = default;

    virtual FftBackend backend() const = 0;
    virtual Spectrum forward(const Planes& planes) = 0;

    /// Multiplies by `gain` on the way, unless that is null, and returns the top-left `kept` pixels.
    virtual Planes inverse(const Spectrum& spectrum, const Gain* gain, Size kept) = 0;

    /// Forward, gain and inverse, without keeping the spectrum.
    virtual Planes filter(const Planes& planes, const Gain& gain, Size kept) {
        return inverse(forward(planes), &gain, kept);
    }
};

/// `device` must outlive the result.
std::unique_ptr<Fft> make_fft(Device& device, FftBackend backend);

}  // namespace wavelens
