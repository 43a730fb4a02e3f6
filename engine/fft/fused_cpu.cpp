#include <algorithm>

#include "engine/base/memory.hpp"
#include "engine/fft/backends.hpp"
#include "engine/fft/device_line.hpp"
#include "engine/fft/recent_plans.hpp"

namespace wavelens {
namespace {

class FusedCpuFft : public SampleFilter, private FftPasses {
public:
    explicit FusedCpuFft(Device& device)
        : device_(device),
          counter_(device.upload(std::vector<int>{0})),
          kept_scratch_(device.allocate(kKeptScratchBytes)) {}

    FftBackend backend() const override { return FftBackend::Fused; }

    Spectrum forward(const Planes& planes) override { return forward_samples(samples_of(planes), {}, planes.size); }

    Spectrum forward_samples(const Samples& picture, const Margins& margins, Size size) override {
        Spectrum spectrum = allocate_spectrum(device_, size, picture.count);
        rows_with_margins(spectrum, picture, margins, 0);
        forward_columns(spectrum);
        return spectrum;
    }

    Planes inverse(const Spectrum& spectrum, const Gain* gain, Size kept) override {
        const Buffer batched = columns_to_batches("columns_inverse", spectrum, gain, kept);
        return rows_inverse(batched, spectrum.size.width, spectrum.count, kept, kInBatches);
    }

    Planes filter(const Planes& planes, const Gain& gain, Size kept) override {
        Planes result;
        device_.batch_launches([&] {
            const Buffer batched = columns_to_batches("columns_filter", forward_rows(planes), &gain, kept);
            result = rows_inverse(batched, planes.size.width, planes.count, kept, kInBatches);
        });
        return result;
    }

    /// A plane at a time and in place, in one spectrum: fresh memory takes longer to touch than to transform.
    Buffer filter_samples(const Samples& picture, const Margins& margins, const Gain& gain,
                          const Buffer& into) override {
        Samples result = picture;
        result.buffer = into ? into : device_.allocate(picture.size.area() * picture.count * picture.bytes_each);
        const int slabs = open_slabs(gain);
        const Spectrum columns = allocate_spectrum(device_, gain.size, 1, SlabSpan{0, slabs - 1});
        for (int plane = 0; plane < picture.count; ++plane) {
            rows_with_margins(columns, picture, margins, plane);
            columns_back("columns_filter", columns.buffer, columns, &gain, picture.size.height, gain.size.height);
            rows_inverse(result, plane, 1, columns.buffer, gain.size.width, slabs, gain.size.height);
        }
        return result.buffer;
    }

    FftPasses& passes() override { return *this; }

private:
    /// The kernels' `slab_rows`, for rows in batches and not in a spectrum's layout.
    static constexpr int kInBatches = 0;
    /// A pass that moves no more leaves its result in the cores' own caches, for the next. Beyond them, streaming costs
    /// little, and saves much where cores share no cache: each write would first take its line from the other core.
    static constexpr std::size_t kMostCachedBytes = 1 << 20;
    /// The pool keeps nothing smaller, and a fresh buffer would cost a small transform a tenth of its time.
    static constexpr std::size_t kKeptScratchBytes = 256 << 10;
    /// With a smaller gain, asking which of it is zero could take longer than it saves.
    static constexpr std::size_t kLeastPrunedBytes = 1 << 20;

    int row_batches(int height) const { return divide_up(height, 2 * device_.lanes()); }

    /// Long lines get whole huge pages: scattered small ones would crowd some sets of the cache and leave others empty.
    std::size_t scratch_bytes(int workers, int work_length) const {
        const std::size_t bytes =
            scratch_elements(device_, std::max(workers, 1), work_length) * line_element_bytes(device_);
        return work_length > 1024 ? round_up(bytes, kHugePageBytes) : bytes;
    }

    /// Beyond them the gain is zero, as most of a low-pass filter's is, so those columns need not be transformed.
    int open_slabs(const Gain& gain) {
        const int slabs = slab_count(device_, gain.size.width);
        if (gain.buffer.bytes() < kLeastPrunedBytes) return slabs;
        const Buffer open = device_.allocate(sizeof(int));
        device_.launch({"fft/fused_cpu.cl", "count_open_slabs"}, tasks(1), gain.buffer.bytes(),
                       {open, gain.buffer, slabs, gain.size.height});
        return device_.download<int>(open)[0];
    }

    Spectrum forward_rows(const Planes& planes) override {
        Spectrum columns = allocate_spectrum(device_, planes.size, planes.count);
        rows_forward(columns, 0, samples_of(planes), 0);
        return columns;
    }

    void rows_with_margins(const Spectrum& columns, const Samples& picture, const Margins& margins, int first_plane) {
        rows_forward(columns, 0, picture, first_plane, margins.right.buffer);
        if (margins.below.buffer) rows_forward(columns, picture.size.height, samples_of(margins.below), first_plane);
    }

    /// Fills the rows from `first_row` on, of as many planes as `columns` has, from the picture's `first_plane` on.
    void rows_forward(const Spectrum& columns, int first_row, const Samples& picture, int first_plane,
                      const Buffer& right_margin = {}) {
        const auto [width, height] = picture.size;
        const std::size_t pixel_bytes = picture.bytes_each + sizeof(float);
        run("rows_forward", columns.size.width, row_batches(height) * columns.count,
            picture.size.area() * columns.count * pixel_bytes,
            {columns.buffer, held_slabs(device_, columns).count(), columns.size.height, first_row, columns.count,
             picture.buffer, width, height, picture.bytes_each, picture.count, first_plane, right_margin});
    }

    void forward_columns(const Spectrum& bins) override {
        const int slabs = held_slabs(device_, bins).count();
        run("columns_forward", bins.size.height, slabs * bins.count, 2 * bins.buffer.bytes(),
            {bins.buffer, slabs, bins.count});
    }

    void inverse_columns(const Spectrum& bins, const Gain* gain) override {
        columns_back("columns_inverse", bins.buffer, bins, gain, bins.size.height, bins.size.height);
    }

    void filter_columns(const Spectrum& bins, const Gain& gain) override {
        columns_back("columns_filter", bins.buffer, bins, &gain, bins.size.height, bins.size.height);
    }

    Planes inverse_rows(const Spectrum& bins, Size kept) override {
        return rows_inverse(bins.buffer, bins.size.width, bins.count, kept, bins.size.height);
    }

    /// Runs a kernel that ends in inverse column transforms.
    void columns_back(const char* name, const Buffer& output, const Spectrum& input, const Gain* gain, int kept_height,
                      int slab_rows) {
        const Buffer factors = gain != nullptr ? gain->buffer : Buffer();
        const int slabs = held_slabs(device_, input).count();
        run(name, input.size.height, slabs * input.count, input.buffer.bytes() + factors.bytes() + output.bytes(),
            {output, input.buffer, factors, inverse_scale(input.size), slabs, input.count, kept_height, slab_rows});
    }

    Buffer columns_to_batches(const char* name, const Spectrum& input, const Gain* gain, Size kept) {
        const Size whole_batches{input.size.width, round_up(kept.height, 2 * device_.lanes())};
        Buffer batched = allocate_spectrum(device_, whole_batches, input.count).buffer;
        columns_back(name, batched, input, gain, kept.height, kInBatches);
        return batched;
    }

    Planes rows_inverse(const Buffer& bins, int width, int count, Size kept, int slab_rows) {
        Planes planes = device_.allocate_planes(kept, count);
        rows_inverse(samples_of(planes), 0, count, bins, width, slab_count(device_, width), slab_rows);
        return planes;
    }

    void rows_inverse(const Samples& picture, int first_plane, int count, const Buffer& bins, int length, int slabs,
                      int slab_rows) {
        const auto [width, height] = picture.size;
        run("rows_inverse", length, row_batches(height) * count,
            bins.bytes() + picture.size.area() * count * picture.bytes_each,
            {picture.buffer, width, height, picture.bytes_each, picture.count, first_plane, picture.white, bins, slabs,
             count, slab_rows});
    }

    void run(const char* name, int length, int task_count, std::size_t bytes_moved,
             const std::vector<KernelArgument>& own_arguments) {
        const DeviceLine& line = lines_.find_or_make(length, [&] { return upload_line(device_, length); });
        const int workers = std::min(task_count, device_.info().compute_units);
        const std::size_t bytes = scratch_bytes(workers, line.shape.work_length);
        const Buffer scratch = bytes <= kKeptScratchBytes ? kept_scratch_ : device_.allocate(bytes);
        const int streams = bytes_moved > kMostCachedBytes ? 1 : 0;
        std::vector<KernelArgument> arguments = {counter_,    scratch,      streams,    line.shape,
                                                 line.passes, line.factors, line.places};
        arguments.insert(arguments.end(), own_arguments.begin(), own_arguments.end());
        device_.launch({"fft/fused_cpu.cl", name}, tasks(workers), bytes_moved, arguments);
    }

    Device& device_;
    Buffer counter_;
    Buffer kept_scratch_;
    RecentPlans<int, DeviceLine> lines_;
};

}  // namespace

std::unique_ptr<SampleFilter> make_fused_cpu_fft(Device& device) { return std::make_unique<FusedCpuFft>(device); }

}  // namespace wavelens
