// What the window puts first for each job, and that nothing covers the picture.
#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMainWindow>
#include <QScrollBar>
#include <QTabBar>
#include <QTabWidget>
#include <QTest>
#include <QToolBar>
#include <QToolButton>
#include <QTreeWidget>

#include "gui/canvas/pane_frame.hpp"
#include "gui/canvas/view_settings.hpp"
#include "gui/features/recipe/recipe_list_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/job_kind.hpp"
#include "gui/shell/window/search_words.hpp"
#include "tests/gui/views/view_test.hpp"
#include "tests/support/errors.hpp"

namespace wavelens {
namespace {

using testing::ElementsAre;

class JobWindow : public ViewTest {
protected:
    void open_small(const std::vector<std::string>& steps = {}) { open(noise_image({24, 16}, {}, 1), steps); }

    QStringList open_panels() {
        QStringList titles;
        for (const QDockWidget* panel : window.window()->findChildren<QDockWidget*>()) {
            if (panel->isVisible()) titles << panel->windowTitle();
        }
        titles.sort();
        return titles;
    }

    QStringList main_buttons() {
        QStringList texts;
        for (const QToolButton* button : window.window()->findChildren<QToolButton*>("job button")) {
            if (button->isVisible() && button->property("main").toBool()) texts << button->text();
        }
        return texts;
    }

    double share_of_window(const QWidget& part) { return 1.0 * part.width() * part.height() / (1366 * 768); }

    /// The titles that are listed for these words. Enter then runs the first, if `runs`.
    QStringList search(const QString& words, bool runs = false) {
        QStringList titles;
        on_next_dialog([&](QDialog& dialog) {
            auto* line = dialog.findChild<QLineEdit*>("command filter");
            line->setText(words);
            for (QTreeWidgetItemIterator item(dialog.findChild<QTreeWidget*>("commands")); *item != nullptr; ++item)
                titles << (*item)->text(0);
            if (runs) QTest::keyClick(line, Qt::Key_Return);
            if (dialog.isVisible()) dialog.reject();
        });
        trigger("Find a command or step");
        return titles;
    }
};

TEST_F(JobWindow, EachPresetBringsItsPanelsItsPanesAndItsMainButton) {
    EXPECT_TRUE(open_panels().empty());
    open_small();
    EXPECT_THAT(main_buttons(), ElementsAre("Remove pattern"));
    const std::tuple<QString, QStringList, bool, QString> jobs[] = {
        {"lattice", {"Patterns", "Recipe"}, true, "Make a figure"},
        {"textured-photo", {"Recipe"}, false, "Export"},
        {"particles", {"Particles", "Recipe"}, false, "Export the table"},
        {"printed-page", {"Recipe"}, false, "Export"},
        {"kernel", {"Code", "Recipe"}, true, "Paste a kernel"}};
    for (const auto& [preset, panels, has_spectrum, button] : jobs) {
        SCOPED_TRACE(preset.toStdString());
        trigger("preset " + preset);
        EXPECT_EQ(open_panels(), panels);
        EXPECT_EQ(spectrum().isVisible(), has_spectrum);
        EXPECT_THAT(main_buttons(), ElementsAre(button));
        if (panels.size() == 1) {
            EXPECT_GT(share_of_window(image()), 0.5);
        }
    }
    EXPECT_GT(find("code panel").height(), 300);
}

TEST_F(JobWindow, AMicrographIsNotOfferedTheLossOfItsLattice) {
    open_small();
    model().set_calibration({.pixel_size = PerAxis{1e-10, 1e-10}});
    EXPECT_THAT(main_buttons(), ElementsAre("Presets"));
}

TEST_F(JobWindow, RemovePatternRefinesThePartInSightOfALargePrintFirst) {
    Image print({2100, 2000}, {});
    for (int y = 0; y < 2000; ++y) {
        for (int x = 0; x < 2100; ++x) {
            const double tone = 0.25 + 0.5 * std::hypot(x - 700, y - 900) / 1800;
            const double edge = (tone - 0.5 - (wave(x, y, {0.11, 0.11}) + wave(x, y, {0.11, -0.11})) / 4) / 0.24;
            print.set_sample(x, y, 0, float(128 + 115 * edge / std::hypot(1, edge)));
        }
    }
    open(print);
    image().set_zoom(2);
    settle();
    action("remove pattern").trigger();
    ASSERT_TRUE(wait_until([&] { return image().previewing() || (!model().recipe().empty() && window.idle()); }));
    EXPECT_TRUE(image().previewing());
    model().undo_stack().undo();
}

TEST_F(JobWindow, EachTabHasItsJobsLayoutAsTheUserLeftIt) {
    open_small();
    trigger("layout photo");
    const DocumentModel& photo = model();
    static_cast<QToolButton*>(find<QTabWidget>("documents").cornerWidget())->click();
    trigger("Patterns and peaks");
    ASSERT_TRUE(spectrum().isVisible());

    open_small();
    trigger("layout pages");
    EXPECT_THAT(open_panels(), ElementsAre("Recipe"));
    EXPECT_FALSE(spectrum().isVisible());
    window.show_document(photo);
    settle();
    EXPECT_THAT(open_panels(), ElementsAre("Patterns", "Recipe"));
    EXPECT_TRUE(spectrum().isVisible());

    trigger("Reset the layout");
    EXPECT_THAT(open_panels(), ElementsAre("Recipe"));
    EXPECT_FALSE(spectrum().isVisible());
}

/// A file that finishes loading, or a key, can bring another job while the mouse is rearranging the panels.
class LayoutInHand : public JobWindow {
protected:
    void SetUp() override {
        open_small();
        trigger("layout lattice");
    }

    QMainWindow& frame() { return *static_cast<QMainWindow*>(window.window()); }
    QDockWidget& patterns() { return window.panel(PanelRole::Patterns); }

    /// As a mouse does it, from place to place in the window, although the widget may move.
    void move_over(QWidget& held, QPoint from, QPoint to) {
        for (int step = 1; step <= 6; ++step) {
            move_mouse(held, held.mapFromGlobal(frame().mapToGlobal(from + (to - from) * step / 6)));
            QApplication::processEvents();
        }
    }

    void expect_both_layouts_whole() {
        EXPECT_TRUE(wait_until([&] { return open_panels() == QStringList{"Recipe"}; }));
        for (const JobKind job : {JobKind::Lattice, JobKind::Photo}) {
            set_job_of(model(), job);
            EXPECT_TRUE(wait_until([&] { return patterns().isVisible() == (job == JobKind::Lattice); }));
            EXPECT_THAT(misplaced_panels(window), ElementsAre());
        }
    }
};

TEST_F(LayoutInHand, APanelIsBeingDragged) {
    const QPoint grip(30, 8), start = patterns().pos() + grip, edge(8, 300);
    press_mouse(patterns(), grip);
    move_over(patterns(), start, {500, 300});
    set_job_of(model(), JobKind::Photo);
    move_over(patterns(), {500, 300}, edge);
    release_mouse(patterns(), grip);
    expect_both_layouts_whole();
}

TEST_F(LayoutInHand, APanelHasJustBeenDropped) {
    const QPoint grip(30, 8);
    press_mouse(patterns(), grip);
    move_over(patterns(), patterns().pos() + grip, {8, 300});
    release_mouse(patterns(), grip);
    set_job_of(model(), JobKind::Photo);
    QTest::qWait(400);
    expect_both_layouts_whole();
}

TEST_F(LayoutInHand, ADividerIsBeingDragged) {
    const QPoint start = patterns().pos() + QPoint(200, -2), end = start - QPoint(0, 60);
    const int height = patterns().height();
    press_mouse(frame(), start);
    move_over(frame(), start, end);
    ASSERT_TRUE(wait_until([&] { return patterns().height() > height; }));
    set_job_of(model(), JobKind::Photo);
    move_over(frame(), end, start);
    release_mouse(frame(), start);
    expect_both_layouts_whole();
}

TEST_F(JobWindow, LayoutsWithTabbedPanelsCanBeSwitchedWithoutEnd) {
    open_small();
    for (const char* command : {"Kernel log", "Patterns and peaks", "Metadata"}) trigger(command);
    const QStringList tabbed = open_panels();
    for (int times = 0; times < 40; ++times) {
        set_job_of(model(), JobKind::Photo);
        set_job_of(model(), JobKind::General);
    }
    settle();
    EXPECT_EQ(open_panels(), tabbed);
}

TEST_F(JobWindow, AClickEditsNothingUntilAToolIsChosenWhoseKeyBringsTheSpectrum) {
    open(patterned_picture(kWave));
    const auto click_both = [this] {
        click_mouse(spectrum(), spectrum().to_widget(kWave));
        click_mouse(image(), image().to_widget({80, 60}));
        settle();
    };
    click_both();
    EXPECT_TRUE(model().recipe().empty());
    trigger("layout photo");
    QTest::keyClick(&image(), Qt::Key_N);
    settle();
    ASSERT_TRUE(spectrum().isVisible());
    click_both();
    EXPECT_EQ(model().recipe().size(), 1);
    trigger("switch spectrum");
    EXPECT_FALSE(action("tool-notch").isChecked());
}

TEST_F(JobWindow, TheLogIsALiveStripThatOpens) {
    auto& strip = find<QAbstractButton>("log strip");
    EXPECT_FALSE(strip.isVisible());
    open_small();
    EXPECT_TRUE(strip.isVisible());
    EXPECT_LT(strip.height(), 40);
    emit window.engine().logged({{.type = LogType::Kernel, .name = "transpose", .device_ms = 1.5}});
    EXPECT_EQ(strip.text(), "transpose 1.50 ms");
    for (const bool shown : {true, false}) {
        strip.click();
        settle();
        EXPECT_EQ(find("log").isVisible(), shown);
    }
}

TEST_F(JobWindow, NoLabelOrMessageCoversOrMovesThePicture) {
    open(patterned_picture(kWave));
    image().set_zoom(20);
    settle();
    const QRect place(image().mapTo(window.window(), QPoint()), image().size());
    const QImage plain = window.window()->grab(place).toImage();
    model().set_calibration({.pixel_size = PerAxis{1e-10, 1e-10}});
    trigger("tool-ruler");
    find("ruler-panel").hide();
    settle();
    image().set_notice("A notice");
    window.show_message(Severity::Problem, "First", "Try again", [] {});
    window.show_message(Severity::Note, QString("Two lines of advice. ").repeated(8), {}, {});
    settle();
    EXPECT_EQ(QRect(image().mapTo(window.window(), QPoint()), image().size()), place);
    EXPECT_TRUE(window.window()->grab(place).toImage() == plain);
    const std::vector<Caption> labels = image().labels();
    ASSERT_EQ(labels.size(), 2U);
    EXPECT_EQ(labels[0].text, "A notice");
    EXPECT_EQ(labels[1].text, "0.5 nm");
    EXPECT_NEAR(labels[1].bar_length.value(), 100, 1e-6);
}

TEST_F(JobWindow, TheSpectrumsAxesLieBesideItAtAnyZoom) {
    // All of its spectrum but the middle has one colour.
    open(float_picture({64, 64}, [](int, int) { return 9.0; }));
    const auto is_plain = [this](QRect area) {
        const QImage painted = spectrum().grab(area).toImage();
        QImage plain = painted;
        plain.fill(painted.pixel(0, 0));
        return painted == plain;
    };
    for (const bool fitted : {true, false}) {
        fitted ? spectrum().fit() : spectrum().set_zoom(20);
        settle();
        const QRect inside = spectrum().covered().toRect().adjusted(2, 2, -2, -2);
        const QRect left(inside.topLeft(), QSize(40, inside.height()));
        const QRect foot(inside.left(), inside.bottom() - 39, inside.width(), 40);
        EXPECT_TRUE(is_plain(left) && is_plain(foot)) << fitted;
        EXPECT_FALSE(is_plain({inside.left() - 18, inside.top(), 10, inside.height()})) << fitted;
        EXPECT_FALSE(is_plain({inside.left(), inside.bottom() + 8, inside.width(), 10})) << fitted;
        EXPECT_EQ(spectrum().labels().back().text, "cycles/px");
    }
    model().set_view_value(kHideTicksKey, true);
    EXPECT_EQ(spectrum().room(), QRectF(spectrum().rect()));
}

TEST_F(JobWindow, ARulersLengthIsSaidAboveThePicture) {
    open(patterned_picture(kWave));
    trigger("tool-ruler");
    const QImage plain = image().grab().toImage();
    const QPointF from = image().to_widget({30, 60}), to = image().to_widget({130, 60});
    drag_mouse(image(), from, to);
    settle();
    EXPECT_THAT(image().labels().front().text.toStdString(), testing::StartsWith("Line 1: 100"));
    const QRect above(0, 0, image().width(), qRound(from.y()) - 8);
    EXPECT_TRUE(image().grab(above).toImage() == plain.copy(above));
}

TEST_F(JobWindow, ToolsHaveTheirNamesWhereThereIsRoom) {
    open_small();
    const auto style_of = [this](PaneFrame& frame, const char* tool) {
        const auto* button = static_cast<QToolButton*>(frame.tool_bar().widgetForAction(&action(tool)));
        EXPECT_TRUE(button->isVisible()) << tool;
        return button->toolButtonStyle();
    };
    EXPECT_NE(style_of(view().spectrum_frame(), "tool-lattice"), Qt::ToolButtonIconOnly);
    view().set_spectrum_share(0.3);
    settle();
    EXPECT_EQ(style_of(view().spectrum_frame(), "tool-lattice"), Qt::ToolButtonIconOnly);
    trigger("switch spectrum");
    EXPECT_EQ(style_of(view().image_frame(), "tool-statistics"), Qt::ToolButtonTextBesideIcon);
}

TEST_F(JobWindow, TheRecipeShowsAsManyStepsAsItsPanelHasRoomFor) {
    open_small(std::vector<std::string>(16, "transpose"));
    const auto& list = find<QListView>("recipe");
    EXPECT_EQ(list.verticalScrollBar()->maximum(), 0);
    model().add_step(parse_step("notch:fx=0.1,fy=0.1"));
    settle();
    EXPECT_NEAR(list.height(), list.parentWidget()->height() / 2.0, 60) << "a long form gets the other half";
}

TEST_F(JobWindow, LongTabNamesGiveWayBeforeShortOnes) {
    const Picture picture = noise_image({8, 8}, {}, 1);
    window.open_picture(picture, "short.tif");
    settle();
    const QTabBar& bar = *find<QTabWidget>("documents").tabBar();
    const int whole = bar.tabRect(0).width();
    for (const int length : {40, 80, 120}) window.open_picture(picture, QString(length, 'n'));
    settle();
    EXPECT_EQ(bar.tabRect(0).width(), whole);
    EXPECT_EQ(bar.tabRect(1).width(), bar.tabRect(3).width());
    EXPECT_LT(bar.tabRect(3).right(), bar.width());
}

TEST_F(JobWindow, AFormLeadsWithSpacingsAndEndsWithComponents) {
    open_small({"resize:scale=2", "lattice:fx1=0.125,fy1=0,fx2=0,fy2=0.25"});
    model().set_calibration({.pixel_size = PerAxis{1e-10, 1e-10}});
    settle();
    EXPECT_THAT(find<QLabel>("frequency reading").text().toStdString(),
                testing::AllOf(HasSubstr("0.4 nm"), HasSubstr("0.2 nm"), HasSubstr("90.0° apart")));
    EXPECT_EQ(find<QListView>("recipe").currentIndex().data(RecipeListModel::kSummaryRole).toString(),
              "period 8 px, period 4 px");
    EXPECT_LT(find("frequency reading").y(), find("radius").y());
    EXPECT_LT(find("softness").y(), find("fx1").y());
}

TEST_F(JobWindow, OneKeyFindsEveryCommandAndStep) {
    EXPECT_EQ(action("Find a command or step").shortcut(), QKeySequence("Ctrl+P"));
    EXPECT_THAT(search("lowpass", true), testing::Contains("Low-pass"));
    open_small();
    const QStringList all = search("");
    for (const Operation& operation : all_operations()) EXPECT_THAT(all, testing::Contains(to_qt(operation.title)));
    EXPECT_THAT(all, testing::IsSupersetOf({"Export a figure", "Dark", "Wedge", "Removed", "Crystal lattice"}));
    EXPECT_THAT(search("BRAGG"), testing::Contains(to_qt(find_operation("lattice").title)));
    EXPECT_TRUE(search("no such thing", true).empty());
    search("lowpass", true);
    ASSERT_EQ(model().recipe().size(), 1);
    EXPECT_TRUE(model().recipe()[0].is_a("lowpass"));
}

TEST_F(JobWindow, FindKnowsOtherWordsAndIgnoresAccents) {
    using testing::IsSupersetOf;
    open_small();
    const QStringList all = search("");
    for (const SearchWords& known : search_words()) EXPECT_THAT(all, IsSupersetOf(known.titles));
    for (const char* word : {"moire", "MOIRÉ", "halftone"})
        EXPECT_THAT(search(word), IsSupersetOf({"Remove pattern", "Printed photo"})) << word;
    for (const char* word : {"ocr", "searchable pdf"})
        EXPECT_THAT(search(word), IsSupersetOf({"Export the result", "Book"})) << word;
    EXPECT_THAT(search("denoise"), IsSupersetOf({"Low-pass", "Despeckle"}));
    EXPECT_THAT(search("fft").mid(0, 4), IsSupersetOf({"Show the spectrum", "Spectrum"})) << "before the back ends";
    EXPECT_THAT(search("curtaining"), IsSupersetOf({"Remove stripes"})) << "a tip's word";
    EXPECT_EQ(search("texture").value(0), "Textured photo") << "names come first";
}

TEST_F(JobWindow, APastedKernelRunsInTheKernelsLayout) {
    open_small();
    QApplication::clipboard()->setText("a shopping list");
    trigger("Paste a kernel");
    EXPECT_THAT(messages(), HasSubstr("holds no code"));
    QApplication::clipboard()->setText(
        "kernel void process(global float* out, global const float* a, int width, int height, int channels) {\n"
        "    out[get_global_id(1) * width + get_global_id(0)] = 7;\n}");
    for (int times = 0; times < 2; ++times) trigger("Paste a kernel");
    EXPECT_EQ(model().recipe().size(), 1);
    EXPECT_EQ(job_of(model()).kind, JobKind::Kernel);
    EXPECT_EQ(find<QListView>("recipe").currentIndex().data(RecipeListModel::kSummaryRole).toString(), "process");
    EXPECT_EQ(std::get<Image>(result()).sample(5, 5), 7);
}

}  // namespace
}  // namespace wavelens
