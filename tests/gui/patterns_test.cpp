#include <QAbstractButton>
#include <QAction>
#include <QDialog>
#include <QDockWidget>
#include <QTest>
#include <QTreeView>
#include <cmath>

#include "engine/formats/picture_file.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/spectrum_pane.hpp"
#include "gui/features/patterns/pattern_tree.hpp"
#include "gui/features/recipe/recipe_list_model.hpp"
#include "gui/model/qt_text.hpp"
#include "tests/gui/harness.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

constexpr Size kWavySize{256, 256};
constexpr Point kLeftWave{0.12, -0.07};

/// Grain, with waves of the given heights over the left half and over the whole.
Image wavy_picture(double left_wave, double other_wave = 0) {
    const std::vector<float> grain = noise_values(kWavySize.area(), 1);
    Image image(kWavySize, {});
    image.metadata.calibration.dpi = PerAxis{600, 600};
    for (int y = 0; y < kWavySize.height; ++y) {
        for (int x = 0; x < kWavySize.width; ++x) {
            const double waves =
                (x < 128 ? left_wave : 0) * wave(x, y, kLeftWave) + other_wave * wave(x, y, {0.31, 0.22});
            image.set_sample(x, y, 0, static_cast<float>(128 + 4 * grain[y * kWavySize.width + x] + waves));
        }
    }
    return image;
}

Image ruled_picture() {
    return float_picture(kWavySize, [](int x, int y) { return std::fmod(y + x / 50.0, 16) < 2 ? 90 : 220; });
}

class Patterns : public WindowTest {
protected:
    DocumentView& view() { return DocumentView::of(window, *window.current_document()); }

    void settle_panes() {
        settle();
        ASSERT_TRUE(wait_until([&] { return view().image_pane().settled() && view().spectrum_pane().settled(); }));
    }

    QTreeView& shown_table() {
        trigger("Patterns and peaks");
        settle_panes();
        return find<QTreeView>("pattern table");
    }

    /// How far an area of the result is from the picture without waves.
    double wave_left_in(Rect area) { return rms_difference(std::get<Image>(result()), wavy_picture(0), area); }
};

TEST_F(Patterns, OnePressRemovesThePatternAndASecondAddsNothing) {
    const DocumentModel& model = open(wavy_picture(30));
    trigger("remove pattern");
    EXPECT_THAT(messages(), HasSubstr("Removed: Interference"));
    EXPECT_LT(wave_left_in({10, 10, 90, 230}), 3);
    trigger("remove pattern");
    EXPECT_EQ(model.recipe().size(), 1);
}

TEST_F(Patterns, APlainPictureIsLeftAloneAndTheUserIsTold) {
    DocumentModel& model = open(wavy_picture(0));
    trigger("remove pattern");
    EXPECT_THAT(messages(), HasSubstr("No pattern found"));
    trigger("remove stripes");
    EXPECT_THAT(messages(), HasSubstr("No stripes found"));
    EXPECT_EQ(model.undo_stack().count(), 0);
}

TEST_F(Patterns, RuledLinesAreKeptUntilTheyAreTicked) {
    DocumentModel& model = open(ruled_picture());
    trigger("remove pattern");
    EXPECT_THAT(messages(), HasSubstr("Nothing was removed. Kept: Lines"));
    EXPECT_TRUE(model.recipe().empty());

    find<QAbstractButton>("notice button").click();
    settle();
    auto& lines = find<QAbstractButton>("pattern 1");
    EXPECT_FALSE(lines.isChecked());
    const QPoint place = lines.mapToGlobal(QPoint());
    lines.click();
    settle();
    EXPECT_EQ(lines.mapToGlobal(QPoint()), place) << "a shorter note moved the box from under the mouse";
    EXPECT_THAT(model.report(0)->notes, testing::Contains(HasSubstr("Removed: Lines")));
    lines.click();
    EXPECT_EQ(to_text(model.recipe()[0]), "descreen");
}

TEST_F(Patterns, TheOfferBringsUpItsOwnTabAndTheStepsForm) {
    const DocumentModel& ruled = open(ruled_picture());
    trigger("remove pattern");
    const DocumentModel& other = open(wavy_picture(0));
    find<QDockWidget>("recipe panel").close();
    find<QAbstractButton>("notice button").click();
    settle();
    EXPECT_EQ(window.current_document(), &ruled);
    EXPECT_TRUE(find("pattern 1").isVisible());
    EXPECT_TRUE(other.recipe().empty());
}

TEST_F(Patterns, TheRecipeCountsChoicesAndShowsNoFrequencies) {
    RecipeListModel list;
    list.set_document(&open(wavy_picture(0), {"descreen:strength=0.5,keep=0.1 0;0 0.1,remove=0.2 0,add=0.3 0.1"}));
    EXPECT_EQ(list.index(0).data(RecipeListModel::kSummaryRole).toString(), "strength 0.5, 2 kept, 1 ticked, 1 added");
}

TEST_F(Patterns, AnExportStraightAfterThePressHasThePatternRemoved) {
    open(wavy_picture(30));
    const TemporaryFolder folder;
    on_next_dialog([&](QDialog& dialog) {
        dialog.findChild<QWidget*>("name")->setProperty("text", path_text(folder / "clean.png"));
        dialog.accept();
    });
    action("remove pattern").trigger();
    trigger("Export the result");
    const Image exported = std::get<Image>(read_picture(folder / "clean.png").picture);
    EXPECT_LT(rms_difference(exported, wavy_picture(0), {10, 10, 90, 230}), 3);
}

TEST_F(Patterns, RemoveStripesGoesBeforeAThreshold) {
    const std::vector<float> offsets = noise_values(kWavySize.height, 2);
    const Image plain = wavy_picture(0);
    const DocumentModel& model = open(
        float_picture(kWavySize, [&](int x, int y) { return plain.sample(x, y) + 20 * offsets[y]; }), {"threshold"});
    trigger("remove stripes");
    EXPECT_EQ(to_text(model.recipe()[0]), "destripe");
}

TEST_F(Patterns, TheTableMeasuresAndExportsWithoutChangingTheRecipe) {
    const DocumentModel& model = open(wavy_picture(30));
    const QAbstractItemModel& rows = *shown_table().model();
    EXPECT_THAT(rows.index(0, PatternTree::Period).data().toString().toStdString(), testing::StartsWith("7."));
    EXPECT_THAT(rows.index(0, PatternTree::Ruling).data().toString().toStdString(), testing::StartsWith("83."));
    EXPECT_TRUE(model.recipe().empty());

    const TemporaryFolder folder;
    choose_next_file(folder / "peaks.csv");
    trigger("Export the peaks as CSV");
    EXPECT_THAT(file_content(folder / "peaks.csv"), HasSubstr("period_px"));
}

TEST_F(Patterns, AMarkSelectsItsRowAndTheRowColoursWhereThePatternLives) {
    const DocumentModel& model = open(wavy_picture(30));
    const QTreeView& table = shown_table();
    SpectrumPane& spectrum = view().spectrum_pane();
    const QImage unselected = spectrum.grab().toImage();
    click_mouse(spectrum, spectrum.to_widget({-kLeftWave.x, -kLeftWave.y}));
    settle_panes();
    EXPECT_EQ(table.currentIndex().data().toString(), "Fundamental");
    EXPECT_TRUE(model.recipe().empty()) << "the notch tool took the click";
    EXPECT_NE(spectrum.grab().toImage(), unselected);

    const auto saturation_at = [&](Point point) {
        return view()
            .image_pane()
            .grab()
            .toImage()
            .pixelColor(view().image_pane().to_widget(point).toPoint())
            .saturation();
    };
    EXPECT_GT(saturation_at({50, 128}), 40);
    EXPECT_LT(saturation_at({210, 128}), 10);
    find<QDockWidget>("patterns").close();
    settle_panes();
    EXPECT_EQ(saturation_at({50, 128}), 0);
}

TEST_F(Patterns, EachPatternCanBeSwitchedInTheTableAndInTheForm) {
    open(wavy_picture(30, 6));
    QTreeView& table = shown_table();
    table.setCurrentIndex(table.model()->index(0, 0));
    QTest::keyClick(&table, Qt::Key_Space);
    settle();
    EXPECT_NEAR(wave_left_in({10, 10, 90, 230}), 6 / std::sqrt(2), 1) << "only the ticked pattern goes";

    auto& second = find<QAbstractButton>("pattern 2");
    EXPECT_FALSE(second.isChecked());
    second.click();
    settle();
    EXPECT_EQ(table.model()->index(1, 0).data(Qt::CheckStateRole), Qt::Checked);
    EXPECT_LT(wave_left_in({10, 10, 90, 230}), 2.5);
}

TEST_F(Patterns, AMissedPeakIsAddedByAClickNearIt) {
    const DocumentModel& model = open(wavy_picture(0, 0.4), {"descreen"});
    settle_panes();
    find<QAbstractButton>("add tool").click();
    SpectrumPane& spectrum = view().spectrum_pane();
    click_mouse(spectrum, spectrum.to_widget({0.31, 0.22}) + QPointF(3, 2));
    settle();
    EXPECT_THAT(model.recipe()[0].text("add"), testing::MatchesRegex(R"(-0\.3[01].* -0\.2[12].*)"));
    EXPECT_THAT(model.report(0)->notes, testing::Contains(HasSubstr("Removed")));
}

TEST_F(Patterns, EscapePutsAToolAwayWhereverTheFocusIs) {
    open(wavy_picture(30), {"descreen"});
    const auto expect_escape_from = [&](QWidget& focused) {
        for (const char* name : {"add tool", "protect tool"}) {
            auto& button = find<QAbstractButton>(name);
            button.click();
            ASSERT_TRUE(button.isChecked());
            QTest::keyClick(&focused, Qt::Key_Escape);
            EXPECT_FALSE(button.isChecked()) << name;
        }
    };
    expect_escape_from(find("add tool"));
    expect_escape_from(view().image_pane());
    expect_escape_from(view().spectrum_pane());
    window.panel(PanelRole::Recipe).setFloating(true);
    expect_escape_from(find("add tool"));
}

TEST_F(Patterns, APaintedAreaKeepsItsPixels) {
    const Image source = wavy_picture(30);
    DocumentModel& model = open(source, {"descreen"});
    find<QAbstractButton>("protect tool").click();
    settle_panes();
    ImagePane& pane = view().image_pane();
    drag_mouse(pane, pane.to_widget({60, 60}), pane.to_widget({60, 120}));
    settle();
    EXPECT_EQ(rms_difference(std::get<Image>(result()), source, {58, 70, 4, 30}), 0);
    EXPECT_LT(wave_left_in({10, 180, 90, 60}), 3);

    model.undo_stack().undo();
    EXPECT_EQ(to_text(model.recipe()[0]), "descreen");
    model.remove_step(0);
    EXPECT_EQ(pane.tool(), nullptr);
}

TEST_F(Patterns, PaintLandsWhereOnePointsAfterGeometry) {
    DocumentModel& model =
        open(wavy_picture(30), {"crop:x=10", "descreen", "crop:y=20", "transpose", "resize:scale=2"});
    model.select_step(1);
    find<QAbstractButton>("protect tool").click();
    const auto painted_at = [&](Point shown) {
        settle_panes();
        ImagePane& pane = view().image_pane();
        click_mouse(pane, pane.to_widget(shown));
        return model.recipe()[1].strokes("protect").back().points.front();
    };
    const auto is_near = [](double x, double y) {
        return testing::FieldsAre(testing::DoubleNear(x, 1.5), testing::DoubleNear(y, 1.5));
    };
    EXPECT_THAT(painted_at({120, 200}), is_near(100, 80));
    view().set_image_mode(ImageMode::Original);
    EXPECT_THAT(painted_at({120, 200}), is_near(110, 200));
}

}  // namespace
}  // namespace wavelens
