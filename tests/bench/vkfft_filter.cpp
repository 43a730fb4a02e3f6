#include "tests/bench/vkfft_filter.hpp"

#ifdef WAVELENS_HAVE_VKFFT

#include <complex>

#include "engine/compute/opencl.hpp"

// 30,000 lines of code generator, whose speed is not measured.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("O0")
#endif
#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace wavelens {
namespace {

// Four pixels, or one bin, a work-item. Rows of floats have two more, as an in-place real transform needs.
constexpr const char* kGlueSource = R"(
kernel void widen(global float2* rows, global const uchar4* samples, int quads) {
    const size_t x = get_global_id(0), y = get_global_id(1);
    if (x >= quads) return;
    const float4 values = convert_float4(samples[y * quads + x]);
    rows[y * (2 * quads + 1) + 2 * x] = values.lo;
    rows[y * (2 * quads + 1) + 2 * x + 1] = values.hi;
}
kernel void narrow(global const float2* rows, global uchar4* samples, int quads) {
    const size_t x = get_global_id(0), y = get_global_id(1), first = y * (2 * quads + 1) + 2 * x;
    if (x < quads) samples[y * quads + x] = convert_uchar4_sat_rte((float4)(rows[first], rows[first + 1]));
}
kernel void multiply(global float4* bins, global const float2* gain, int pairs) {
    const size_t i = get_global_id(0);
    if (i < pairs) bins[i] *= gain[i].xxyy;
}
)";

constexpr int kForward = -1;
constexpr int kInverse = 1;

void check_vkfft(VkFFTResult result) {
    if (result != VKFFT_SUCCESS) throw Error("VkFFT error {}", static_cast<int>(result));
}

}  // namespace

struct VkFftFilter::State {
    State(Device& on, Size of, bool folds)
        : device(on),
          size(of),
          folds_gain(folds),
          context(on.context_handle(), true),
          queue(on.queue_handle(), true),
          handle(queue.getInfo<CL_QUEUE_DEVICE>()),
          glue(context, kGlueSource, true),
          widen(glue, "widen"),
          narrow(glue, "narrow"),
          multiply(glue, "multiply") {}
    ~State() { deleteVkFFT(&application); }

    void transform(int direction) {
        VkFFTLaunchParams launch{};
        launch.commandQueue = &queue();
        check_vkfft(VkFFTAppend(&application, direction, &launch));
    }

    void enqueue(cl::Kernel& kernel, cl_mem other, int count, int rows) const {
        kernel.setArg(0, sizeof(cl_mem), &work_memory);
        kernel.setArg(1, sizeof(cl_mem), &other);
        kernel.setArg(2, count);
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(round_up(count, 256), rows), cl::NDRange(256, 1));
    }

    Device& device;
    Size size;
    bool folds_gain;
    cl::Context context;
    cl::CommandQueue queue;
    cl::Device handle;
    cl::Program glue;
    cl::Kernel widen, narrow, multiply;
    Buffer work, gain;
    // VkFFT keeps pointers to these.
    cl_mem work_memory = nullptr, gain_memory = nullptr;
    std::uint64_t work_bytes = 0;
    VkFFTApplication application{};
};

VkFftFilter::VkFftFilter(Device& device, Size size, const std::vector<float>& impulse_response,
                         const VkFftSettings& settings)
    : state_(std::make_unique<State>(device, size, settings.convolution)) {
    State& state = *state_;
    std::vector<float> padded(Size{size.width + 2, size.height}.area());
    for (std::size_t row = 0; row < std::size_t(size.height); ++row) {
        std::copy_n(&impulse_response[row * size.width], size.width, &padded[row * (size.width + 2)]);
    }
    state.work = device.upload(padded);
    state.work_bytes = state.work.bytes();
    state.work_memory = state.work.handle();

    VkFFTConfiguration configuration{};
    configuration.FFTdim = 2;
    configuration.size[0] = size.width;
    configuration.size[1] = size.height;
    configuration.device = &state.handle();
    configuration.context = &state.context();
    configuration.buffer = &state.work_memory;
    configuration.bufferSize = &state.work_bytes;
    configuration.performR2C = 1;
    configuration.normalize = 1;
    configuration.useLUT = settings.tables ? 1 : 0;
    configuration.performBandwidthBoost = settings.bandwidth_boost;
    configuration.kernelConvolution = state.folds_gain ? 1 : 0;
    check_vkfft(initializeVkFFT(&state.application, configuration));
    state.transform(kForward);
    state.queue.finish();

    if (!state.folds_gain) {
        std::vector<float> factors;
        for (const std::complex<float> bin : device.download<std::complex<float>>(state.work)) {
            factors.push_back(bin.real());
        }
        state.gain = device.upload(factors);
        state.gain_memory = state.gain.handle();
        return;
    }
    state.gain = device.copy(state.work);
    state.gain_memory = state.gain.handle();
    deleteVkFFT(&state.application);
    state.application = {};
    configuration.kernelConvolution = 0;
    configuration.performConvolution = 1;
    configuration.kernel = &state.gain_memory;
    configuration.kernelSize = &state.work_bytes;
    check_vkfft(initializeVkFFT(&state.application, configuration));
}

Buffer VkFftFilter::run(const Buffer& samples) {
    State& state = *state_;
    const auto [width, height] = state.size;
    Buffer result = state.device.allocate(samples.bytes());
    state.enqueue(state.widen, samples.handle(), width / 4, height);
    state.transform(kForward);
    if (!state.folds_gain) {
        state.enqueue(state.multiply, state.gain_memory, (width / 2 + 1) * height / 2, 1);
        state.transform(kInverse);
    }
    state.enqueue(state.narrow, result.handle(), width / 4, height);
    state.queue.finish();
    return result;
}

}  // namespace wavelens

#else

namespace wavelens {

struct VkFftFilter::State {};

VkFftFilter::VkFftFilter(Device&, Size, const std::vector<float>&, const VkFftSettings&) {
    throw Error("VkFFT was not installed when this was built");
}
Buffer VkFftFilter::run(const Buffer&) { return {}; }

}  // namespace wavelens

#endif

namespace wavelens {

VkFftFilter::~VkFftFilter() = default;

std::string VkFftSettings::name() const {
    return fmt::format("convolution {:d}, tables {:d}, boost {}", convolution, tables, bandwidth_boost);
}

std::vector<VkFftSettings> vkfft_settings() {
    std::vector<VkFftSettings> all;
    for (const bool convolution : {false, true}) {
        for (const bool tables : {false, true}) {
            for (const int boost : {0, 2, 4}) all.push_back({convolution, tables, boost});
        }
    }
    return all;
}

}  // namespace wavelens
