#include "engine/fft/transpose.hpp"

#include <numeric>

#include <gtest/gtest.h>

#include "tests/support/device.hpp"

namespace wavelens {
namespace {

/// Distinct words, which as floats are signalling NaNs: arithmetic would change them.
std::vector<std::uint32_t> numbered_words(std::size_t count) {
    std::vector<std::uint32_t> words(count);
    std::iota(words.begin(), words.end(), 0x7F800001);
    return words;
}

std::vector<std::uint32_t> plainly_transposed(const std::vector<std::uint32_t>& words, Size size, int words_each) {
    std::vector<std::uint32_t> turned(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::size_t element = i / words_each % size.area();
        const std::size_t target = element % size.width * size.height + element / size.width;
        turned[i + (target - element) * words_each] = words[i];
    }
    return turned;
}

class TransposeTest : public testing::TestWithParam<bool> {};

TEST_P(TransposeTest, IsExactAtAnySize) {
    Device& device = device_shaped(GetParam());
    std::vector<Size> sizes = {{1, 1}, {1, 37}, {37, 1}, {17, 16}, {33, 35}};
    if (!simulated()) sizes.insert(sizes.end(), {{256, 512}, {263, 521}, {1009, 48}, {2, 1021}, {40, 255}, {40, 264}});
    for (const Size size : sizes) {
        SCOPED_TRACE(testing::Message() << size.width << " x " << size.height);
        const std::vector<std::uint32_t> words = numbered_words(2 * size.area());
        const Buffer buffer = device.upload(words);
        const Planes turned = transpose(device, {buffer, size, 2});
        EXPECT_EQ(turned.size, size.transposed());
        EXPECT_EQ(device.download<std::uint32_t>(turned.buffer), plainly_transposed(words, size, 1));
        EXPECT_EQ(device.download<std::uint32_t>(transpose_complex(device, buffer, size)),
                  plainly_transposed(words, size, 2));
    }
}

INSTANTIATE_TEST_SUITE_P(Shapes, TransposeTest, testing::Bool(),
                         [](const auto& test) { return test.param ? "LocalTiles" : "RegisterTiles"; });

}  // namespace
}  // namespace wavelens
