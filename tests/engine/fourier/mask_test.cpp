#include <cmath>

#include <gtest/gtest.h>

#include "tests/engine/fft/reference_dft.hpp"
#include "tests/support/device.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

using Cover = std::function<double(double fx, double fy)>;

double inside(double distance, double edge, double softness) {
    const double t = std::clamp((edge * (1 + softness) - distance) / (2 * edge * softness), 0.0, 1.0);
    return t * t * (3 - 2 * t);
}

double distance_to_segment(Point point, Point from, Point to) {
    double least = 1;
    for (int i = 0; i <= 2000; ++i) {
        least = std::min(least, std::hypot(point.x - std::lerp(from.x, to.x, i / 2000.0),
                                           point.y - std::lerp(from.y, to.y, i / 2000.0)));
    }
    return least;
}

/// The spectrum of the filter's response to an impulse must be `gain`, wherever Nyquist does not fold two frequencies.
void expect_gain(const std::string& step, const Cover& gain) {
    for (const Size size : {Size{1, 1}, Size{37, 23}, Size{40, 14}}) {
        SCOPED_TRACE(testing::Message() << step << " at " << size.width << " x " << size.height);
        const Image response = filtered(float_picture(size, [](int x, int y) { return x == 0 && y == 0; }),
                                        {step + ",edge=wrap,mean=filter"});
        const auto bins = reference_dft({response.row<float>(0), size.area()}, size);
        for (int i = 0; i < std::ssize(bins); ++i) {
            const double fx = std::remainder(double(i % size.width) / size.width, 1);
            const double fy = std::remainder(double(i / size.width % size.height) / size.height, 1);
            if (std::abs(fx) == 0.5 || std::abs(fy) == 0.5) continue;
            ASSERT_NEAR(std::abs(bins[i] - gain(fx, fy)), 0, 1e-4) << "at " << fx << ", " << fy;
        }
        if (simulated() && size.width > 1) break;
    }
}

TEST(Masks, NotchIsASoftDiscAndItsMirrorImage) {
    const Cover discs = [](double fx, double fy) {
        return inside(std::min(std::hypot(fx - 0.3, fy + 0.2), std::hypot(fx + 0.3, fy - 0.2)), 0.08, 0.5);
    };
    expect_gain("notch:fx=0.3,fy=-0.2,radius=0.08", [&](double fx, double fy) { return 1 - discs(fx, fy); });
    expect_gain("notch:fx=-0.3,fy=0.2,radius=0.08,mode=keep", discs);
}

TEST(Masks, BandsHalveTheAmplitudeAtTheirPeriods) {
    const auto longer = [](double fx, double fy, double period) { return inside(std::hypot(fx, fy), 1 / period, 0.3); };
    expect_gain("bandpass:min-period=3,max-period=9",
                [&](double fx, double fy) { return longer(fx, fy, 3) * (1 - longer(fx, fy, 9)); });
    SKIP_IF_SIMULATED();
    expect_gain("lowpass:period=5", [&](double fx, double fy) { return longer(fx, fy, 5); });
    expect_gain("highpass:period=5", [&](double fx, double fy) { return 1 - longer(fx, fy, 5); });
    expect_gain("lowpass:period=5,mode=remove,softness=0",
                [](double fx, double fy) { return std::hypot(fx, fy) > 0.200001; });
}

TEST(Masks, RingIsRoundWhateverThePicturesShape) {
    expect_gain("ring:frequency=0.25,width=0.1",
                [](double fx, double fy) { return 1 - inside(std::abs(std::hypot(fx, fy) - 0.25), 0.05, 0.5); });
}

TEST(Masks, WedgeAnglesRunAnticlockwiseOnScreen) {
    expect_gain("wedge:angle=30,width=40,min-frequency=0.1", [](double fx, double fy) {
        const double off_axis = std::remainder(to_degrees(std::atan2(-fy, fx)) - 30, 180);
        return 1 - inside(std::abs(off_axis), 20, 0.5) * (1 - inside(std::hypot(fx, fy), 0.1, 0.5));
    });
}

TEST(Masks, StrokesPaintAndEraseInOrder) {
    const auto brush = [](double fx, double fy, Point from, Point to, double radius) {
        return inside(std::min(distance_to_segment({fx, fy}, from, to), distance_to_segment({-fx, -fy}, from, to)),
                      radius, 0.5);
    };
    expect_gain("mask:strokes=paint 0.08 -0.1 0.2 0.4 0.3; erase 0.05 -0.2 -0.25; paint 0.03 0.22 0.25",
                [&](double fx, double fy) {
                    const double erased = std::min(brush(fx, fy, {-0.1, 0.2}, {0.4, 0.3}, 0.08),
                                                   1 - brush(fx, fy, {0.2, 0.25}, {0.2, 0.25}, 0.05));
                    return 1 - std::max(erased, brush(fx, fy, {0.22, 0.25}, {0.22, 0.25}, 0.03));
                });
}

TEST(Masks, StaySymmetricAtNyquist) {
    // Reaches the last column from one side only. An unequal pair of gains there would be halved, not removed.
    const Image grating = float_picture({16, 16}, [](int x, int y) { return wave(x, y, {0.5, 0.25}); });
    const Image result = filtered(grating, {"mask:strokes=paint 0.03 0.5 0.25,edge=wrap"});
    EXPECT_LT(largest_difference(result, float_picture({16, 16}, [](int, int) { return 0; })), 1e-5);
}

TEST(Masks, KeepTheMeanUnlessToldOtherwise) {
    const Image flat = float_picture({9, 5}, [](int, int) { return 100; });
    EXPECT_NEAR(filtered(flat, {"highpass:edge=wrap"}).sample(3, 2), 100, 1e-3);
    EXPECT_NEAR(filtered(flat, {"highpass:edge=wrap,mean=filter"}).sample(3, 2), 0, 1e-3);
}

TEST(Masks, PeriodsWithUnitsFollowEachAxisDpi) {
    SKIP_IF_SIMULATED();
    Image image = float_picture({64, 64}, [](int x, int y) { return wave(x, y, {0.125, 0}) + wave(x, y, {0, 0.125}); });
    EXPECT_THAT(error_of([&] { filtered(image, {"lowpass:period=1mm"}); }), HasSubstr("dpi"));
    image.metadata.calibration.dpi = PerAxis{101.6, 406.4};
    const Image across = float_picture({64, 64}, [](int x, int y) { return wave(x, y, {0.125, 0}); });
    EXPECT_LT(largest_difference(filtered(image, {"lowpass:period=1mm,edge=wrap"}), across), 1e-5);
}

TEST(Masks, AnEmptyBandIsRefused) {
    EXPECT_THAT(error_of<UsageError>([] { parse_step("bandpass:min-period=9,max-period=3"); }),
                HasSubstr("step bandpass: min-period must be shorter"));
}

}  // namespace
}  // namespace wavelens
