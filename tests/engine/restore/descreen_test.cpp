#include "engine/ops/restore/descreen.hpp"

#include <cmath>
#include <numbers>

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "engine/algorithms/removal/dots.hpp"
#include "tests/engine/patterns/scenes.hpp"
#include "tests/support/device.hpp"
#include "tests/support/images.hpp"
#include "tests/support/steps.hpp"

namespace wavelens {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

const Point kFirstWave = frequency_of(7.3, 25);
const Point kSecondWave = frequency_of(4.1, 140);

Image descreened(const Image& image, const std::string& parameters = "") {
    return filtered(image, {parameters.empty() ? "descreen" : "descreen:" + parameters});
}

StepReport report_on(const Image& image, const std::string& step = "descreen") { return report_of(image, step); }

double error_of(const Image& result, const Image& truth) {
    return rms_difference(result, truth, {0, 0, truth.size().width, truth.size().height});
}

/// The largest error in a strip along one of the four borders.
double border_error(const Image& result, const Image& truth) {
    constexpr int kStrip = 4;
    const auto [width, height] = truth.size();
    double largest = 0;
    for (const Rect strip : {Rect{0, 0, width, kStrip}, Rect{0, height - kStrip, width, kStrip},
                             Rect{0, 0, kStrip, height}, Rect{width - kStrip, 0, kStrip, height}}) {
        largest = std::max(largest, rms_difference(result, truth, strip));
    }
    return largest;
}

/// The error of the Gaussian blur that comes closest to the truth, which no real filter can know.
double best_blur_error(Image scan, const Image& truth) {
    const cv::Mat input(scan.size().height, scan.size().width, CV_32F, scan.row<float>(0));
    double least = INFINITY;
    for (double sigma = 1; sigma < 5; sigma *= 1.1) {
        Image blurred(scan.size(), scan.format());
        cv::GaussianBlur(input, cv::Mat(input.size(), CV_32F, blurred.row<float>(0)), {}, sigma);
        least = std::min(least, error_of(blurred, truth));
    }
    return least;
}

Image with_wave(const Image& image, Point frequency, double amplitude) {
    return with_added(image, [&](int x, int y) { return amplitude * wave(x, y, frequency, 1); });
}

TEST(Descreen, LeavesAPictureWithoutAPatternIdentical) {
    for (const Size size : {Size{1, 1}, Size{1, 97}, Size{23, 19}}) {
        const Image image = noise_image(size, {.type = SampleType::U16, .channels = 3, .alpha = true}, 1);
        EXPECT_EQ(largest_difference(descreened(image), image), 0);
        EXPECT_THAT(report_on(image).notes, ElementsAre("No pattern found"));
    }
}

TEST(Descreen, RemovesAWaveFromATinyClippedPicture) {
    const Image truth = float_picture({37, 35}, [](int x, int) { return 170 + 2 * x; });
    const Image waved = with_wave(truth, kSecondWave, 25);
    EXPECT_LT(error_of(descreened(colour_picture(waved, waved, waved), "protect=paint 1 -9 -9"), truth), 1.5);
}

TEST(Descreen, PredictsTheDotsOfATinyScreen) {
    const Image truth = float_picture({35, 33}, [](int x, int) { return 100 + x; });
    const Image scan = with_added(truth, [&](int x, int y) {
        const double a = wave(x, y, frequency_of(4.2, 40), 1);
        const double b = wave(x, y, frequency_of(4.2, 130), 2);
        return (a + b) * truth.sample(x, y) / 4 + 15 * a * b;
    });
    Device& device = test_device();
    const auto image = std::get<DeviceImage>(upload(device, scan));
    const auto picture = std::get<DeviceImage>(upload(device, truth));
    const Tone tone = measure_tone(device, image);
    const Pattern screen{.kind = PatternKind::Screen, .fundamentals = {frequency_of(4.2, 40), frequency_of(4.2, 130)}};
    subtract_dots(device, picture.planes, image.planes, tone, locate_screen(device, image.planes, tone, screen));
    EXPECT_LT(error_of(std::get<Image>(download(device, picture)), truth), 0.1 * error_of(scan, truth));
}

TEST(Descreen, RemovesATinyScreen) {
    SKIP_IF_SIMULATED();
    const Image truth = float_picture({49, 47}, [](int x, int) { return 100 + x; });
    const Image scan = halftone_of(truth, 4.2, 40);
    EXPECT_LT(error_of(descreened(scan), truth), 0.1 * error_of(scan, truth));
}

TEST(Descreen, TheBorderOfARampIsAsCleanAsTheMiddle) {
    SKIP_IF_SIMULATED();
    const Image ramp = float_picture({251, 193}, [](int x, int y) { return 40 + 0.5 * x + 0.2 * y; });
    const Image result = descreened(with_wave(ramp, kFirstWave, 20));
    EXPECT_LT(rms_difference(result, ramp, {50, 50, 150, 90}), 0.1);
    EXPECT_LT(border_error(result, ramp), 0.1);
}

TEST(Descreen, TheBorderOfAHalftoneIsNearlyAsCleanAsTheMiddle) {
    SKIP_IF_SIMULATED();
    const Image ramp = float_picture({251, 193}, [](int x, int y) { return 50 + 0.4 * x + 0.2 * y; });
    const Image result = descreened(halftone_of(ramp, 6.3, 43));
    const double middle = rms_difference(result, ramp, {50, 50, 150, 90});
    EXPECT_LT(middle, 3);
    // The outermost pixels have neighbours on one side only.
    EXPECT_LT(border_error(result, ramp), 2 * middle);
}

TEST(Descreen, TheHalfWithoutTextureGainsNone) {
    SKIP_IF_SIMULATED();
    const Image truth = disc_scene({320, 240}, 1);
    const Image result = descreened(with_added(
        truth, [](int x, int y) { return x < 160 ? 10 * (wave(x, y, kFirstWave) + wave(x, y, kSecondWave)) : 0; }));
    EXPECT_LT(rms_difference(result, truth, {0, 0, 130, 240}), 0.7);
    EXPECT_EQ(rms_difference(result, truth, {200, 0, 120, 240}), 0);
}

TEST(Descreen, FollowsPaperTextureThatDriftsAndScalesWithBrightness) {
    SKIP_IF_SIMULATED();
    const Image truth = disc_scene({384, 320}, 2);
    const Image scan = with_added(truth, [&](int x, int y) {
        double relief = 0;
        for (const int turn : {0, 60, 120})
            relief += wave(x, y, frequency_of(8, 10 + turn), std::sin((x + turn) / 90.0) + std::cos(y / 70.0));
        return 0.07 * relief * truth.sample(x, y);
    });
    EXPECT_THAT(report_on(scan).notes, ElementsAre(HasSubstr("Removed: Texture")));
    EXPECT_LT(error_of(descreened(scan), truth), 0.12 * error_of(scan, truth));
}

TEST(Descreen, RestoresGreyAndColourHalftones) {
    SKIP_IF_SIMULATED();
    const Image truth = disc_scene({307, 263}, 3);
    const Image grey = halftone_of(truth, 5.2, 45);
    const double blur = best_blur_error(grey, truth);
    EXPECT_LT(error_of(descreened(grey), truth), blur);
    EXPECT_LT(
        error_of(descreened(colour_picture(halftone_of(truth, 5.2, 15), halftone_of(truth, 5.2, 75), grey)), truth),
        blur);
}

TEST(Descreen, TextBesideAHalftoneIsUntouched) {
    SKIP_IF_SIMULATED();
    const Size size{400, 256};
    const Image truth = disc_scene(size, 4);
    const Image screen = halftone_of(truth, 5, 45);
    const Image text = text_page(size, 20, 1);
    const Image result =
        descreened(float_picture(size, [&](int x, int y) { return (x < 200 ? screen : text).sample(x, y); }));
    EXPECT_LT(rms_difference(result, truth, {0, 0, 190, 256}), 0.06 * error_of(screen, truth));
    EXPECT_EQ(rms_difference(result, text, {240, 0, 160, 256}), 0);
}

TEST(Descreen, CleansAStripThatABandCutsOffAndDroppedRowsBreakUp) {
    SKIP_IF_SIMULATED();
    constexpr Size kSize{320, 320};
    const Image truth = float_picture(kSize, [](int x, int y) { return 90 + 0.1 * x + 0.1 * y; });
    const Image dots = halftone_of(truth, 4.3, 45);
    const Image scan = float_picture(kSize, [&](int x, int y) {
        if (x < 160 || y >= 256) return dots.sample(x, y);
        return x < 264 || y >= 144 ? 255 : dots.sample(x, y + 3 * ((y + 40) / 64));
    });
    const Rect strip{280, 8, 32, 120};
    EXPECT_LT(rms_difference(descreened(scan), truth, strip), 0.2 * rms_difference(scan, truth, strip));
}

TEST(Descreen, RemovesASecondScreenThatLiesOnTheFirstOnesHarmonicsOrIsMuchSmaller) {
    SKIP_IF_SIMULATED();
    struct Page {
        double left_period;
        double right_period;
        double right_angle;
        int divide;
    };
    constexpr Size kSize{640, 320};
    const Image truth = disc_scene(kSize, 10);
    for (const Page page :
         {Page{8, 4, 45, 320}, {8, 4, 45, 150}, {12, 4, 45, 320}, {7.07, 5, 0, 320}, {6, 4, 45, 490}}) {
        SCOPED_TRACE(fmt::format("{} and {} from {}", page.left_period, page.right_period, page.divide));
        const Image left = halftone_of(truth, page.left_period, 45);
        const Image right = halftone_of(truth, page.right_period, page.right_angle);
        const Image scan = float_picture(kSize, [&](int x, int y) {
            return std::abs(x - page.divide) < 16 ? 255 : (x < page.divide ? left : right).sample(x, y);
        });
        EXPECT_THAT(report_on(scan).notes,
                    ElementsAre(HasSubstr("Removed: Print screen"), HasSubstr("Removed: Print screen")));
        const Image result = descreened(scan);
        for (const Rect part : {Rect{0, 0, page.divide - 24, 320}, Rect{page.divide + 24, 0, 616 - page.divide, 320}})
            EXPECT_LT(rms_difference(result, truth, part), 0.08 * rms_difference(scan, truth, part)) << part.x;
    }
}

TEST(Descreen, ASlowWaveOverAHalftoneGoesAndRefiningDoesNotBringItBack) {
    SKIP_IF_SIMULATED();
    const Image truth = disc_scene({353, 307}, 11);
    const Image dots = halftone_of(truth, 4.3, 45);
    const Image without = descreened(dots);
    for (const double amplitude : {12, 40, 70}) {
        const Image result = descreened(with_wave(dots, frequency_of(17, 20), amplitude));
        EXPECT_LT(error_of(result, without), 0.3 * amplitude / std::sqrt(2)) << amplitude;
    }
}

TEST(Descreen, RulesOverAHalftoneAreNotTakenForItsMoire) {
    SKIP_IF_SIMULATED();
    const Image tint = float_picture({353, 307}, [](int x, int y) { return 170 + 40 * std::sin(x / 53.0 + y / 71.0); });
    const Image dots = halftone_of(tint, 4.3, 45);
    const auto ruled = [](const Image& ground) {
        return float_picture(ground.size(), [&](int x, int y) { return y % 31 < 2 ? 0 : ground.sample(x, y); });
    };
    EXPECT_LT(error_of(descreened(ruled(dots)), ruled(tint)), 0.3 * error_of(tint, ruled(tint)));
}

TEST(Descreen, BroadStripesUnderAScreenAreNotTakenForItsMoire) {
    SKIP_IF_SIMULATED();
    for (const double period : {45.0, 120.0}) {
        const Image truth = float_picture({521, 487}, [&](int x, int y) {
            return 128 + 25 * std::sin(2 * std::numbers::pi * (0.8 * x + 0.6 * y) / period);
        });
        const Image flat = float_picture(truth.size(), [](int, int) { return 128; });
        EXPECT_LT(error_of(descreened(halftone_of(truth, 4.3, 45)), truth), 0.3 * error_of(flat, truth)) << period;
    }
}

TEST(Descreen, TheUnitsOfFloatValuesDoNotMatter) {
    SKIP_IF_SIMULATED();
    const Image truth = disc_scene({160, 160}, 5);
    for (const Image& damaged : {with_wave(truth, kFirstWave, 10), halftone_of(truth, 5, 45)}) {
        const Image expected = descreened(damaged);
        for (const double unit : {1e-11, 1e9}) {
            const Image result =
                descreened(float_picture(truth.size(), [&](int x, int y) { return unit * damaged.sample(x, y); }));
            EXPECT_LT(error_of(float_picture(truth.size(), [&](int x, int y) { return result.sample(x, y) / unit; }),
                               expected),
                      0.05);
        }
    }
}

TEST(Descreen, NanDoesNotSpreadAndIsReported) {
    SKIP_IF_SIMULATED();
    const Image truth = disc_scene({160, 160}, 6);
    for (Image damaged : {with_wave(truth, kFirstWave, 10), halftone_of(truth, 5, 45)}) {
        const double error_without_hole = error_of(descreened(with_added(damaged, [](int, int) { return 0; })), truth);
        damaged.set_sample(80, 90, 0, NAN);
        Image result = descreened(damaged);
        EXPECT_TRUE(std::isnan(result.sample(80, 90)));
        result.set_sample(80, 90, 0, truth.sample(80, 90));
        EXPECT_LT(error_of(result, truth), error_without_hole + 0.1);
        EXPECT_THAT(report_on(damaged).notes, Contains(HasSubstr("NaN")));
    }
}

TEST(Descreen, APatternCanBeSwitchedOff) {
    SKIP_IF_SIMULATED();
    const Image with_first = with_wave(disc_scene({256, 200}, 7), kFirstWave, 12);
    const Image with_both = with_wave(with_first, kSecondWave, 8);
    const std::string keep = "keep=" + frequencies_text({kFirstWave});
    EXPECT_LT(error_of(descreened(with_both, keep), with_first), 0.5);
    const StepReport report = report_on(with_both, "descreen:" + keep);
    EXPECT_EQ(report.results.find(kFoundPatterns)->patterns.size(), 2U);
    EXPECT_THAT(report.notes, ElementsAre("Kept: Interference, 7.3 px, 25°", "Removed: Interference, 4.1 px, 140°"));
    EXPECT_THAT(report_on(with_both, "descreen:keep=0.4 0").notes, Contains("There is no pattern to keep at 0.4 0"));
}

TEST(Descreen, AMissedPeakCanBeAdded) {
    SKIP_IF_SIMULATED();
    const Image truth = disc_scene({256, 200}, 8);
    const Image faint = with_wave(truth, kSecondWave, 0.3);
    ASSERT_THAT(report_on(faint).notes, ElementsAre("No pattern found"));
    const Point roughly{kSecondWave.x + 0.004, kSecondWave.y};
    EXPECT_LT(error_of(descreened(faint, "add=" + frequencies_text({roughly})), truth), 0.4 * error_of(faint, truth));
}

TEST(Descreen, StrengthBlendsAndStrokesProtect) {
    SKIP_IF_SIMULATED();
    const Image truth = disc_scene({201, 160}, 9);
    const Image damaged = with_wave(truth, kFirstWave, 10);
    const Image full = descreened(damaged);
    EXPECT_EQ(largest_difference(descreened(damaged, "strength=0"), damaged), 0);
    const Image halfway =
        with_added(full, [&](int x, int y) { return (damaged.sample(x, y) - full.sample(x, y)) / 2; });
    EXPECT_LT(largest_difference(descreened(damaged, "strength=0.5"), halfway), 1e-3);
    EXPECT_LT(error_of(descreened(damaged, "strength=2"), truth), 1.5);

    const Image painted = descreened(damaged, "protect=paint 20 30 50 170 50; erase 15 100 50");
    EXPECT_EQ(rms_difference(painted, damaged, {30, 30, 45, 41}), 0);
    EXPECT_LT(rms_difference(painted, full, {92, 42, 16, 16}), 1e-4);
    EXPECT_LT(rms_difference(painted, full, {0, 75, 201, 85}), 1e-4);
}

TEST(Descreen, RefusesWhatIsNotAFrequency) {
    EXPECT_THAT(parse_frequencies(" 0.1  -0.2;; 0 0.5 "), ElementsAre(Point{0.1, -0.2}, Point{0, 0.5}));
    for (const char* text : {"0.1", "0.1 0.2 0.3", "a b", "0 0", "0.6 0"}) {
        EXPECT_THROW(parse_step(std::string("descreen:add=") + text), UsageError) << text;
    }
}

}  // namespace
}  // namespace wavelens
