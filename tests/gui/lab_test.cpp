#include "gui/features/lab/lab.hpp"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QSlider>
#include <QTest>
#include <QTextBlock>
#include <QTreeWidget>

#include "engine/lab/trials.hpp"
#include "engine/usercode/code.hpp"
#include "gui/features/lab/plane_view.hpp"
#include "gui/shell/notices.hpp"
#include "tests/gui/harness.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

using testing::HasSubstr;

std::string kernel_writing(const std::string& value) {
    return "kernel void process(global float* out, global const float* a, int width, int height, int channels) {\n"
           "out[get_global_id(1) * width + get_global_id(0)] = " +
           value + ";\n}\n";
}

/// Off screen, Qt's fields do not claim Ctrl+E as they do on X11.
class X11Field : public QLineEdit {
public:
    using QLineEdit::QLineEdit;

    bool event(QEvent* event) override {
        if (event->type() != QEvent::ShortcutOverride) return QLineEdit::event(event);
        event->accept();
        return true;
    }
};

constexpr const char* kGainKernel =
    "kernel void scale(global const float* src, global float* dst, float gain) {\n"
    "dst[get_global_id(0)] = gain * src[get_global_id(0)]; }";

class LabWindow : public WindowTest {
protected:
    DocumentModel& open_with_code(const std::string& text) {
        DocumentModel& document = open(float_picture({12, 12}, [](int x, int) { return x; }));
        Step step = parse_step(text);
        step.code_trusted = true;
        document.add_step(step);
        EXPECT_TRUE(status_becomes("ran in"));
        return document;
    }

    bool status_becomes(const QString& part) {
        return wait_until([&] { return find<QLabel>("code status").text().contains(part); });
    }
    void paste(const std::string& code) {
        QApplication::clipboard()->setText(QString::fromStdString(code));
        trigger("Paste a kernel");
    }
    void focus(QWidget& widget) {
        widget.window()->activateWindow();
        widget.setFocus();
        ASSERT_TRUE(wait_until([&] { return widget.hasFocus(); }));
    }
    QPlainTextEdit& editor() { return find<QPlainTextEdit>("code editor"); }
    float pixel() { return std::get<Image>(result()).sample(3, 0); }
};

TEST_F(LabWindow, RebuildsAsOneTypesAndKeepsTheLastGoodResult) {
    DocumentModel& document = open_with_code("expr:code=a+1");
    editor().setPlainText("a + 2");
    ASSERT_TRUE(status_becomes("ran in"));
    EXPECT_EQ(pixel(), 5);

    editor().setPlainText("a +\noops");
    ASSERT_TRUE(status_becomes("last good result"));
    EXPECT_EQ(pixel(), 5);
    EXPECT_THAT(find<QListWidget>("code findings").item(0)->text().toStdString(), HasSubstr("Line 2"));
    EXPECT_EQ(editor().extraSelections().front().cursor.blockNumber(), 1);

    document.undo_stack().undo();
    EXPECT_EQ(editor().toPlainText(), "a+1");
}

TEST_F(LabWindow, KeepsADraftThatDoesNotRunWhenTheTabChanges) {
    DocumentModel& document = open_with_code("expr:code=a+1");
    editor().setPlainText("a + ");
    open(Image({12, 12}, {}));
    EXPECT_EQ(document.recipe()[0].text("code"), "a + ");
}

TEST_F(LabWindow, FollowsAFileThroughABadVersion) {
    const TemporaryFolder folder;
    put_file(folder / "k.cl", kernel_writing("1"));
    const DocumentModel& document = open_with_code("kernel:file=" + (folder / "k.cl").string());
    put_file(folder / "k.cl", kernel_writing("oops"));
    ASSERT_TRUE(status_becomes("last good result"));
    EXPECT_TRUE(editor().toPlainText().contains("oops"));
    EXPECT_EQ(pixel(), 1);

    put_file(folder / "k.cl", kernel_writing("2"));
    ASSERT_TRUE(status_becomes("ran in"));
    EXPECT_EQ(pixel(), 2);
    EXPECT_FALSE(document.recipe()[0].is_set("code"));

    editor().setPlainText(QString::fromStdString(kernel_writing("3")));
    ASSERT_TRUE(status_becomes("(unsaved): ran in"));
    EXPECT_EQ(file_content(folder / "k.cl"), kernel_writing("2"));
    trigger("Save the kernel");
    ASSERT_TRUE(status_becomes("k.cl: ran in"));
    EXPECT_EQ(file_content(folder / "k.cl"), kernel_writing("3"));
}

TEST_F(LabWindow, MakesSlidersOfATemplatesParametersAndComparesOverThem) {
    open_with_code("kernel:code=\"" + kernel_writing("1") + "\"");
    trigger("Point operation");
    ASSERT_TRUE(wait_until([&] { return window.window()->findChild<QSlider*>("gain slider") != nullptr; }));
    find<QSlider>("gain slider").triggerAction(QSlider::SliderToMaximum);
    EXPECT_EQ(pixel(), 4 * 3 - 40);

    trigger("Compare");
    auto& results = find<QTreeWidget>("comparison");
    click_mouse(find("run comparison"), {5, 5});
    ASSERT_TRUE(wait_until([&] { return results.topLevelItemCount() == 3; }));
    EXPECT_THAT(results.topLevelItem(2)->text(4).toStdString(), HasSubstr("differs"));
}

TEST_F(LabWindow, ShowsAPastedKernelsBindingsAndTakesAChangeToThem) {
    const DocumentModel& document = open_with_code("kernel:code=\"" + kernel_writing("1") + "\"");
    editor().setPlainText(
        "__global__ void scale(const float* src, float* dst, int n, float gain) {\n"
        "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) dst[i] = gain * src[i]; }");
    ASSERT_TRUE(status_becomes("say Needed"));
    EXPECT_EQ(find<QComboBox>("binding of n").currentText(), "pixels");
    auto& gain = find<QComboBox>("binding of gain");
    EXPECT_EQ(gain.currentText(), "");
    gain.setEditText("2.5");
    emit gain.lineEdit()->editingFinished();
    ASSERT_TRUE(status_becomes("ran in"));
    EXPECT_EQ(document.recipe()[0].text("bind"), "gain=2.5");
    EXPECT_EQ(pixel(), 7.5);

    gain.setEditText("tow");
    emit gain.lineEdit()->editingFinished();
    ASSERT_TRUE(status_becomes("does not run"));
    EXPECT_EQ(gain.currentText(), "tow");
    EXPECT_EQ(find<QComboBox>("binding of n").currentText(), "pixels");
    EXPECT_EQ(find<QComboBox>("binding of n").lineEdit()->placeholderText(), "");
}

TEST_F(LabWindow, KeepsTheChoiceOfKernelsThoughItsFieldIsReplaced) {
    const DocumentModel& document = open_with_code("kernel:code=\"" + kernel_writing("1") + "\"");
    editor().setPlainText(
        "kernel void more(global float* p) { p[get_global_id(0)] += 1; }\n"
        "kernel void twice(global float* p) { p[get_global_id(0)] *= 2; }");
    ASSERT_TRUE(status_becomes("last good result"));
    auto& run = find<QComboBox>("binding of Run");
    run.setFocus();
    run.setCurrentIndex(2);
    emit run.activated(2);
    ASSERT_TRUE(status_becomes("ran in"));
    EXPECT_EQ(document.recipe()[0].text("passes"), "more twice");
    EXPECT_EQ(pixel(), 8);
}

TEST_F(LabWindow, UndoBringsBackADraftWhoseStepWasPastedOverOrRemoved) {
    DocumentModel& document = open_with_code("kernel:code=\"" + kernel_writing("1") + "\"");
    const QString draft = QString::fromStdString(kernel_writing("unfinished"));
    editor().setPlainText(draft);
    ASSERT_TRUE(status_becomes("last good result"));
    paste(kernel_writing("2"));
    ASSERT_TRUE(status_becomes("ran in"));
    EXPECT_THAT(messages(), HasSubstr("Undo brings back the kernel"));
    focus(editor());
    QTest::keyClick(&editor(), Qt::Key_Z, Qt::ControlModifier);
    ASSERT_EQ(editor().toPlainText(), draft);
    ASSERT_TRUE(status_becomes("does not run"));
    EXPECT_EQ(pixel(), 1);

    document.remove_step(0);
    document.undo_stack().undo();
    ASSERT_EQ(editor().toPlainText(), draft);

    paste(kernel_writing("2"));
    paste(kernel_writing("1"));
    EXPECT_EQ(editor().toPlainText().toStdString(), kernel_writing("1"));
}

TEST_F(LabWindow, LeavesTheWindowItsKeysWhileAFieldHasTheFocus) {
    const DocumentModel& document = open(float_picture({12, 12}, [](int x, int) { return x; }));
    paste(kGainKernel);
    ASSERT_TRUE(status_becomes("say Needed"));
    auto& gain = find<QComboBox>("binding of gain");
    focus(gain);
    type_into(gain, "2");
    ASSERT_TRUE(status_becomes("ran in"));
    QTest::keyClick(&gain, Qt::Key_Z, Qt::ControlModifier);
    EXPECT_FALSE(document.recipe()[0].is_set("bind"));

    X11Field field(window.window());
    field.show();
    focus(field);
    std::vector<Qt::Key> commands;
    for (const Qt::Key key : {Qt::Key_U, Qt::Key_A}) {
        QAction command;
        command.setShortcut(Qt::CTRL | key);
        QObject::connect(&command, &QAction::triggered, [&] { commands.push_back(key); });
        window.window()->addAction(&command);
        QTest::keyClick(&field, key, Qt::ControlModifier);
    }
    EXPECT_THAT(commands, testing::ElementsAre(Qt::Key_U));
}

TEST_F(LabWindow, DoesNotBlameMemoryForABadArgument) {
    if (!oclgrind_installed()) GTEST_SKIP() << "Oclgrind is not installed";
    open(float_picture({12, 12}, [](int x, int) { return x; }));
    paste(kGainKernel);
    ASSERT_TRUE(status_becomes("say Needed"));
    type_into(find("binding of gain"), "2.2gain");
    ASSERT_TRUE(status_becomes("does not run"));
    trigger("Check memory and races");
    EXPECT_TRUE(status_becomes("Not checked"));
    type_into(find("binding of gain"), "2.2");
    ASSERT_TRUE(status_becomes("ran in"));
    trigger("Check memory and races");
    EXPECT_TRUE(status_becomes("no race in the top-left 12 × 12"));
}

TEST_F(LabWindow, AdviceOnAWorkGroupNamesAFieldThatIsThere) {
    open(float_picture({12, 12}, [](int x, int) { return x; }));
    paste(
        "kernel void copy(global const float* src, global float* dst, int width, int height) {\n"
        "local float tile[96][96]; int x = get_global_id(0), y = get_global_id(1);\n"
        "tile[get_local_id(1)][get_local_id(0)] = src[y * width + x]; barrier(CLK_LOCAL_MEM_FENCE);\n"
        "dst[y * width + x] = tile[get_local_id(1)][get_local_id(0)]; }");
    const auto& findings = find<QListWidget>("code findings");
    ASSERT_TRUE(wait_until([&] { return findings.count() > 0; }));
    EXPECT_THAT(findings.item(0)->text().toStdString(),
                testing::AllOf(HasSubstr("set the step's Local"), testing::Not(HasSubstr("local="))));
    EXPECT_EQ(find("local").accessibleName(), "Local");
}

TEST_F(LabWindow, FlagsANeededFieldAndPointsToIt) {
    open(float_picture({12, 12}, [](int x, int) { return x; }));
    paste(kGainKernel);
    ASSERT_TRUE(status_becomes("say Needed"));
    const auto ground = [&](const QString& name) {
        const QImage shown = find("binding of " + name).grab().toImage();
        return shown.pixelColor(shown.width() * 2 / 3, shown.height() / 5);
    };
    EXPECT_NE(ground("gain"), ground("src"));
    EXPECT_THAT(find<QListWidget>("code findings").item(0)->text().toStdString(),
                testing::AllOf(HasSubstr("Type one in its field"), testing::Not(HasSubstr("values="))));
    type_into(find("binding of gain"), "2");
    ASSERT_TRUE(status_becomes("ran in"));
    EXPECT_EQ(ground("gain"), ground("src"));
}

TEST_F(LabWindow, GivesASlowKernelsSpeedInSignificantDigits) {
    open(float_picture({16, 16}, [](int x, int) { return x; }));
    paste(kernel_writing("0; for (int k = 0; k < 2000; ++k) out[0] = sin(out[0] + a[1])"));
    ASSERT_TRUE(status_becomes("ran in"));
    EXPECT_GT(find<QLabel>("code status").text().section(' ', -2, -2).toDouble(), 0);
    trigger("Compare");
    auto& results = find<QTreeWidget>("comparison");
    click_mouse(find("run comparison"), {5, 5});
    ASSERT_TRUE(wait_until([&] { return results.topLevelItemCount() > 0; }));
    EXPECT_GT(results.topLevelItem(0)->text(2).toDouble(), 0);
}

TEST_F(LabWindow, RunsADroppedRecipesCodeOnlyAfterAgreement) {
    const TemporaryFolder folder;
    put_file(folder / "r.json", R"({"wavelens": "recipe", "version": 1, "steps": ["expr:code=a+2"]})");
    const DocumentModel& document = open(float_picture({12, 12}, [](int x, int) { return x; }));
    drop_files({folder / "r.json"});
    EXPECT_THAT(messages(), HasSubstr("runs only once you agree"));
    EXPECT_EQ(editor().toPlainText(), "a+2");
    answer_next_dialog("Cancel");
    trigger("Review code");
    EXPECT_TRUE(awaits_trust(document.recipe()[0]));
    EXPECT_EQ(std::ranges::count(log(), "expr_values", &LogRecord::name), 0);

    answer_next_dialog("Trust and run");
    trigger("Review code");
    EXPECT_EQ(pixel(), 5);
}

TEST_F(LabWindow, OpensALogRowAndVerifiesItsStep) {
    open(float_picture({12, 10}, [](int x, int) { return x; }), {"transpose"});
    const auto row = std::ranges::find_if(
        log(), [](const LogRecord& record) { return record.step == "transpose" && record.type == LogType::Kernel; });
    ASSERT_NE(row, log().end());
    open_inspector(window, LogRecord(*row));
    const auto& view = find<PlaneView>("buffer view");
    ASSERT_TRUE(wait_until([&] { return !view.picture().image.isNull(); }));
    EXPECT_EQ(view.picture().size, (Size{10, 12}));
    EXPECT_EQ(view.picture().highest, 11);
    EXPECT_TRUE(find<QPlainTextEdit>("kernel source").textCursor().block().text().contains("kernel void transpose"));

    trigger("Verify the step");
    EXPECT_EQ(find<Notice>("verdict").text(), "Identical.");
}

}  // namespace
}  // namespace wavelens
