#include <algorithm>

#include "engine/base/memory.hpp"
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

class FusedCpuFft : public Fft {
public:
    explicit FusedCpuFft(Device& device) : device_(device), counter_(device.upload(std::vector<int>{0})) {}

    FftBackend backend() const override { return FftBackend::Fused; }

    Spectrum forward(const Planes& planes) override {
        Spectrum spectrum = rows_forward(planes);
        const int panels = panel_count(device_, planes.size.width);
        run("columns_forward", planes.size.height, panels * planes.count, 2 * spectrum.buffer.bytes(),
            {spectrum.buffer, panels, planes.count});
        return spectrum;
    }

    Planes inverse(const Spectrum& spectrum, const Gain* gain, Size kept) override {
        const Buffer batched = columns_back("columns_inverse", spectrum, gain, kept);
        return rows_inverse(batched, spectrum.size.width, spectrum.count, kept);
    }

    Planes filter(const Planes& planes, const Gain& gain, Size kept) override {
        const Buffer batched = columns_back("columns_filter", rows_forward(planes), &gain, kept);
        return rows_inverse(batched, planes.size.width, planes.count, kept);
    }

private:
    int element_bytes() const { return 2 * device_.lanes() * static_cast<int>(sizeof(float)); }
    int row_batches(int height) const { return divide_up(height, 2 * device_.lanes()); }

    /// Long lines get whole huge pages: scattered small ones would crowd some sets of the cache and leave others empty.
    std::size_t scratch_bytes(int workers, int work_length) const {
        const std::size_t bytes = std::size_t(workers) * work_length * element_bytes();
        return work_length > 1024 ? round_up(bytes, kHugePageBytes) : bytes;
    }

    /// In a spectrum's layout, but not yet transformed down the columns.
    Spectrum rows_forward(const Planes& planes) {
        Spectrum columns = allocate_spectrum(device_, planes.size, planes.count);
        run("rows_forward", planes.size.width, row_batches(planes.size.height) * planes.count,
            planes.bytes() + columns.buffer.bytes(), {columns.buffer, planes, planes.size.height, planes.count});
        return columns;
    }

    /// Runs a kernel that ends in inverse column transforms, and returns their kept rows in whole batches.
    Buffer columns_back(const char* name, const Spectrum& input, const Gain* gain, Size kept) {
        const Size whole_batches{input.size.width, round_up(kept.height, 2 * device_.lanes())};
        Buffer batched = allocate_spectrum(device_, whole_batches, input.count).buffer;
        const Buffer factors = gain != nullptr ? gain->buffer : Buffer();
        const int panels = panel_count(device_, input.size.width);
        run(name, input.size.height, panels * input.count, input.buffer.bytes() + factors.bytes() + batched.bytes(),
            {batched, input.buffer, factors, inverse_scale(input.size), panels, input.count, kept.height});
        return batched;
    }

    Planes rows_inverse(const Buffer& batched, int width, int count, Size kept) {
        Planes planes = device_.allocate_planes(kept, count);
        run("rows_inverse", width, row_batches(kept.height) * count, batched.bytes() + planes.bytes(),
            {planes, batched, count, kept.width, kept.height});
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
        const Buffer scratch = device_.allocate(scratch_bytes(workers, line.shape.work_length));
        std::vector<KernelArgument> arguments = {counter_, scratch, line.shape, line.passes, line.factors, line.places};
        arguments.insert(arguments.end(), own_arguments.begin(), own_arguments.end());
        device_.launch({"fft/fused_cpu.cl", name}, tasks(workers), bytes_moved, arguments);
    }

    Device& device_;
    Buffer counter_;
    RecentPlans<int, DeviceLine> lines_;
};

}  // namespace

std::unique_ptr<Fft> make_fused_cpu_fft(Device& device) { return std::make_unique<FusedCpuFft>(device); }

}  // namespace wavelens
