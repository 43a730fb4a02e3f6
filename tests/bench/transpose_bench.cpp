#include <opencv2/core.hpp>

#include "engine/fft/transpose.hpp"
#include "tests/bench/benchmark.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

void race_transposes(Session& session) {
    Device& device = session.device();
    for (const Size size : {Size{4096, 4096}, Size{6000, 4000}, Size{4099, 4099}}) {
        std::vector<float> values = noise_values(size.area(), 1);
        const cv::Mat input(size.height, size.width, CV_32F, values.data());
        const Planes planes{device.upload(values), size, 1};
        cv::Mat expected;
        // A GPU that waited for OpenCV's turn would start ours cold, so OpenCV only checks the result.
        cv::transpose(input, expected);
        race(fmt::format("Transpose, {}x{} floats", size.width, size.height),
             {{"transpose", [&] { transpose(device, planes); }},
              {"the driver's copy", [&] { device.copy(planes.buffer); }}});
        if (device.download<float>(transpose(device, planes).buffer) != std::vector<float>(expected.reshape(1, 1))) {
            throw Error("our transpose and OpenCV's differ");
        }
    }
}

Benchmark declare_transpose() { return {"transpose", "beside a copy", race_transposes}; }

const Registered<Benchmark> kTranspose(declare_transpose);

}  // namespace
}  // namespace wavelens
