#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "tests/engine/fft/reference_dft.hpp"
#include "tests/support/device.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

using Bin = std::complex<double>;

Image centred_picture(const std::vector<Bin>& bins, Size size, const std::function<double(Bin)>& value) {
    return float_picture(size, [&](int x, int y) {
        const int column = (x + size.width - size.width / 2) % size.width;
        const int row = (y + size.height - size.height / 2) % size.height;
        return value(bins[row * size.width + column]);
    });
}

Image float_noise(Size size) { return noise_image(size, {.type = SampleType::F32}, 11); }

TEST(SpectrumStep, EveryKindMatchesTheReferenceAndIsCentred) {
    const std::vector<std::pair<const char*, std::function<double(Bin)>>> kinds = {
        {"kind=magnitude,scale=linear", [](Bin bin) { return std::abs(bin); }},
        {"kind=power,scale=log", [](Bin bin) { return std::log1p(std::norm(bin)); }},
        {"kind=real,scale=linear", [](Bin bin) { return bin.real(); }},
        {"kind=imag,scale=log", [](Bin bin) { return std::copysign(std::log1p(std::abs(bin.imag())), bin.imag()); }},
        {"kind=phase", [](Bin bin) { return std::arg(bin); }}};
    for (const Size size : {Size{1, 1}, Size{11, 11}, Size{18, 7}}) {
        const Image image = float_noise(size);
        const std::vector<Bin> bins = reference_dft({image.row<float>(0), size.area()}, size);
        for (const auto& [kind, value] : kinds) {
            // A real bin's phase may come out as π or -π.
            if (kind == std::string("kind=phase") && size.width % 2 == 0) continue;
            const Image result = filtered(image, {fmt::format("spectrum:{},edge=wrap", kind)});
            EXPECT_LT(largest_difference(result, centred_picture(bins, size, value)), 1e-4) << kind << size.width;
        }
        if (simulated() && size.width > 1) break;
    }
}

/// Moisan's split from its definition, through the 2-D transform of the whole boundary image.
std::vector<Bin> periodic_part(const Image& image) {
    const auto [width, height] = image.size();
    std::vector<float> boundary(image.size().area());
    for (int i = 0; i < width * height; ++i) {
        const int x = i % width;
        const int y = i / width;
        if (x == 0 || x == width - 1) boundary[i] += image.sample(width - 1 - x, y) - image.sample(x, y);
        if (y == 0 || y == height - 1) boundary[i] += image.sample(x, height - 1 - y) - image.sample(x, y);
    }
    std::vector<Bin> bins = reference_dft({image.row<float>(0), boundary.size()}, image.size());
    const std::vector<Bin> source = reference_dft(boundary, image.size());
    for (int i = 1; i < width * height; ++i) {
        const int row = i / width;
        bins[i] -= source[i] / (2 * wave(i % width, 0, {1.0 / width, 0}) + 2 * wave(0, row, {0, 1.0 / height}) - 4);
    }
    return bins;
}

TEST(SpectrumStep, AutoEdgeIsMoisansPeriodicPart) {
    for (const Size size : {Size{1, 1}, Size{1, 7}, Size{19, 6}, Size{36, 13}}) {
        const Image image = float_noise(size);
        const std::vector<Bin> bins = periodic_part(image);
        EXPECT_LT(largest_difference(filtered(image, {"spectrum:kind=real,scale=linear"}),
                                     centred_picture(bins, size, [](Bin bin) { return bin.real(); })),
                  1e-4);
        EXPECT_LT(largest_difference(filtered(image, {"spectrum:kind=imag,scale=linear"}),
                                     centred_picture(bins, size, [](Bin bin) { return bin.imag(); })),
                  1e-4);
        if (simulated() && size.width > 1) break;
    }
}

TEST(SpectrumStep, AutoEdgeHasNoCross) {
    SKIP_IF_SIMULATED();
    const Image ramp = float_picture({90, 61}, [](int x, int y) { return x + 2 * y; });
    const float cross = filtered(ramp, {"spectrum:scale=linear,edge=wrap"}).sample(70, 30);
    EXPECT_LT(filtered(ramp, {"spectrum:scale=linear"}).sample(70, 30), cross / 50);
}

TEST(SpectrumStep, InverseUndoesAComplexSpectrum) {
    for (const Size size : {Size{1, 1}, Size{7, 6}, Size{18, 5}}) {
        const Image image = noise_image(size, {.type = SampleType::F32, .channels = 3}, 2);
        EXPECT_TRUE(filtered(image, {"spectrum:kind=complex"}).format().complex);
        EXPECT_LT(largest_difference(filtered(image, {"spectrum:kind=complex,edge=wrap", "inverse"}), image), 1e-5);
        if (simulated() && size.width > 1) break;
    }
}

TEST(SpectrumStep, TheWrongKindOfInputIsNamed) {
    const Image image = float_noise({4, 4});
    EXPECT_THAT(error_of([&] { filtered(image, {"inverse"}); }), HasSubstr("needs a complex spectrum"));
    EXPECT_THAT(error_of([&] {
                    filtered(image, {"spectrum:kind=complex", "lowpass"});
                }),
                HasSubstr("step 2 (lowpass): this needs a picture"));
}

}  // namespace
}  // namespace wavelens
