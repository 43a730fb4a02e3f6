// A whole filter with 8-bit input and output on a GPU, by the wall clock.

#include <algorithm>

#include "engine/fft/sample_filter.hpp"
#include "tests/bench/benchmark.hpp"
#include "tests/bench/filter_gain.hpp"
#include "tests/bench/vkfft_filter.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

bool within_one_level(const std::vector<std::uint8_t>& first, const std::vector<std::uint8_t>& second) {
    return std::ranges::equal(first, second, [](int a, int b) { return std::abs(a - b) <= 1; });
}

void race_gpu_filters(Device& device, Size size) {
    const Image image = noise_image(size, {}, 1);
    const Buffer samples = device.upload_bytes(image.bytes());
    const DeviceImage planes = as_image(device, upload(device, image));
    const Gain gain = gain_on_device(device, size);
    const std::unique_ptr<Fft> fused = make_fft(device, FftBackend::Fused);
    const std::unique_ptr<Fft> clfft = make_fft(device, FftBackend::Clfft);
    auto& integers = dynamic_cast<SampleFilter&>(*fused);
    const auto ours = device.download<std::uint8_t>(integers.filter_samples(samples, {}, gain));

    std::vector<Contender> contenders = {{"fused", [&] { integers.filter_samples(samples, {}, gain); }}};
    for (const bool folds_gain : {false, true}) {
        for (const bool tables : {false, true}) {
            const std::string name =
                fmt::format("VkFFT{}{}", folds_gain ? ", convolution" : "", tables ? ", tables" : "");
            try {
                const auto vkfft = std::make_shared<VkFftFilter>(device, size, folds_gain, tables);
                if (!within_one_level(ours, device.download<std::uint8_t>(vkfft->run(samples)))) {
                    throw Error("its result is not ours");
                }
                contenders.push_back({name, [vkfft, &samples] { vkfft->run(samples); }});
            } catch (const Error& error) {
                fmt::print("\n{} is left out: {}", name, error.what());
            }
        }
    }
    Image result(size, {});
    contenders.push_back({"fused, float", [&] { fused->filter(planes.planes, gain, size); }});
    contenders.push_back({"clfft, float", [&] { clfft->filter(planes.planes, gain, size); }});
    contenders.push_back({"fused, with transfers", [&] {
                              const Buffer filtered =
                                  integers.filter_samples(device.upload_bytes(image.bytes()), {}, gain);
                              device.download_bytes(filtered, result.bytes());
                          }});
    race(fmt::format("8-bit filter, {}x{}", size.width, size.height), contenders);

    const auto checked = std::get<Image>(download(device, planes.with(clfft->filter(planes.planes, gain, size))));
    if (!within_one_level(ours, {checked.row<std::uint8_t>(0), checked.row<std::uint8_t>(size.height)})) {
        throw Error("fused and clfft differ");
    }
}

Benchmark declare_gpu_filter() {
    return {"gpu-filter", "8 bits in and out on a GPU, beside VkFFT", [](Session& session) {
                if (!session.device().gpu_shape()) return fmt::print("\ngpu-filter is left out: it needs a GPU.\n");
                for (const Size size : {Size{4096, 4096}, Size{6000, 4000}, Size{8192, 8192}, Size{2480, 3508}}) {
                    race_gpu_filters(session.device(), size);
                }
            }};
}

const Registered<Benchmark> kGpuFilter(declare_gpu_filter);

}  // namespace
}  // namespace wavelens
