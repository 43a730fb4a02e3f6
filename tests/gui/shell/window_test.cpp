// The recipe, the form, the log and the device, through the real window.
#include <QAbstractSpinBox>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSlider>
#include <QTableView>
#include <QTest>
#include <QToolButton>
#include <clocale>
#include <thread>

#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/features/log/log_models.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/notices.hpp"
#include "tests/gui/harness.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

class Window : public WindowTest {
protected:
    /// Upright stripes 8 px apart, from 68 to 188.
    static Image stripes() {
        Image image({64, 64}, {});
        for (int y = 0; y < 64; ++y) {
            for (int x = 0; x < 64; ++x)
                image.set_sample(x, y, 0, static_cast<float>(128 + 60 * wave(x, y, {0.125, 0})));
        }
        return image;
    }

    /// Between a crest and a trough of the stripes, on the screen.
    int shown_contrast() {
        ImagePane& pane = DocumentView::of(window, *window.current_document()).image_pane();
        EXPECT_TRUE(wait_until([&] { return pane.settled(); }));
        const QImage shown = pane.grab().toImage();
        const auto grey_at = [&](double x) { return qGray(shown.pixel(pane.to_widget({x, 32.5}).toPoint())); };
        return grey_at(32.5) - grey_at(36.5);
    }

    std::string form_notices() {
        std::string text;
        for (const QFrame* frame : find("step form").findChildren<QFrame*>()) {
            if (const auto* notice = dynamic_cast<const Notice*>(frame)) text += notice->text().toStdString();
        }
        return text;
    }

    void choose_from(QMenu& menu, const QString& start) {
        emit menu.aboutToShow();
        for (QAction* entry : menu.actions()) {
            if (!entry->text().startsWith(start)) continue;
            entry->trigger();
            return settle();
        }
        FAIL() << "no entry " << start.toStdString();
    }
};

TEST_F(Window, KeepsTheDecimalPointForClfft) { EXPECT_STREQ(std::localeconv()->decimal_point, "."); }

TEST_F(Window, AStepFromTheMenuChangesThePixelsAndFillsTheLog) {
    open(stripes());
    EXPECT_NEAR(shown_contrast(), 120, 6);
    trigger("Clear");
    trigger("add lowpass");
    type_into(find("period"), "24");
    settle();
    EXPECT_NEAR(shown_contrast(), 0, 3);

    type_into(find("log filter"), "kernel lowpass");
    const QAbstractItemModel& rows = *find<QTableView>("log").model();
    ASSERT_GT(rows.rowCount(), 0);
    for (const int column : {LogModel::Name, LogModel::Global, LogModel::DeviceMs, LogModel::WallMs, LogModel::Speed}) {
        EXPECT_NE(rows.index(rows.rowCount() - 1, column).data().toString(), "") << column;
    }
    trigger("Copy");
    EXPECT_EQ(QApplication::clipboard()->text().count('\n'), rows.rowCount() + 1);

    click_mouse(*find<QListView>("recipe").viewport(), {10, 12});
    settle();
    EXPECT_NEAR(shown_contrast(), 120, 6);
    trigger("Undo switch off Low-pass");
    EXPECT_NEAR(shown_contrast(), 0, 3);
}

TEST_F(Window, ThePictureFollowsASliderThatIsStillHeld) {
    DocumentModel& document = open(stripes(), {"lowpass:period=2"});
    EXPECT_GT(shown_contrast(), 100);
    auto& slider = find<QSlider>("period slider");
    press_mouse(slider, {slider.width() * 0.3, 7});
    move_mouse(slider, {slider.width() * 0.8, 7});
    settle();
    EXPECT_TRUE(document.dragging());
    EXPECT_LT(shown_contrast(), 5);
    release_mouse(slider, {slider.width() * 0.8, 7});
    EXPECT_FALSE(document.dragging());
    document.undo_stack().undo();
    EXPECT_EQ(document.recipe()[0].length("period"), Length{2});
}

TEST_F(Window, TheFormTakesUnitsAndCommasAndExplainsRefusals) {
    DocumentModel& document = open(stripes(), {"lowpass:period=4"});
    type_into(find("period"), "banana");
    EXPECT_THAT(form_notices(), HasSubstr("Period must be a length"));
    EXPECT_EQ(find("period").findChild<QAbstractSpinBox*>()->text(), "4 px");

    type_into(find("period"), "0,5 mm");
    settle();
    EXPECT_EQ(document.recipe()[0].length("period"), (Length{0.5, "mm"}));
    EXPECT_THAT(find<Notice>("failure").text().toStdString(), HasSubstr("needs the image's dpi"));
    EXPECT_EQ(document.outcome().failed_step, 0);
    document.set_calibration({.dpi = PerAxis{300, 300}});
    settle();
    EXPECT_TRUE(find("failure").isHidden());
}

TEST_F(Window, UndoInAFieldUndoesTheValueThatWasEntered) {
    const DocumentModel& document = open(stripes(), {"lowpass:period=4"});
    find("period").setFocus();
    type_into(find("period"), "9");
    QTest::keyClick(find("period").focusProxy(), Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(document.recipe()[0].length("period"), Length{4});
}

TEST_F(Window, TheFormHidesWhatDoesNotApplyAndShowsNotes) {
    DocumentModel& document = open(stripes(), {"threshold:method=fixed"});
    EXPECT_TRUE(find("level").isVisible());
    document.set_value(0, "method", std::string("otsu"));
    settle();
    EXPECT_FALSE(find("level").isVisible());
    EXPECT_EQ(find("method").findChild<QComboBox*>()->currentText(), "otsu");
    document.set_outcome({.reports = {{0, {.notes = {"<b>A note</b>"}}}}});
    EXPECT_EQ(form_notices(), "<b>A note</b>");
}

TEST_F(Window, AnEmptyBoundSaysWhetherItIsFoundOrAbsent) {
    const auto placeholder = [&](const char* name) { return find(name).findChild<QLineEdit*>()->placeholderText(); };
    open(noise_image({64, 48}, {}, 1), {"destripe"});
    EXPECT_EQ(placeholder("max-period"), "automatic");
    open(noise_image({64, 48}, {}, 1), {"threshold", "fill-holes"});
    EXPECT_EQ(placeholder("max-area"), "no limit");
}

TEST_F(Window, TheStatusBarGivesTheScaleInAUnitThatSuitsAndAgainOnlyIfItChanges) {
    DocumentModel& document = open(noise_image({64, 48}, {}, 1), {"crop:width=32"});
    document.set_calibration({.pixel_size = PerAxis{30, 30}});
    settle();
    EXPECT_EQ(find<QLabel>("description").text(), "64 × 48 px  ·  8-bit grey  ·  30 m a pixel  →  32 × 48 px");
    document.add_step(parse_step("resize:scale=0.5"));
    settle();
    EXPECT_THAT(find<QLabel>("description").text().toStdString(), testing::EndsWith("16 × 24 px  ·  60 m a pixel"));
}

TEST_F(Window, EveryOperationGetsAFormThatFitsTheDock) {
    DocumentModel& document = open(stripes());
    for (const Operation& operation : all_operations()) {
        Step step = Step::suggested(operation);
        step.enabled = false;
        document.insert_step(0, step);
        EXPECT_LE(find("step form").minimumSizeHint().width(), 290) << operation.name;
        EXPECT_EQ(document.recipe()[0], step) << operation.name;
        document.remove_step(0);
    }
}

TEST_F(Window, AnOperandCanBeAnotherTabOrAnEarlierStep) {
    open(stripes(), {"threshold:level=128,foreground=dark", "not"});
    DocumentModel& document = open(stripes(), {"threshold:level=128,foreground=dark"});
    trigger("add xor");
    EXPECT_EQ(document.outcome().failed_step, 1);
    const auto set_words = [&] {
        const Bitmap bitmap = std::get<Bitmap>(result());
        return std::ranges::count(bitmap.words(), 0xFFFFFFFFU);
    };
    choose_from(*find("with").findChild<QMenu*>(), "Tab test");
    EXPECT_EQ(set_words(), 128);
    choose_from(*find("with").findChild<QMenu*>(), "Step 1");
    EXPECT_EQ(set_words(), 0);
    EXPECT_TRUE(document.document().attachments.empty());
}

TEST_F(Window, StepsAreSelectedMovedAndDeleted) {
    DocumentModel& document = open(stripes(), {"lowpass:period=4", "transpose", "highpass:period=30"});
    auto& list = find<QListView>("recipe");
    click_mouse(*list.viewport(), list.visualRect(list.model()->index(0, 0)).center());
    EXPECT_FALSE(action("Move the step up").isEnabled());
    trigger("Move the step down");
    EXPECT_EQ(document.recipe()[1].operation().name, "lowpass");
    EXPECT_EQ(list.currentIndex().row(), 1);
    trigger("Delete the step");
    EXPECT_EQ(document.recipe()[1].operation().name, "highpass");
    EXPECT_EQ(find("period").findChild<QAbstractSpinBox*>()->text(), "30 px");
}

TEST_F(Window, SelectingABuildShowsItsOptions) {
    trigger("Kernel log");
    type_into(find("log filter"), "build basic");
    auto& table = find<QTableView>("log");
    ASSERT_GT(table.model()->rowCount(), 0);
    click_mouse(*table.viewport(), {20, 5});
    EXPECT_THAT(find<QPlainTextEdit>("log details").toPlainText().toStdString(), HasSubstr("-cl-std=CL1.2"));
}

TEST_F(Window, LongWorkShowsProgressAndCanBeCancelled) {
    std::optional<Outcome<bool>> outcome;
    const auto endless = [](Session& session) -> bool {
        for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) session.device().throw_if_cancelled();
    };
    window.engine().submit(&window, "endless", Succession::Wait, endless,
                           [&](const Outcome<bool>& reached) { outcome = reached; });
    QWidget& cancel = find("cancel work");
    ASSERT_TRUE(wait_until([&] { return cancel.isVisible(); }));
    click_mouse(cancel, cancel.rect().center());
    settle();
    EXPECT_TRUE(std::get<Failure>(outcome.value()).cancelled);
    EXPECT_FALSE(cancel.isVisible());
}

TEST_F(Window, SwitchesTheBackEnd) {
    auto& button = find<QToolButton>("device");
    choose_from(*button.menu(), "clFFT");
    EXPECT_EQ(window.engine().status().fft, FftBackend::Clfft);
    EXPECT_TRUE(button.text().contains("clfft", Qt::CaseInsensitive));
}

TEST(WindowWithoutDevice, OpensAndSaysWhy) {
    MainWindow window({.choice = {.device = 99}});
    window.window()->show();
    window.open_picture(noise_image({16, 16}, {}, 1), "noise");
    ASSERT_TRUE(wait_until([&] { return window.idle(); }));
    EXPECT_THAT(window.messages().join(' ').toStdString(), HasSubstr("no device 99"));
    EXPECT_THAT(window.messages().join(' ').toStdString(), HasSubstr("Edit > Compute on"));
    EXPECT_EQ(window.window()->findChild<QToolButton*>("device")->text(), "No OpenCL device");
}

}  // namespace
}  // namespace wavelens
