#include <algorithm>

#include "engine/fft/backends.hpp"
#include "engine/fft/line_plan.hpp"
#include "engine/fft/recent_plans.hpp"

namespace wavelens {
namespace {

/// A LinePlan on the device.
struct DeviceLine {
    FftLine shape;
    Buffer passes;
    Buffer factors;
    Buffer places;
};

class FusedFft : public Fft {
public:
    explicit FusedFft(Device& device) : device_(device), counter_(device.upload(std::vector<int>{0})) {}

    FftBackend backend() const override { return FftBackend::Fused; }

    Spectrum forward(const Planes& planes) override {
        Spectrum spectrum = rows_forward(planes);
        const int panels = panel_count(device_, planes.size.width);
        run("columns_forward", planes.size.height, panels * planes.count, 2 * spectrum.buffer.bytes(),
            {spectrum.buffer, panels, planes.count});
        return spectrum;
    }

    Planes inverse(const Spectrum& spectrum, const Gain* gain, Size kept) override {
        const Spectrum columns = allocate_spectrum(device_, spectrum.size, spectrum.count);
        const Buffer factors = gain != nullptr ? gain->buffer : Buffer();
        const int panels = panel_count(device_, spectrum.size.width);
        run("columns_inverse", spectrum.size.height, panels * spectrum.count,
            2 * spectrum.buffer.bytes() + factors.bytes(),
            {columns.buffer, spectrum.buffer, factors, inverse_scale(spectrum.size), panels, spectrum.count});
        return rows_inverse(columns, kept);
    }

    Planes filter(const Planes& planes, const Gain& gain, Size kept) override {
        const Spectrum columns = rows_forward(planes);
        const int panels = panel_count(device_, planes.size.width);
        run("columns_filter", planes.size.height, panels * planes.count,
            2 * columns.buffer.bytes() + gain.buffer.bytes(),
            {columns.buffer, gain.buffer, inverse_scale(planes.size), panels, planes.count});
        return rows_inverse(columns, kept);
    }

private:
    int element_bytes() const { return 2 * device_.lanes() * static_cast<int>(sizeof(float)); }
    int row_batches(int height) const { return divide_up(height, 2 * device_.lanes()); }

    /// In a spectrum's layout, but not yet transformed down the columns.
    Spectrum rows_forward(const Planes& planes) {
        Spectrum columns = allocate_spectrum(device_, planes.size, planes.count);
        run("rows_forward", planes.size.width, row_batches(planes.size.height) * planes.count,
            planes.bytes() + columns.buffer.bytes(), {columns.buffer, planes, planes.size.height, planes.count});
        return columns;
    }

    Planes rows_inverse(const Spectrum& columns, Size kept) {
        Planes planes = device_.allocate_planes(kept, columns.count);
        run("rows_inverse", columns.size.width, row_batches(kept.height) * columns.count,
            columns.buffer.bytes() + planes.bytes(),
            {planes, columns.buffer, columns.size.height, columns.count, kept.width, kept.height});
        return planes;
    }

    void run(const char* name, int length, int task_count, std::size_t bytes_moved,
             const std::vector<KernelArgument>& own_arguments) {
        const DeviceLine& line = lines_.find_or_make(length, [&] {
            const LinePlan plan = plan_line(length, element_bytes());
            return DeviceLine{plan.shape, device_.upload(plan.passes), device_.upload(plan.factors),
                              device_.upload(plan.places)};
        });
        const int workers = std::min(task_count, device_.info().compute_units);
        const Buffer scratch = device_.allocate(std::size_t(workers) * line.shape.work_length * element_bytes());
        std::vector<KernelArgument> arguments = {counter_, scratch, line.shape, line.passes, line.factors, line.places};
        arguments.insert(arguments.end(), own_arguments.begin(), own_arguments.end());
        device_.launch({"fft/fused.cl", name}, tasks(workers), bytes_moved, arguments);
    }

    Device& device_;
    Buffer counter_;
    RecentPlans<int, DeviceLine> lines_;
};

}  // namespace

std::unique_ptr<Fft> make_fused_fft(Device& device) { return std::make_unique<FusedFft>(device); }

}  // namespace wavelens
