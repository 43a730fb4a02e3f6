#include "engine/render/spectrum_view.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include <gtest/gtest.h>

#include "engine/render/snap.hpp"
#include "tests/support/device.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

Viewport all_frequencies(int side) { return {{side, side}, {-0.5, -0.5}, {1.0 / side, 1.0 / side}}; }

/// One cell for each bin, in the order of a plot's values.
Viewport all_bins(Size size) {
    const Size cells{size.width / 2 * 2 + 1, size.height / 2 * 2 + 1};
    return {cells,
            {-0.5 * cells.width / size.width, -0.5 * cells.height / size.height},
            {1.0 / size.width, 1.0 / size.height}};
}

SpectrumView spectrum_view_of(const Image& image, const std::vector<std::string>& steps, SpectrumRequest request) {
    const Document document = document_of(image, steps);
    request.span = spectrum_span(document.recipe, 0);
    return render_spectrum(test_session(), document, request);
}

const std::uint8_t* pixel_at_frequency(const SpectrumView& view, Point frequency) {
    const auto [size, origin, step] = view.picture.viewport;
    return &view.picture.rgba.at(
        4 * (int((frequency.y - origin.y) / step.y) * size.width + int((frequency.x - origin.x) / step.x)));
}

std::complex<double> direct_bin(const Image& image, std::optional<int> channel, int column, int row) {
    const auto [width, height] = image.size();
    std::complex<double> sum;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const double value =
                channel ? image.sample(x, y, *channel)
                        : 0.299 * image.sample(x, y, 0) + 0.587 * image.sample(x, y, 1) + 0.114 * image.sample(x, y, 2);
            sum += std::polar(1.0, -2 * std::numbers::pi * (double(column) * x / width + double(row) * y / height)) *
                   value;
        }
    }
    return sum;
}

void expect_direct_dft(Size size, SpectrumQuantity quantity, std::optional<int> channel) {
    const Image image = noise_image(size, {SampleType::F32, 3}, 5);
    const Viewport viewport = all_bins(size);
    const SpectrumView view =
        spectrum_view_of(image, {}, {.edge = Edge::Wrap, .style = {quantity, channel}, .viewport = viewport});
    auto shown = view.values.begin();
    for (int row = -(size.height / 2); row <= size.height / 2; ++row) {
        for (int column = -(size.width / 2); column <= size.width / 2; ++column, ++shown) {
            const std::complex<double> bin = direct_bin(image, channel, column, row);
            const double tolerance = 1e-3 + 1e-4 * std::abs(bin);
            if (quantity == SpectrumQuantity::Phase) {
                ASSERT_LT(std::abs(std::polar<double>(std::abs(bin), *shown) - bin), tolerance)
                    << column << ", " << row;
                continue;
            }
            const double wanted = quantity == SpectrumQuantity::Magnitude ? std::abs(bin)
                                  : quantity == SpectrumQuantity::Real    ? bin.real()
                                                                          : bin.imag();
            ASSERT_NEAR(std::copysign(std::exp2(std::abs(*shown) - kLevelBias), *shown), wanted, tolerance)
                << column << ", " << row;
        }
    }
}

Image noisy_wave(Size size, Point frequency, double amplitude) {
    const std::vector<float> noise = noise_values(size.area(), 3);
    return float_picture(
        size, [&](int x, int y) { return 50 + amplitude * wave(x, y, frequency, 0.4) + noise[y * size.width + x]; });
}

TEST(SpectrumView, MatchesADirectDftInATinyCase) { expect_direct_dft({6, 3}, SpectrumQuantity::Imaginary, {}); }

TEST(SpectrumView, MatchesADirectDftInEveryQuantity) {
    SKIP_IF_SIMULATED();
    for (const Size size : {Size{1, 1}, Size{1, 7}, Size{11, 11}, Size{70, 4}, Size{67, 18}}) {
        expect_direct_dft(size, SpectrumQuantity::Magnitude, {});
        expect_direct_dft(size, SpectrumQuantity::Phase, 0);
        expect_direct_dft(size, SpectrumQuantity::Real, 1);
        expect_direct_dft(size, SpectrumQuantity::Imaginary, 2);
    }
}

TEST(SpectrumView, ShowsAPeakAtItsFrequencyAndReadsItsAmplitudeWhenZoomedOut) {
    SKIP_IF_SIMULATED();
    const Point frequency{0.2025, -0.11};
    const SpectrumView view =
        spectrum_view_of(noisy_wave({400, 300}, frequency, 3), {}, {.viewport = all_frequencies(61)});
    for (const Point near : {frequency, Point{-frequency.x, -frequency.y}}) {
        const Point at = view.strongest_near(near, 1);
        EXPECT_NEAR(view.reading_at(at).value(), 3, 0.02);
        EXPECT_GT(*pixel_at_frequency(view, at), 200);
    }
    EXPECT_NEAR(view.reading_at({0, 0}).value(), 50, 0.02);
    EXPECT_LT(*pixel_at_frequency(view, {0.2, 0.11}), 128);
    EXPECT_FALSE(view.reading_at({0.7, 0}));
}

TEST(SpectrumView, HasNoEdgeCrossUnlessAskedTo) {
    SKIP_IF_SIMULATED();
    const Image ramp = float_picture({90, 70}, [](int x, int) { return x; });
    const auto on_axis = [&](Edge edge) {
        return spectrum_view_of(ramp, {}, {.edge = edge, .viewport = all_bins(ramp.size())})
            .reading_at({0.3, 0})
            .value();
    };
    EXPECT_LT(on_axis(Edge::Auto), on_axis(Edge::Wrap) / 30);
}

TEST(SpectrumView, ShadesEachBinByWhatTheGainRemoves) {
    for (const Size size : {Size{7, 4}, Size{70, 37}}) {
        if (simulated() && size.width > 7) break;
        const Document document = document_of(noise_image(size, {}, 1), {"notch:fx=0.2,fy=-0.15,radius=0.2"});
        Device& device = test_device();
        const auto removal =
            device.download<float>(removal_by(device, test_session().gain_of(document, {0, 1}), all_bins(size)).buffer);
        // What a filter leaves of an impulse is its gain.
        const Image response = filtered(float_picture(size, [](int x, int y) { return x + y == 0; }),
                                        {"notch:fx=0.2,fy=-0.15,radius=0.2,edge=wrap"});
        auto shown = removal.begin();
        for (int row = -(size.height / 2); row <= size.height / 2; ++row) {
            for (int column = -(size.width / 2); column <= size.width / 2; ++column) {
                ASSERT_NEAR(*shown++, 1 - direct_bin(response, 0, column, row).real(), 1e-4) << column << ", " << row;
            }
        }
    }
}

TEST(SpectrumView, ShadesInRedOrShowsWhatIsLeft) {
    SKIP_IF_SIMULATED();
    const Point frequency{0.25, 0.125};
    const Image image = noisy_wave({96, 64}, frequency, 3);
    const std::vector<std::string> steps = {"notch:fx=0.25,fy=0.125,radius=0.06"};
    const SpectrumView shaded = spectrum_view_of(image, steps, {.viewport = all_frequencies(101)});
    const auto redness = [&](Point at) {
        return pixel_at_frequency(shaded, at)[0] - pixel_at_frequency(shaded, at)[1];
    };
    EXPECT_GT(redness(frequency), 80);
    EXPECT_GT(redness({-0.25, -0.125}), 80);
    EXPECT_EQ(redness({0.25, -0.125}), 0);
    EXPECT_LT(
        spectrum_view_of(image, steps, {.after = true, .viewport = all_frequencies(101)}).reading_at(frequency).value(),
        0.05);
}

TEST(SpectrumView, MeasuresTheShareThatWasLost) {
    Device& device = test_device();
    const Planes lost = lost_share(device, {device.upload(std::vector<float>{130, 130, 130}), {3, 1}, 1},
                                   {device.upload(std::vector<float>{130, 128, 131}), {3, 1}, 1});
    const auto shares = device.download<float>(lost.buffer);
    EXPECT_NEAR(shares[0], 0, 1e-6);
    EXPECT_NEAR(shares[1], 0.75, 1e-6);
    EXPECT_EQ(shares[2], 0);
}

TEST(SpectrumView, IsAboutTheChosenMasksOrElseTheLastOnesBeforeTheBitmap) {
    const auto span = [](const std::vector<std::string>& steps, std::optional<int> chosen) {
        return spectrum_span(document_of(Image({1, 1}, {}), steps).recipe, chosen);
    };
    const std::vector<std::string> steps = {"lowpass", "transpose", "lowpass", "highpass", "threshold", "not"};
    EXPECT_EQ(span({}, {}), (StepSpan{0, 0}));
    EXPECT_EQ(span(steps, 0), (StepSpan{0, 1}));
    EXPECT_EQ(span(steps, 2), (StepSpan{2, 4}));
    EXPECT_EQ(span(steps, 5), (StepSpan{2, 4}));
    EXPECT_EQ(span({"lowpass", "transpose", "threshold"}, {}), (StepSpan{2, 2}));
}

TEST(SpectrumView, OfAComplexStageIsThatOfThePictureBeforeIt) {
    SKIP_IF_SIMULATED();
    const Image image = noise_image({19, 12}, {}, 1);
    const auto shown = [&](int steps) {
        const SpectrumRequest request{.span = {steps, steps}, .viewport = {{20, 20}, {-0.5, -0.5}, {0.05, 0.05}}};
        return render_spectrum(test_session(), document_of(image, {"lowpass", "spectrum:kind=complex"}), request);
    };
    EXPECT_EQ(shown(2).picture.rgba, shown(1).picture.rgba);
}

std::optional<SnappedPeak> snapped(const Image& image, Point near, double reach) {
    return snap_to_peak(test_device(), stage_plot(test_session(), document_of(image, {}), {}), near, reach);
}

TEST(Snap, FindsAPeakBetweenBins) {
    SKIP_IF_SIMULATED();
    const Point frequency{-0.1373, 0.2117};
    const auto peak = snapped(noisy_wave({257, 190}, frequency, 2), {-0.125, 0.22}, 0.025);
    ASSERT_TRUE(peak);
    EXPECT_NEAR(peak->frequency.x, frequency.x, 0.1 / 257);
    EXPECT_NEAR(peak->frequency.y, frequency.y, 0.1 / 190);
}

TEST(Snap, LeavesNoiseAndFlatPicturesAlone) {
    SKIP_IF_SIMULATED();
    const Image noise = noisy_wave({257, 190}, {}, 0);
    for (const Point at : {Point{0.1, 0.3}, Point{-0.4, 0.2}, Point{0.5, -0.5}, Point{0, 0}})
        EXPECT_FALSE(snapped(noise, at, 0.025));
    EXPECT_FALSE(snapped(float_picture({31, 17}, [](int, int) { return 7; }), {0.2, 0.2}, 0.05));
    EXPECT_FALSE(snapped(float_picture({1, 1}, [](int, int) { return 7; }), {0.2, 0.2}, 0.05));
}

TEST(Snap, WidensForSideBands) {
    SKIP_IF_SIMULATED();
    const Size size{512, 512};
    const Point frequency{0.25, 0.125};
    const Image steady = noisy_wave(size, frequency, 2);
    const Image patch = float_picture(size, [&](int x, int y) {
        const double envelope = std::exp(-(std::pow(x - 256, 2) + std::pow(y - 256, 2)) / (2 * 14 * 14));
        return steady.sample(x, y) + 60 * envelope * wave(x, y, frequency, 0.4);
    });
    EXPECT_LT(snapped(steady, frequency, 0.02).value().radius, 0.012);
    EXPECT_GT(snapped(patch, frequency, 0.02).value().radius, 0.025);
}

}  // namespace
}  // namespace wavelens
