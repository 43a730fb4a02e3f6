#include <QAction>
#include <QComboBox>
#include <QCoreApplication>
#include <QDialog>
#include <QWheelEvent>

#include "engine/formats/picture_file.hpp"
#include "gui/canvas/legends.hpp"
#include "gui/canvas/readout.hpp"
#include "gui/model/qt_text.hpp"
#include "tests/gui/views/view_test.hpp"
#include "tests/support/files.hpp"

namespace wavelens {
namespace {

using Panes = ViewTest;

void turn_wheel(QWidget& widget, QPointF position, int notches) {
    QWheelEvent event(position, widget.mapToGlobal(position), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
    QCoreApplication::sendEvent(&widget, &event);
}

void export_next_to(const std::filesystem::path& path) {
    on_next_dialog([path](QDialog& dialog) {
        dialog.findChild<QWidget*>("folder")->setProperty("text", path_text(path.parent_path()));
        dialog.findChild<QWidget*>("name")->setProperty("text", path_text(path.filename()));
        dialog.accept();
    });
}

/// The least that lcms takes for a grey profile: a header, and a tone curve with no points, which is linear.
Blob linear_grey_profile() {
    std::string bytes(156, '\0');
    bytes[3] = char(156);
    bytes[8] = 2;
    bytes.replace(12, 12, "mntrGRAYXYZ ").replace(36, 4, "acsp").replace(132, 4, "kTRC").replace(144, 4, "curv");
    bytes[131] = 1;
    bytes[139] = char(144);
    bytes[143] = 12;
    return std::make_shared<std::vector<std::uint8_t>>(bytes.begin(), bytes.end());
}

TEST_F(Panes, AZoomedPaneKeepsItsCentreThroughAResizeBehindAnotherTab) {
    const DocumentModel& first = open(patterned_picture(kWave));
    image().centre_on({70, 50}, 20);
    const QSize before = image().size();
    open(patterned_picture(kWave));
    window.window()->resize(1100, 600);
    settle();
    window.show_document(first);
    settle();
    EXPECT_LT(image().height(), before.height() - 100);
    EXPECT_NEAR(image().centre().x, 70, 0.1);
    EXPECT_NEAR(image().centre().y, 50, 0.1);
}

TEST_F(Panes, ShowEachPixelExactlyAtActualSize) {
    const Image picture = noise_image({90, 70}, {.channels = 3}, 1);
    open(picture);
    image().set_zoom(1);
    settle();
    const QImage painted = image().grab().toImage();
    for (int y = 0; y < 70; ++y) {
        for (int x = 0; x < 90; ++x) {
            ASSERT_EQ(painted.pixel(image().to_widget({double(x), double(y)}).toPoint()),
                      qRgb(int(picture.sample(x, y, 0)), int(picture.sample(x, y, 1)), int(picture.sample(x, y, 2))));
        }
    }
}

TEST_F(Panes, ZoomAtTheCursorPanAndFit) {
    open(patterned_picture(kWave));
    const double fitting = image().zoom();
    const QPointF cursor = image().to_widget({60, 50});
    turn_wheel(image(), cursor, 8);
    EXPECT_GT(image().zoom(), 5 * fitting);
    EXPECT_LT((image().to_widget({60, 50}) - cursor).manhattanLength(), 1.5);

    const QPointF before = image().to_widget({60, 50});
    drag_mouse(image(), {100, 100}, {130, 80});
    EXPECT_EQ(image().to_widget({60, 50}), before + QPointF(30, -20));
    settle();
    EXPECT_NEAR(colour_at(image(), {60.5, 50.5}).red(), 160, 2);
    EXPECT_LE(image().viewport().size.width, image().width());

    trigger("Fit");
    EXPECT_EQ(image().zoom(), fitting);
}

TEST_F(Panes, ReadPeriodAngleAndAmplitudeUnderTheMouse) {
    Image picture = patterned_picture(kWave);
    picture.metadata.calibration.dpi = PerAxis{600, 600};
    open(picture);
    // Without the cross, a little of the wave belongs to the smooth part.
    model().set_view_value("spectrum-edge-cross", true);
    settle();
    move_mouse(spectrum(), spectrum().to_widget(kWave));
    EXPECT_EQ(spectrum().readout(), "Period 4.472 px · 134.2 lpi · 26.6° · amplitude 40");
    EXPECT_EQ(frequency_text({0, 0.25}, {.pixel_size = PerAxis{1, 0.05e-9}}), "Period 4 px · 0.2 nm · 90.0°");
}

TEST_F(Panes, DrawARoundRingForAnOblongImage) {
    open(float_picture({400, 300}, [](int x, int y) { return wave(1, 0, {0.2 * std::hypot(x - 200, y - 150), 0}); }));
    const QImage painted = spectrum().grab().toImage();
    const QPointF middle = spectrum().to_widget({});
    const auto brightest_distance = [&](QPointF direction) {
        int best = 20;
        const auto tone = [&](int distance) {
            return painted.pixelColor((middle + direction * distance).toPoint()).red();
        };
        for (int distance = best; distance < 0.45 * spectrum().scale(); ++distance)
            best = tone(distance) > tone(best) ? distance : best;
        return best;
    };
    for (const QPointF direction : {QPointF(1, 0), QPointF(0, 1), QPointF(-0.6, 0.8)}) {
        EXPECT_NEAR(brightest_distance(direction), 0.2 * spectrum().scale(), 3);
    }
}

TEST_F(Panes, FollowTheDisplaySettings) {
    open(patterned_picture(kWave));
    EXPECT_GT(colour_at(spectrum(), kWave).red(), 240);
    find<QComboBox>("spectrum-colours").setCurrentText("Inverted grey");
    settle();
    EXPECT_LT(colour_at(spectrum(), kWave).red(), 15);
    find<QComboBox>("spectrum-quantity").setCurrentText("Phase");
    settle();
    move_mouse(spectrum(), spectrum().to_widget(kWave));
    EXPECT_THAT(spectrum().readout().toStdString(), testing::EndsWith("phase 0°"));
    EXPECT_EQ(model().view_value("spectrum-quantity").toString(), "phase");
}

TEST_F(Panes, SwitchBetweenOriginalResultSplitAndRemoved) {
    open(patterned_picture(kWave), {"notch:fx=0.2,fy=-0.1,radius=0.03"});
    EXPECT_LT(painted_swing(), 6);
    trigger("mode-original");
    EXPECT_GT(painted_swing(), 60);
    trigger("mode-removed");
    EXPECT_GT(painted_swing(), 120);

    trigger("mode-split");
    EXPECT_GT(painted_swing(), 60);
    EXPECT_NEAR(colour_at(image(), {120.5, 60.5}).red(), 120, 3);
    drag_mouse(image(), image().to_widget({80, 30}), image().to_widget({5, 30}));
    EXPECT_LT(painted_swing(), 6);
}

TEST_F(Panes, SayWhichToneIsForegroundAndColourWhatAStepChanged) {
    Bitmap page({{60, 40}}, Foreground::Dark);
    page.set_pixel(45, 30, 1);
    for (int i = 0; i < 100; ++i) page.set_pixel(10 + i % 10, 25 + i / 10, 1);
    open(page, {"open:size=3", "dilate:size=3"});
    EXPECT_EQ(image().captions().back().text, "Foreground is dark");
    trigger("mode-changes");
    EXPECT_EQ(colour_at(image(), {9.5, 30.5}), QColor(0, 140, 255));
    EXPECT_EQ(colour_at(image(), {45.5, 30.5}), QColor(Qt::white));
    model().select_step(0);
    settle();
    EXPECT_EQ(colour_at(image(), {45.5, 30.5}), QColor(255, 51, 26));
    EXPECT_EQ(colour_at(image(), {15.5, 30.5}), QColor(Qt::black));
}

TEST_F(Panes, ShowThePictureBeforeAStepThatFails) {
    open(patterned_picture(kWave), {"notch:fx=0.2,fy=-0.1,radius=0.03", "threshold", "or:with=@9"});
    EXPECT_THAT(image().notice().toStdString(), testing::HasSubstr("Step 3"));
    EXPECT_EQ(image().captions().size(), 1U);
}

TEST_F(Panes, DisplayThroughTheProfile) {
    Image picture({8, 8}, {});
    std::ranges::fill(picture.bytes(), std::byte{128});
    picture.metadata.icc_profile = linear_grey_profile();
    open(picture);
    EXPECT_NEAR(colour_at(image(), {4, 4}).green(), 188, 1);

    const Blob whole = picture.metadata.icc_profile;
    picture.metadata.icc_profile = std::make_shared<std::vector<std::uint8_t>>(whole->begin(), whole->begin() + 130);
    open(picture);
    EXPECT_EQ(colour_at(image(), {4, 4}).green(), 128);
    EXPECT_THAT(image().captions().at(0).text.toStdString(), testing::HasSubstr("profile"));
}

TEST_F(Panes, CopeWithTinyAndThinPictures) {
    for (const Size size : {Size{1, 1}, Size{1, 97}, Size{9000, 2}}) {
        open(noise_image(size, {.alpha = true}, 1));
        view().findChild<QAction*>("tool-notch")->trigger();
        click_mouse(spectrum(), spectrum().to_widget({0.2, 0.1}));
        image().set_zoom(64);
        spectrum().set_zoom(64);
        settle();
        EXPECT_EQ(model().recipe().size(), 1);
        EXPECT_EQ(image().notice() + spectrum().notice(), "");
    }
}

TEST_F(Panes, WashATintOverTheImage) {
    open(Image({40, 30}, {}));
    const auto right_half = [](Session& session, const Document&, int) {
        return Planes{session.device().upload(std::vector<float>{0, 1}), {2, 1}, 1};
    };
    image().set_tint("test", {right_half, Qt::green});
    settle();
    EXPECT_EQ(colour_at(image(), {10, 15}), QColor(Qt::black));
    EXPECT_EQ(colour_at(image(), {30, 15}), QColor(Qt::green));
    image().remove_tint("test");
    EXPECT_EQ(colour_at(image(), {30, 15}), QColor(Qt::black));
}

TEST_F(Panes, ExportTheSpectrumAsShown) {
    const TemporaryFolder folder;
    open(patterned_picture(kWave), {"notch:fx=0.3,fy=0.3,radius=0.05"});
    export_next_to(folder / "spectrum.png");
    trigger("Export the spectrum");
    const Image written = std::get<Image>(read_picture(folder / "spectrum.png").picture);
    ASSERT_EQ(written.size(), (Size{512, 512}));
    EXPECT_GT(written.sample(256 + 102, 256 - 52, 1), 240);
    EXPECT_GT(written.sample(410, 410, 0), written.sample(410, 410, 1) + 60);
}

TEST_F(Panes, ExportAFigureWhoseScaleBarHasTheRightLength) {
    const TemporaryFolder folder;
    Image picture({400, 300}, {});
    picture.metadata.calibration.pixel_size = PerAxis{0.06e-9, 0.06e-9};
    open(picture);
    on_next_dialog([&](QDialog& dialog) {
        export_next_to(folder / "figure.png");
        dialog.accept();
    });
    trigger("Export a figure");
    const Image written = std::get<Image>(read_picture(folder / "figure.png").picture);
    ASSERT_EQ(written.size(), (Size{1417, 1063}));
    EXPECT_NEAR(written.metadata.calibration.dpi.value().x, 300, 0.01);
    int longest = 0;
    for (int y = 0; y < 1063; ++y) {
        longest = std::max<int>(
            longest, std::count(written.row<std::uint8_t>(y), written.row<std::uint8_t>(y) + 3 * 1417, 255) / 3);
    }
    EXPECT_EQ(image_scale_bar(400, picture.metadata.calibration).label, "5 nm");
    EXPECT_NEAR(longest, 5 / 0.06 * 1417 / 400, 1);
}

TEST(ScaleBars, AreRoundAmountsInTheCalibrationsUnits) {
    EXPECT_EQ(image_scale_bar(100, {.reciprocal_pixel = PerAxis{2.5e8, 2.5e8}}).label, "5 nm⁻¹");
    EXPECT_EQ(image_scale_bar(900, {}).label, "200 px");
    EXPECT_EQ(image_scale_bar(2480, {.dpi = PerAxis{300, 300}}).label, "50 mm");
    EXPECT_EQ(spectrum_scale_bar(1, {}).label, "0.2 cycles/px");
    EXPECT_EQ(spectrum_scale_bar(1, {.dpi = PerAxis{600, 600}}).label, "100 lpi");
    const ScaleBar reciprocal = spectrum_scale_bar(1, {.pixel_size = PerAxis{0.02e-9, 0.02e-9}});
    EXPECT_EQ(reciprocal.label, "10 nm⁻¹");
    EXPECT_NEAR(reciprocal.length, 0.2, 1e-12);
}

TEST(PanesWithoutADevice, StillShowTheImage) {
    EngineBridge engine({.choice = {.device = 999}});
    DocumentModel model({Source(patterned_picture({0.2, 0}))}, {});
    DocumentView view(model, engine);
    view.resize(900, 500);
    view.show();
    EXPECT_TRUE(wait_until([&] { return std::abs(colour_at(view.image_pane(), {80.5, 60.5}).red() - 160) < 3; }));
    EXPECT_TRUE(wait_until([&] { return view.spectrum_pane().notice().contains("OpenCL"); }));
}

}  // namespace
}  // namespace wavelens
