#include "engine/fft/fft.hpp"

#include <algorithm>
#include <bit>
#include <thread>

#include <gtest/gtest.h>

#include "engine/fft/backends.hpp"
#include "engine/fft/fused_gpu.hpp"
#include "engine/fft/line_plan.hpp"
#include "tests/engine/fft/reference_dft.hpp"
#include "tests/support/device.hpp"
#include "tests/support/gains.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

constexpr double kLargestError = 2e-6;

/// Adds up a relative L2 error.
class RelativeError {
public:
    void add(std::complex<double> value, std::complex<double> expected) {
        error_ += std::norm(value - expected);
        energy_ += std::norm(expected);
    }
    double value() const { return std::sqrt(error_ / energy_); }

private:
    double error_ = 0;
    double energy_ = 0;
};

double error_of_planes(Device& device, const Planes& planes, const std::vector<float>& expected) {
    const std::vector<float> values = device.download<float>(planes.buffer);
    RelativeError error;
    for (std::size_t i = 0; i < expected.size(); ++i) error.add(values.at(i), expected[i]);
    return error.value();
}

/// Forward against the reference; then inverse, and a whole filter, against the input. Returns the worst error.
double check_transforms(Device& device, Fft& fft, Size size, int count = 1) {
    SCOPED_TRACE(testing::Message() << size.width << " x " << size.height);
    const std::vector<float> values = noise_values(size.area() * count, size.width * 1000 + size.height);
    const Planes planes{device.upload(values), size, count};
    const Spectrum spectrum = fft.forward(planes);

    const std::vector<std::complex<float>> bins = download_spectrum(device, spectrum);
    RelativeError forward;
    auto bin = bins.begin();
    for (int plane = 0; plane < count; ++plane) {
        const auto expected = reference_dft(std::span(values).subspan(plane * size.area(), size.area()), size);
        for (int row = 0; row < size.height; ++row) {
            for (int column = 0; column <= size.width / 2; ++column) {
                forward.add(*bin++, expected[std::size_t(row) * size.width + column]);
            }
        }
    }
    const double inverse = error_of_planes(device, fft.inverse(spectrum, nullptr, size), values);
    const double filter = error_of_planes(device, fft.filter(planes, unit_gain(device, size), size), values);
    EXPECT_LT(forward.value(), kLargestError);
    EXPECT_LT(inverse, kLargestError);
    EXPECT_LT(filter, kLargestError);
    return std::max({forward.value(), inverse, filter});
}

enum class Path { FusedCpu, FusedGpu, Clfft };

class FftTest : public testing::TestWithParam<Path> {
protected:
    void SetUp() override {
        if (GetParam() == Path::Clfft) {
            SKIP_IF_SIMULATED();
        }
        fft_ = make_fft(device_, GetParam() == Path::Clfft ? FftBackend::Clfft : FftBackend::Fused);
    }

    /// On a CPU, clFFT compiles for seconds at each length. WAVELENS_EVERY_LENGTH waits for that.
    bool compiles_slowly() const {
        return GetParam() == Path::Clfft && device_.info().kind == DeviceKind::Cpu &&
               std::getenv("WAVELENS_EVERY_LENGTH") == nullptr;
    }

    void check(Size size, int count = 1) {
        worst_ = std::max(worst_, check_transforms(device_, *fft_, size, count));
        RecordProperty("worst_error", fmt::format("{:.2g}", worst_));
    }

    Device& device_ = GetParam() == Path::Clfft ? test_device() : device_shaped(GetParam() == Path::FusedGpu);
    std::unique_ptr<Fft> fft_;
    double worst_ = 0;
};

TEST_P(FftTest, TinyAndPrimeSizes) {
    check({1, 1});
    check({12, 67}, 2);
    if (compiles_slowly()) return;
    check({1, 97});
    check({97, 1});
    check({35, 16});
}

TEST_P(FftTest, EveryLengthFrom1To300) {
    SKIP_IF_SIMULATED();
    for (int length = 1; length <= 300; ++length) {
        // These share one program of length 256, through Bluestein's method.
        const bool shares_a_program = length > 64 && length <= 128 && prime_factors(length).back() > 13;
        if (!compiles_slowly()) check({length, 301 - length});
        if (compiles_slowly() && shares_a_program) check({12, length});
    }
}

TEST_P(FftTest, LargeSizes) {
    SKIP_IF_SIMULATED();
    if (compiles_slowly()) return check({8192, 12});
    for (const Size size : {Size{2480, 3508}, Size{4099, 4099}, Size{8192, 33}, Size{40, 6000}, Size{65535, 2},
                            Size{3, 65521}, Size{61 * 59, 7 * 11 * 13}, Size{1680, 2646}}) {
        check(size);
    }
}

TEST_P(FftTest, InverseAppliesTheGainAndCrops) {
    constexpr Size kSize{12, 67};
    constexpr Size kKept{7, 19};
    // 1 + cos(2π (fx + 2 fy)) adds half of the neighbours at ±(1, 2).
    const Gain gain = gain_from(device_, kSize, [=](int column, int row) {
        return 1 + wave(column, row, {1.0 / kSize.width, 2.0 / kSize.height});
    });
    const std::vector<float> values = noise_values(2 * kSize.area(), 5);
    const auto at = [&](int plane, int x, int y) {
        return values[(plane * kSize.height + (y + kSize.height) % kSize.height) * kSize.width +
                      (x + kSize.width) % kSize.width];
    };
    std::vector<float> expected;
    for (int plane = 0; plane < 2; ++plane) {
        for (int y = 0; y < kKept.height; ++y) {
            for (int x = 0; x < kKept.width; ++x) {
                expected.push_back(at(plane, x, y) + (at(plane, x + 1, y + 2) + at(plane, x - 1, y - 2)) / 2);
            }
        }
    }
    const Planes planes{device_.upload(values), kSize, 2};
    EXPECT_LT(error_of_planes(device_, fft_->filter(planes, gain, kKept), expected), kLargestError);
    EXPECT_LT(error_of_planes(device_, fft_->inverse(fft_->forward(planes), &gain, kKept), expected), kLargestError);
}

std::string path_name(const testing::TestParamInfo<Path>& test) {
    return std::array{"FusedCpu", "FusedGpu", "Clfft"}.at(test.index);
}

INSTANTIATE_TEST_SUITE_P(Paths, FftTest, testing::Values(Path::FusedCpu, Path::FusedGpu, Path::Clfft), path_name);

/// A gain of 2 on 16-bit colour, whose margins are far brighter than it is.
void check_integers(Device& device, SampleFilter& fft, Size size, Size transform) {
    const Gain gain = unit_gain(device, transform);
    device.fill(gain.buffer, std::bit_cast<std::uint32_t>(2.0F));
    const Image image = noise_image(size, {.type = SampleType::U16, .channels = 3}, 7);
    const auto margin = [&](Size extent) {
        return Planes{device.upload(std::vector<float>(3 * extent.area(), 70'000)), extent, 3};
    };
    const Margins margins{margin({size.height, transform.width - size.width}),
                          margin({transform.width, transform.height - size.height})};
    const auto doubled = device.download<std::uint16_t>(
        fft.filter_samples({device.upload_bytes(image.bytes()), size, 3, 2, 65535}, margins, gain, {}));
    ASSERT_EQ(doubled.size(), 3 * size.area());
    for (std::size_t i = 0; i < doubled.size(); ++i) {
        ASSERT_EQ(doubled[i], std::min(2 * image.row<std::uint16_t>(0)[i], 65535));
    }
}

TEST(FusedFft, OnAGpuConvertsIntegersOnTheWay) {
    Device& device = device_shaped(true);
    const std::unique_ptr<SampleFilter> fft = make_fused_gpu_fft(device, kNeverTune);
    check_integers(device, *fft, {11, 3}, {11, 3});
    check_integers(device, *fft, {11, 3}, {13, 6});
}

TEST(FusedFft, OnACpuConvertsIntegersOnTheWay) {
    Device& device = device_shaped(false);
    const std::unique_ptr<SampleFilter> fft = make_fused_cpu_fft(device);
    check_integers(device, *fft, {11, 3}, {11, 3});
    check_integers(device, *fft, {11, 3}, {13, 6});
    if (simulated()) return;
    check_integers(device, *fft, {101, 53}, {128, 71});
    // Halved, with each way of lying in a word, and with rows that end inside a tile.
    for (const int channels : {1, 2, 3, 5}) {
        for (const Size size : {Size{1, 1}, Size{64, 32}, Size{131, 37}}) {
            const Image image = noise_image(size, {.channels = channels}, 7);
            std::vector<std::uint8_t> even(image.bytes().size());
            for (std::size_t i = 0; i < even.size(); ++i) even[i] = image.row<std::uint8_t>(0)[i] & ~1;
            const Gain gain = unit_gain(device, size);
            device.fill(gain.buffer, std::bit_cast<std::uint32_t>(0.5F));
            const Buffer halved = fft->filter_samples({device.upload(even), size, channels, 1, 255}, {}, gain, {});
            for (std::uint8_t& sample : even) sample /= 2;
            ASSERT_EQ(device.download<std::uint8_t>(halved), even) << channels << " channels, " << size.width;
        }
    }
}

TEST(FusedFft, OnACpuLeavesOutTheColumnsThatAGainCloses) {
    SKIP_IF_SIMULATED();
    Device& device = device_shaped(false);
    const std::unique_ptr<SampleFilter> fft = make_fused_cpu_fft(device);
    for (const Size size : {Size{1021, 601}, Size{1024, 540}}) {
        // The last open column is the first of its slab, the last of one, or the last but one of all.
        for (const int open : {0, 31, 32, size.width / 2 - 1}) {
            const Gain gain = gain_from(device, size, [=](int column, int /*row*/) { return column <= open ? 1 : 0; });
            std::vector<float> values, expected;
            for (int i = 0; i < size.width * size.height; ++i) {
                const auto across = [&](int cycles) {
                    return wave(i % size.width, i / size.width, {double(cycles) / size.width, 3.0 / size.height});
                };
                expected.push_back(static_cast<float>(across(open)));
                values.push_back(static_cast<float>(across(open) + across(open + 1)));
            }
            const Buffer result = fft->filter_samples(samples_of({device.upload(values), size, 1}), {}, gain, {});
            EXPECT_LT(error_of_planes(device, {result, size, 1}, expected), kLargestError) << open;
        }
    }
}

/// A device of the GPU's shape, and what it has logged.
class GpuFftTest : public testing::Test {
protected:
    void open(Tuning tuning, DeviceOptions options = {}) {
        options.canaries = test_options().device.canaries;
        options.gpu_shape = true;
        device_.emplace(test_device().info(), options,
                        Monitor{.log = [this](const LogRecord& record) { log_.push_back(record); }});
        fft_ = make_fused_gpu_fft(*device_, tuning);
    }

    auto launches_of(const std::string& name) const { return std::ranges::count(log_, name, &LogRecord::name); }

    /// Each length is five programs, which a CPU compiles for seconds.
    static bool compiles_slowly() {
        return test_device().info().kind == DeviceKind::Cpu && std::getenv("WAVELENS_EVERY_LENGTH") == nullptr;
    }

    std::vector<LogRecord> log_;
    std::optional<Device> device_;
    std::unique_ptr<SampleFilter> fft_;
};

TEST_F(GpuFftTest, LinesThatDoNotFitLocalMemoryGoInChunks) {
    // Room for 30 elements.
    open(kNeverTune, {.local_memory_bytes = 512});
    check_transforms(*device_, *fft_, {37, 48});
    if (simulated()) return;
    for (int length = 1; length <= 300; ++length)
        check_transforms(*device_, *fft_, {length, 301 - length}, 1 + length % 2);
    check_transforms(*device_, *fft_, {8192, 3});
}

TEST_F(GpuFftTest, KeepsToASmallDevicesLimits) {
    SKIP_IF_SIMULATED();
    open(compiles_slowly() ? kNeverTune : kTuneAtOnce, {.local_memory_bytes = 16 << 10, .kernel_work_group = 64});
    for (const Size size : {Size{8192, 67}, Size{67, 3508}, Size{4099, 12}, Size{2048, 5}}) {
        check_transforms(*device_, *fft_, size);
    }
}

TEST_F(GpuFftTest, TunedProgramsAgreeWithTheReference) {
    SKIP_IF_SIMULATED();
    // The longest lines need more local memory than WAVELENS_SMALL_GPU leaves.
    open(kTuneAtOnce, {.local_memory_bytes = list_devices().at(0).local_memory_bytes});
    std::vector<Size> sizes = {{257, 31 * 9}};
    // Between them, every radix.
    if (!compiles_slowly()) {
        sizes.insert(sizes.end(), {{2480, 3508},
                                   {29 * 28, 26 * 25},
                                   {24 * 23, 22 * 21},
                                   {19 * 18, 17 * 16},
                                   {6000, 1024},
                                   {13 * 11 * 7, 14 * 12 * 10},
                                   {8192, 15 * 20}});
    }
    for (const Size size : sizes) check_transforms(*device_, *fft_, size, 2);
    EXPECT_EQ(launches_of("transform_lines"), 0);
}

TEST_F(GpuFftTest, ALengthThatRecursIsTunedInTheBackground) {
    SKIP_IF_SIMULATED();
    const std::string& platform = test_device().info().platform;
    if (std::thread::hardware_concurrency() < 2 || (platform != "NVIDIA CUDA" && !platform.starts_with("Portable")))
        GTEST_SKIP() << "needs a spare core and a driver with a cache";
    constexpr Size kSize{256, 2};
    open({.after_elements = 3 * kSize.width}, {.worker_program = test_options().device.worker_program});
    const Planes planes{device_->upload(noise_values(kSize.area(), 1)), kSize, 1};
    for (int use = 0; use < 3; ++use) fft_->forward(planes);
    EXPECT_EQ(launches_of("fft/tuned_lines.cl"), 0);
    for (int tries = 0; tries < 3000 && launches_of("transform_tuned_lines") == 0; ++tries) {
        fft_->forward(planes);
        std::this_thread::sleep_for(std::chrono::milliseconds(40));
    }
    EXPECT_EQ(launches_of("transform_tuned_lines"), 1);
    check_transforms(*device_, *fft_, kSize);
}

TEST_F(GpuFftTest, TunedProgramsConvertIntegersAndReadMargins) {
    open(kTuneAtOnce);
    for (const int width : {251, 101}) check_integers(*device_, *fft_, {width, 3}, {256, 4});
    EXPECT_EQ(launches_of("transform_tuned_lines"), 4);
}

TEST(FusedFft, WorksWithTheOtherVectorWidth) {
    SKIP_IF_SIMULATED();
    Device device(test_device().info(),
                  {.canaries = true, .gpu_shape = false, .lanes = test_device().lanes() == 8 ? 16 : 8}, {});
    const std::unique_ptr<Fft> fft = make_fft(device, FftBackend::Fused);
    for (const Size size : {Size{1, 1}, Size{67, 70}, Size{480, 134}}) check_transforms(device, *fft, size, 2);
}

TEST(FusedFft, ANewSizeCompilesNothing) {
    const std::unique_ptr<Fft> fft = make_fft(test_device(), FftBackend::Fused);
    check_transforms(test_device(), *fft, {4, 3});
    test_log().clear();
    check_transforms(test_device(), *fft, {7, 10});
    if (!simulated()) check_transforms(test_device(), *fft, {7019, 301});
    ASSERT_FALSE(test_log().empty());
    for (const LogRecord& record : test_log()) {
        EXPECT_NE(record.type, LogType::Build);
        if (record.file == "fft/fused_cpu.cl") {
            EXPECT_EQ(record.local, (std::vector<std::size_t>{1, 1}));
        }
    }
}

}  // namespace
}  // namespace wavelens
