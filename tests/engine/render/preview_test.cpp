#include <algorithm>
#include <cmath>
#include <numbers>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/pipeline/preview/coarse_filter.hpp"
#include "engine/render/host_spectrum.hpp"
#include "engine/render/image_view.hpp"
#include "engine/render/reserve.hpp"
#include "engine/render/spectrum_view.hpp"
#include "engine/render/warm_up.hpp"
#include "tests/engine/fft/reference_dft.hpp"
#include "tests/engine/patterns/scenes.hpp"
#include "tests/support/device.hpp"
#include "tests/support/gains.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

constexpr Size kLargePicture{1301, 1103};
constexpr Point kFineWave{0.2, 0.1};

/// Broad shading and a fine wave, each strong enough to decide a threshold.
const Image& shaded_waves() {
    static const Image image = [] {
        Image waves(kLargePicture, {});
        for (int y = 0; y < kLargePicture.height; ++y) {
            for (int x = 0; x < kLargePicture.width; ++x) {
                const double broad = 20 * wave(x, y, {0.02, -0.015}) + 50 * wave(x, y, {0.002, 0.0013});
                waves.set_sample(x, y, 0, float(120 + 40 * wave(x, y, kFineWave) + broad));
            }
        }
        return waves;
    }();
    return image;
}

struct BothViews {
    ImageView exact;
    ImageView preview;

    /// The mean over the bytes of the colours.
    double difference(Raster ImageView::*raster = &ImageView::picture) const {
        const auto& [first, second] = std::tie((exact.*raster).rgba, (preview.*raster).rgba);
        double sum = 0;
        for (std::size_t i = 0; i < first.size(); ++i) sum += std::abs(first[i] - second.at(i));
        return sum / (0.75 * double(first.size()));
    }
};

BothViews both_views(const Document& document, ImageRequest request, int first_edited = 0) {
    BothViews views{render_image(test_session(), document, request)};
    request.preview = {first_edited, views.exact.basis()};
    views.preview = render_image(test_session(), document, request);
    EXPECT_TRUE(views.preview.preview);
    EXPECT_FALSE(views.exact.preview);
    EXPECT_EQ(views.preview.size, views.exact.size);
    EXPECT_EQ(views.preview.foreground, views.exact.foreground);
    return views;
}

const Viewport kZoomedIn{{301, 203}, {200.4, 300.1}, {0.5, 0.5}};
const Viewport kZoomedOut = Viewport::covering(kLargePicture, {162, 137});

TEST(Preview, OfMasksIsCloseToTheResultAtAnyZoom) {
    SKIP_IF_SIMULATED();
    const Image image = with_added(Image({1201, 1003}, {}), [](int x, int y) {
        return 120 + 30 * wave(x, y, {0.2, 0.1}) + 30 * wave(x, y, {0.04, -0.03}) + 30 * wave(x, y, {0.04, 0.03});
    });
    const Document document =
        document_of(image, {"notch:fx=0.2,fy=0.1,radius=0.03", "notch:fx=0.04,fy=-0.03,radius=0.02"});
    for (const ImageMode mode : {ImageMode::Result, ImageMode::Split, ImageMode::Removed}) {
        for (const double step : {0.3, 1.0, 2.7}) {
            const auto [exact, preview] =
                both_views(document, {.mode = mode, .viewport = {{301, 203}, {200.4, 300.1}, {step, step}}}, 1);
            EXPECT_EQ(preview.second.rgba, exact.second.rgba);
            // Zoomed out, the first wave is just too fine for the screen. A sixth of it gets through the averaging at
            // another frequency, where a preview's notch cannot reach it.
            const double tolerance = 3 + (step > 1 ? 30.0 / 6 * exact.amplification : 0);
            for (std::size_t i = 0; i < exact.picture.rgba.size(); ++i)
                ASSERT_NEAR(preview.picture.rgba[i], exact.picture.rgba[i], tolerance) << step;
        }
    }
}

TEST(Preview, OfAThresholdFollowsANotchOnAWaveTooFineForTheScreen) {
    SKIP_IF_SIMULATED();
    const Document notched = document_of(shaded_waves(), {"notch:fx=0.2,fy=0.1,radius=0.03", "threshold"});
    const Document missed = document_of(shaded_waves(), {"notch:fx=0.3,fy=0.3,radius=0.03", "threshold"});
    for (const Viewport& viewport : {kZoomedIn, kZoomedOut}) {
        const BothViews hit = both_views(notched, {.viewport = viewport});
        EXPECT_LT(hit.difference(), 4);
        const BothViews miss = both_views(missed, {.viewport = viewport});
        EXPECT_GT((BothViews{miss.exact, hit.preview}.difference()), 20);
        EXPECT_LT(miss.difference(), 12);
    }
}

TEST(Preview, OfAThresholdFollowsEachOfSeveralNotches) {
    SKIP_IF_SIMULATED();
    const Document document =
        document_of(shaded_waves(), {"notch:fx=0.45,fy=0.3,radius=0.02", "notch:fx=0.2,fy=0.1,radius=0.03",
                                     "notch:fx=0.35,fy=-0.3,radius=0.02", "threshold"});
    EXPECT_LT(both_views(document, {.viewport = kZoomedOut}).difference(), 4);
}

TEST(Preview, ScalesTheLengthsOfOtherSteps) {
    SKIP_IF_SIMULATED();
    const std::vector<std::vector<std::string>> recipes = {{"flatten:size=200"},
                                                           {"lowpass:period=12", "threshold:method=sauvola,window=101"},
                                                           {"lowpass:period=12", "threshold", "dilate:size=21"}};
    for (const std::vector<std::string>& steps : recipes) {
        for (const Viewport& viewport : {kZoomedOut, kZoomedIn}) {
            const Document document = document_of(shaded_waves(), steps);
            EXPECT_LT(both_views(document, {.viewport = viewport}).difference(), 12) << steps.back();
        }
    }
}

TEST(Preview, FollowsAStepThatMovesPixels) {
    SKIP_IF_SIMULATED();
    const Image image = with_added(Image({1700, 1300}, {}), [](int x, int y) { return x / 10.0 + y / 20.0; });
    const Document document = document_of(image, {"lowpass:period=4", "transpose"});
    EXPECT_LT(both_views(document, {.viewport = {{200, 200}, {100, 900}, {3, 3}}}).difference(), 1);
}

TEST(Preview, LinesTheOriginalUpAfterACrop) {
    SKIP_IF_SIMULATED();
    const Image image = with_added(Image({1700, 1300}, {}), [](int x, int y) { return x / 10.0 + y / 20.0; });
    const Document document = document_of(image, {"lowpass:period=4", "crop:x=400,y=300,width=900,height=700"});
    const BothViews views =
        both_views(document, {.mode = ImageMode::Split, .viewport = {{200, 200}, {100, 50}, {3, 3}}});
    EXPECT_LT(views.difference(), 1);
    EXPECT_EQ(views.difference(&ImageView::second), 0);
    EXPECT_LT((BothViews{views.exact, {.picture = views.exact.second}}.difference()), 1);
}

TEST(Preview, ShowsChangesAndATrialThreshold) {
    SKIP_IF_SIMULATED();
    const Document document = document_of(shaded_waves(), {"lowpass", "threshold", "dilate"});
    const BothViews changes = both_views(document, {.mode = ImageMode::Changes, .viewport = kZoomedIn});
    EXPECT_EQ(changes.preview.step, 2);
    EXPECT_EQ(changes.preview.second.viewport, kZoomedIn);
    EXPECT_LT(changes.difference(&ImageView::second), 3);
    const BothViews trial =
        both_views(document_of(shaded_waves(), {"lowpass"}), {.mode = ImageMode::Bitmap, .viewport = kZoomedIn});
    EXPECT_TRUE(trial.preview.trial_threshold);
    EXPECT_LT(trial.difference(), 3);
}

TEST(Preview, RefinesWhatIsInSightBeforeTheWholePrint) {
    SKIP_IF_SIMULATED();
    const Image print = halftone_of(disc_scene(kLargePicture, 5), 5.3, 45);
    const Document document = document_of(print, {"descreen"});
    const auto refined_rows = [](const auto& render) {
        test_log().clear();
        render();
        std::size_t rows = 0;
        for (const LogRecord& record : test_log()) rows += record.name == "enter_network" ? record.global[1] : 0;
        return rows;
    };
    ImageRequest request{.viewport = kZoomedIn, .preview = PreviewRequest{.basis = {kLargePicture}}};
    BothViews views;
    const std::size_t first = refined_rows([&] { views.preview = render_image(test_session(), document, request); });
    EXPECT_FALSE(test_session().holds(document, 1));
    request.preview.reset();
    const std::size_t whole = refined_rows([&] { views.exact = render_image(test_session(), document, request); });
    EXPECT_TRUE(test_session().holds(document, 1));
    EXPECT_TRUE(views.preview.preview);
    EXPECT_THAT(first, testing::AllOf(testing::Gt(0), testing::Lt(0.7 * double(whole))));
    EXPECT_LT(views.difference(), 0.05);
}

TEST(Preview, WeakensAndProtectsADescreenAsTheStepDoes) {
    SKIP_IF_SIMULATED();
    const Image image =
        with_added(disc_scene({1100, 1000}, 3), [](int x, int y) { return 20 * wave(x, y, kFineWave); });
    const Document document = document_of(image, {"descreen:strength=0.4,protect=paint 20 230 330 300 380"});
    const BothViews views = both_views(document, {.viewport = kZoomedIn});
    EXPECT_LT(views.difference(), 0.1);
    const ImageView original =
        render_image(test_session(), document, {.mode = ImageMode::Original, .viewport = kZoomedIn});
    EXPECT_GT((BothViews{original, views.preview}.difference()), 2);
}

TEST(Preview, IsNotGivenWhereItWouldMeanNothingOrSaveNothing) {
    SKIP_IF_SIMULATED();
    const auto previews = [](const Image& image, const std::vector<std::string>& steps, int first_edited) {
        const ImageRequest request{.viewport = kZoomedIn, .preview = PreviewRequest{first_edited, {image.size()}}};
        return render_image(test_session(), document_of(image, steps), request).preview;
    };
    EXPECT_FALSE(previews(shaded_waves(), {"lowpass", "spectrum"}, 0));
    EXPECT_FALSE(previews(shaded_waves(), {"lowpass", "threshold:level=100"}, 1));
    EXPECT_FALSE(previews(shaded_waves(), {"threshold", "dilate"}, 1));
    EXPECT_FALSE(previews(Image({600, 600}, {}), {"lowpass"}, 0));
    EXPECT_THROW(previews(shaded_waves(), {"lowpass:period=1mm"}, 0), FailedStep);
}

TEST(Preview, NeverReachesTheResult) {
    SKIP_IF_SIMULATED();
    const std::vector<std::string> steps = {"notch:fx=0.2,fy=0.1", "flatten"};
    const Document document = document_of(shaded_waves(), steps);
    const ImageRequest request{.viewport = kZoomedOut, .preview = PreviewRequest{0, {kLargePicture}}};
    ASSERT_TRUE(render_image(test_session(), document, request).preview);
    EXPECT_EQ(largest_difference(std::get<Image>(test_session().result(document)), filtered(shaded_waves(), steps)), 0);
}

TEST(Preview, HasTheSameGainAtEachFrequency) {
    Device& device = test_device();
    const Document document =
        document_of(Image({80, 30}, {}), {"notch:fx=0.1,fy=-0.2,radius=0.12", "notch:fx=0.48,fy=0"});
    const Gain gain = test_session().gain_of(document, {0, 2});
    // A quarter as many cells of four times the width: the same bins, as far as they reach.
    const Gain centre = gain_for_grid(test_session(), document, {0, 2}, {{20, 15}, {}, {4, 2}});
    const Viewport bins{{19, 15}, {-9.5 / 80, -7.5 / 30}, {1.0 / 80, 1.0 / 30}};
    const auto wanted = device.download<float>(removal_by(device, gain, bins).buffer);
    EXPECT_EQ(device.download<float>(removal_by(device, centre, bins.mapped({4, 2})).buffer), wanted);
    EXPECT_EQ(std::ranges::max(wanted), 1);
}

/// Against the whole gain, read on the host. Bin (column, row) of a transform is at the same place in a larger one, but
/// for the rows of negative frequencies, which count back from the end.
void expect_centre_of_gain(Session& session, Size cells, Size cell) {
    Device& device = session.device();
    const Size size{cells.width * cell.width, cells.height * cell.height};
    const Document document = document_of(Image(size, {}), {"notch:fx=0.05,fy=-0.1,radius=0.2"});
    const std::vector<float> whole = device.download<float>(session.gain_of(document, {0, 1}).buffer);
    const int side_by_side = device.gpu_shape() ? 1 : device.lanes();
    const Gain wanted = gain_from(device, cells, [&](int column, int row) {
        const int whole_row = 2 * row > cells.height ? size.height - (cells.height - row) : row;
        return whole.at((column / side_by_side * size.height + whole_row) * side_by_side + column % side_by_side);
    });
    const Gain centre = gain_for_grid(session, document, {0, 1}, {cells, {}, {1.0 * cell.width, 1.0 * cell.height}});
    EXPECT_EQ(device.download<float>(centre.buffer), device.download<float>(wanted.buffer))
        << cells.width << " x " << cells.height;
}

TEST(Preview, TakesTheCentreOfTheGainAtTinyOddAndPrimeSizes) {
    for (const Size cells : {Size{1, 1}, Size{2, 3}, Size{9, 4}, Size{37, 13}})
        expect_centre_of_gain(test_session(), cells, {3, 2});
}

/// Against the sum of every wave at each sample, with half a cycle per pixel shared between its two signs.
void expect_sampled(Device& device, Size size, Size samples) {
    const auto fft = make_fft(device, FftBackend::Fused);
    const auto signed_bin = [](int bin, int length) { return 2 * bin > length ? bin - length : bin; };
    const auto gain = [&](int column, int row) {
        return 2 * row == size.height ? 0
                                      : 1 / (1 + 0.1 * std::abs(column) + 0.2 * std::abs(signed_bin(row, size.height)));
    };
    const std::vector<float> values = noise_values(size.area(), 5);
    const std::vector<std::complex<double>> bins = reference_dft(values, size);
    const Gain used = gain_from(device, size, gain);
    const Planes sampled = SampledFilter(device, fft->forward({device.upload(values), size, 1}), samples)
                               .apply(device, *fft, used, held_slabs(device, used));
    EXPECT_EQ(std::ranges::count(device.download<float>(used.buffer), 1.0F) * sizeof(float), used.buffer.bytes());
    const std::vector<float> found = device.download<float>(sampled.buffer);
    for (int sample = 0; sample < std::ssize(found); sample += 1 + sample / 40) {
        const int y = sample / samples.width;
        double sum = 0;
        for (int bin = 0; bin < std::ssize(bins); ++bin) {
            const int column = signed_bin(bin % size.width, size.width);
            const int row = bin / size.width;
            const double turns = double(column * (sample % samples.width)) / samples.width +
                                 double(signed_bin(row, size.height) * y) / samples.height;
            sum += gain(column, row) * (bins[bin] * std::polar(1.0, 2 * std::numbers::pi * turns)).real();
        }
        ASSERT_NEAR(found[sample], sum / double(size.area()), 1e-5) << sample;
    }
}

TEST(Preview, SamplesAFilteredPlaneInATinyCase) { expect_sampled(test_device(), {36, 5}, {16, 2}); }

TEST(Preview, SamplesAFilteredPlaneAtAnySize) {
    SKIP_IF_SIMULATED();
    for (const Size size : {Size{1, 1}, Size{101, 67}, Size{96, 150}}) {
        for (const Size samples : {Size{16, 1}, Size{32, 67}}) expect_sampled(test_device(), size, samples);
    }
    expect_sampled(device_shaped(!test_device().gpu_shape()), {48, 48}, {16, 16});
}

TEST(Preview, OfTheSpectrumNeedsNoDeviceAndHasItsPeaks) {
    SKIP_IF_SIMULATED();
    for (const Size size : {Size{2500, 1100}, Size{301, 97}}) {
        const Image image = with_added(noise_image(size, {}, 2), [](int x, int y) {
            return 60 * wave(x, y, {0.25, -0.125});
        });
        const Raster raster = estimate_spectrum_on_host(image, ColourMap::Grey);
        const auto [cells, origin, step] = raster.viewport;
        const auto tone = [&, cells = cells, origin = origin, step = step](double fx, double fy) {
            return int{raster.rgba.at(
                4 * (int((fy - origin.y) / step.y) * std::size_t(cells.width) + int((fx - origin.x) / step.x)))};
        };
        EXPECT_GT(tone(0.25, -0.125), tone(0.25, 0.125) + 80);
        EXPECT_EQ(tone(-0.25, 0.125), tone(0.25, -0.125));
    }
    EXPECT_EQ(estimate_spectrum_on_host(Image({1, 1}, {}), ColourMap::Grey).viewport.size, (Size{17, 17}));
}

TEST(Preview, OfTheSpectrumIsTheSameForIntegersAndFloats) {
    SKIP_IF_SIMULATED();
    for (const PixelFormat& format :
         {PixelFormat{}, PixelFormat{.type = SampleType::U16, .channels = 3, .alpha = true}}) {
        const Image integers = noise_image({1100, 5}, format, 3);
        Image floats(integers.size(), {.type = SampleType::F32, .channels = format.channels});
        for (int y = 0; y < floats.size().height; ++y) {
            for (int x = 0; x < floats.size().width; ++x) {
                for (int c = 0; c < format.channels; ++c) floats.set_sample(x, y, c, integers.sample(x, y, c));
            }
        }
        EXPECT_TRUE(estimate_spectrum_on_host(integers, ColourMap::Grey).rgba ==
                    estimate_spectrum_on_host(floats, ColourMap::Grey).rgba);
    }
}

TEST(Preview, TouchesEachPageOnce) {
    Device& device = test_device();
    for (const int words : {1, 2051, simulated() ? 1024 : 4099 * 1024 + 7}) {
        const Buffer buffer = device.upload(std::vector<int>(words, 1));
        touch_pages(device, buffer);
        const std::vector<int> left = device.download<int>(buffer);
        EXPECT_EQ(std::ranges::count(left, 0), divide_up(words, 1024));
        EXPECT_EQ(left[(words - 1) / 1024 * 1024], 0);
    }
}

TEST(Preview, NeedsNoBuildAfterTheWarmUp) {
    SKIP_IF_SIMULATED();
    if (test_device().gpu_shape()) GTEST_SKIP() << "a GPU's transforms are built for each size";
    std::string builds;
    Session session(test_options(), {.log = [&](const LogRecord& record) {
                        if (record.type == LogType::Build) builds += record.name + " ";
                    }});
    warm_up_views(session);
    builds.clear();
    const Document document = document_of(shaded_waves(), {"notch:fx=0.2,fy=0.1", "threshold"});
    render_spectrum(session, document, {.span = {0, 1}, .viewport = {{50, 50}, {-0.5, -0.5}, {0.02, 0.02}}});
    render_image(session, document, {.viewport = kZoomedOut, .preview = PreviewRequest{0, {kLargePicture}}});
    render_image(session, document, {.viewport = kZoomedOut});
    EXPECT_EQ(builds, "");
}

}  // namespace
}  // namespace wavelens
