#include <cstring>

#include <opencv2/core.hpp>

#include "engine/fft/transpose.hpp"
#include "tests/bench/benchmark.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

void copy_on_all_cores(const std::vector<float>& from, std::vector<float>& to) {
    const auto copy_part = [&](const cv::Range& part) {
        std::memcpy(&to[part.start], &from[part.start], part.size() * sizeof(float));
    };
    cv::parallel_for_({0, static_cast<int>(from.size())}, copy_part, cv::getNumThreads());
}

void race_transposes(Device& device, Size size) {
    std::vector<float> values = noise_values(size.area(), 1);
    std::vector<float> copied_values(values.size());
    const Planes planes{device.upload(values), size, 1};
    const Buffer copied = device.allocate(planes.bytes());
    const Size vectors{size.width / 4, size.height};
    std::vector<Contender> contenders = {{"transpose", [&] { transpose(device, planes); }},
                                         {"the driver's copy", [&] { device.copy(planes.buffer); }}};
    contenders.push_back({"a copy kernel", [&] {
                              device.launch({"lab/copy.cl", "copy_floats"}, device.cover(vectors), 2 * planes.bytes(),
                                            {copied, planes, vectors.width, vectors.height});
                          }});
    if (device.info().kind == DeviceKind::Cpu) {
        contenders.push_back({"memcpy on all cores", [&] { copy_on_all_cores(values, copied_values); }});
    }
    const std::vector<double> times = race(fmt::format("Transpose, {}x{} floats", size.width, size.height), contenders);
    fmt::print("  {:.0f}% of the fastest copy\n", 100 * *std::min_element(times.begin() + 1, times.end()) / times[0]);

    // A GPU that waited for OpenCV's turn would start ours cold, so OpenCV only checks the result.
    cv::Mat expected;
    cv::transpose(cv::Mat(size.height, size.width, CV_32F, values.data()), expected);
    if (device.download<float>(transpose(device, planes).buffer) != std::vector<float>(expected.reshape(1, 1))) {
        throw Error("our transpose and OpenCV's differ");
    }
}

Benchmark declare_transpose() {
    return {"transpose", "beside a copy", [](Session& session) {
                for (const Size size : {Size{4096, 4096}, Size{6000, 4000}, Size{2480, 3508}, Size{4099, 4099}}) {
                    race_transposes(session.device(), size);
                }
            }};
}

const Registered<Benchmark> kTranspose(declare_transpose);

}  // namespace
}  // namespace wavelens
