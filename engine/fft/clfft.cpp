#include "engine/fft/backends.hpp"
#include "engine/fft/clfft_rows.hpp"
#include "engine/fft/transpose.hpp"

namespace wavelens {
namespace {

/// Rows, transpose, rows, transpose: one plane at a time, each stage a launch of its own.
class ClfftFft : public Fft {
public:
    explicit ClfftFft(Device& device) : device_(device), rows_(device) {}

    FftBackend backend() const override { return FftBackend::Clfft; }

    Spectrum forward(const Planes& planes) override {
        const auto [width, height] = planes.size;
        const Size pairs{width, divide_up(height, 2)};
        const Size halves{width / 2 + 1, height};
        const Size panels{panel_count(device_, width) * device_.lanes(), height};
        Spectrum spectrum = allocate_spectrum(device_, planes.size, planes.count);
        for (int plane = 0; plane < planes.count; ++plane) {
            Buffer matrix = stage("pair_rows", pairs, {planes, plane, height});
            matrix = rows_.transform(matrix, pairs);
            matrix = stage("untangle_rows", halves, {matrix, width});
            matrix = transform_columns(std::move(matrix), halves);
            launch_stage(device_, "halves_to_panels", panels, {spectrum.buffer, matrix, plane, width});
        }
        return spectrum;
    }

    Planes inverse(const Spectrum& spectrum, const Gain* gain, Size kept) override {
        const auto [width, height] = spectrum.size;
        const Size pairs{width, divide_up(height, 2)};
        const Size halves{width / 2 + 1, height};
        const Buffer factors = gain != nullptr ? gain->buffer : Buffer();
        Planes planes = device_.allocate_planes(kept, spectrum.count);
        for (int plane = 0; plane < spectrum.count; ++plane) {
            Buffer matrix = stage("panels_to_halves", halves,
                                  {spectrum.buffer, factors, inverse_scale(spectrum.size), plane, width});
            matrix = transform_columns(std::move(matrix), halves);
            matrix = stage("tangle_rows", pairs, {matrix, height});
            matrix = rows_.transform(matrix, pairs);
            launch_stage(device_, "unpair_rows", kept, {planes, matrix, plane, width});
        }
        return planes;
    }

private:
    /// A stage that writes a new matrix.
    Buffer stage(const char* name, Size size, std::vector<KernelArgument> arguments) {
        Buffer matrix = allocate_complex(device_, size);
        arguments.emplace(arguments.begin(), matrix);
        launch_stage(device_, name, size, arguments);
        return matrix;
    }

    Buffer transform_columns(Buffer matrix, Size size) {
        matrix = transpose_complex(device_, matrix, size);
        matrix = rows_.transform(matrix, size.transposed());
        return transpose_complex(device_, matrix, size.transposed());
    }

    Device& device_;
    ClfftRows rows_;
};

}  // namespace

std::unique_ptr<Fft> make_clfft_fft(Device& device) { return std::make_unique<ClfftFft>(device); }

}  // namespace wavelens
