#include "tests/gui/harness.hpp"

#include <QAbstractButton>
#include <QApplication>
#include <QDeadlineTimer>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMainWindow>
#include <QMimeData>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <QThread>
#include <QThreadPool>
#include <QTimer>

#include "gui/model/qt_text.hpp"
#include "gui/shell/appearance.hpp"
#include "gui/shell/application.hpp"
#include "tests/support/device.hpp"

void PrintTo(const QString& text, std::ostream* out) { *out << '"' << text.toStdString() << '"'; }

namespace wavelens {
namespace {

/// A dialog that no test answers fails the test, where it would otherwise hang the program.
void reject_forgotten_dialogs() {
    auto* timer = new QTimer(qApp);
    QObject::connect(timer, &QTimer::timeout, timer, [seen = QPointer<QDialog>()]() mutable {
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        if (std::exchange(seen, dialog) != dialog || dialog == nullptr) return;
        ADD_FAILURE() << "nobody answered the dialog " << dialog->windowTitle().toStdString();
        dialog->reject();
    });
    timer->start(60'000);
}

class QtEnvironment : public testing::Environment {
public:
    void SetUp() override {
        home_ = std::make_unique<QTemporaryDir>();
        qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("WAVELENS_TEST_PLATFORM", "offscreen").toUtf8());
        qputenv("XDG_CONFIG_HOME", QFile::encodeName(home_->filePath("config")));
        qputenv("XDG_DATA_HOME", QFile::encodeName(home_->filePath("data")));
        qputenv("XDG_RUNTIME_DIR", QFile::encodeName(home_->path()));
        drop_platform_remarks();
        application_ = std::make_unique<QApplication>(argument_count_, &program_);
        prepare_application();
        reject_forgotten_dialogs();
    }

    void TearDown() override {
        QThreadPool::globalInstance()->waitForDone();
        application_.reset();
        home_.reset();
    }

private:
    int argument_count_ = 1;
    std::string name_ = "gui-tests";
    char* program_ = name_.data();
    std::unique_ptr<QTemporaryDir> home_;
    std::unique_ptr<QApplication> application_;
};

const testing::Environment* const kQtEnvironment = testing::AddGlobalTestEnvironment(new QtEnvironment);

Qt::MouseButton held_button = Qt::NoButton;
Qt::KeyboardModifiers held_keys;
/// Dialogs that a test expects and never gets must not be answered in the next one.
QPointer<QObject> expected_dialogs;

void send_mouse(QWidget& widget, QEvent::Type type, QPointF position, Qt::MouseButton button) {
    QMouseEvent event(type, position, widget.mapToGlobal(position), button, held_button, held_keys);
    QApplication::sendEvent(&widget, &event);
}

}  // namespace

void drop_platform_remarks() {
    static const QtMessageHandler usual =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& text) {
            if (!text.startsWith("This plugin does not support")) usual(type, context, text);
        });
}

bool wait_until(const std::function<bool()>& condition) {
    for (const QDeadlineTimer deadline(120'000); !deadline.hasExpired(); QThread::msleep(2)) {
        QApplication::processEvents();
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        if (condition()) return true;
    }
    return false;
}

std::vector<std::string> misplaced_panels(MainWindow& window) {
    const QByteArray state = static_cast<QMainWindow*>(window.window())->saveState();
    std::vector<std::string> names;
    for (const QDockWidget* panel : window.window()->findChildren<QDockWidget*>()) {
        QByteArray name;
        QDataStream stream(&name, QIODevice::WriteOnly);
        stream << panel->objectName();
        if (state.count(name) != 1) names.push_back(panel->objectName().toStdString());
    }
    return names;
}

void press_mouse(QWidget& widget, QPointF position, Qt::MouseButton button, Qt::KeyboardModifiers keys) {
    held_button = button;
    held_keys = keys;
    send_mouse(widget, QEvent::MouseButtonPress, position, button);
}

void move_mouse(QWidget& widget, QPointF position) { send_mouse(widget, QEvent::MouseMove, position, Qt::NoButton); }

void release_mouse(QWidget& widget, QPointF position) {
    send_mouse(widget, QEvent::MouseButtonRelease, position, std::exchange(held_button, Qt::NoButton));
    held_keys = {};
}

void click_mouse(QWidget& widget, QPointF position) {
    press_mouse(widget, position);
    release_mouse(widget, position);
}

void drag_mouse(QWidget& widget, QPointF from, QPointF to) {
    press_mouse(widget, from);
    for (int step = 1; step <= 8; ++step) move_mouse(widget, from + (to - from) * step / 8);
    release_mouse(widget, to);
}

void type_into(QWidget& widget, const QString& text) {
    QWidget* target = widget.focusProxy() == nullptr ? &widget : widget.focusProxy();
    QTest::keyClick(target, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(target, Qt::Key_Backspace);
    QTest::keyClicks(target, text);
    QTest::keyClick(target, Qt::Key_Return);
}

void on_next_dialog(std::function<void(QDialog&)> answer) {
    if (!expected_dialogs) expected_dialogs = new QObject(qApp);
    auto* timer = new QTimer(expected_dialogs);
    QObject::connect(timer, &QTimer::timeout, timer, [timer, answer = std::move(answer)] {
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        const bool my_turn = timer->parent()->children().front() == timer;
        if (dialog == nullptr || !my_turn || dialog->property("answered").toBool()) return;
        dialog->setProperty("answered", true);
        timer->stop();
        timer->setParent(qApp);
        answer(*dialog);
    });
    timer->start(5);
}

void answer_next_dialog(const QString& button) {
    on_next_dialog([button](QDialog& dialog) {
        for (QAbstractButton* candidate : dialog.findChildren<QAbstractButton*>()) {
            if (text_without_marks(candidate->text()) == button) return candidate->click();
        }
        ADD_FAILURE() << "the dialog has no button " << button.toStdString();
        dialog.reject();
    });
}

void choose_next_file(const std::filesystem::path& path) {
    on_next_dialog([path](QDialog& dialog) {
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(path_text(path));
        dialog.accept();
    });
}

WindowTest::WindowTest() : window(test_options()) {
    QObject::connect(&window.engine(), &EngineBridge::logged, &window, [this](const std::vector<LogRecord>& records) {
        log_.insert(log_.end(), records.begin(), records.end());
    });
    window.window()->resize(1366, 768);
    window.window()->show();
    window.window()->activateWindow();
    settle();
}

WindowTest::~WindowTest() {
    EXPECT_TRUE(!expected_dialogs || expected_dialogs->children().empty()) << "an expected dialog never came";
    delete expected_dialogs;
    // Or the next window would offer to recover them.
    for (DocumentModel* document : window.documents()) document->undo_stack().setClean();
    // Nor may it start with this one's layout, device or colours.
    QSettings().clear();
    apply_chosen_appearance();
}

void WindowTest::settle() {
    // One job's result may start another through a short timer.
    QDeadlineTimer calm(60);
    EXPECT_TRUE(wait_until([&] {
        if (!window.idle()) calm.setRemainingTime(60);
        return calm.hasExpired();
    })) << "the window never came to rest";
}

DocumentModel& WindowTest::open(const Picture& picture, const std::vector<std::string>& steps) {
    DocumentModel& document = window.open_picture(picture, "test");
    for (const std::string& step : steps) document.insert_step(document.recipe().size(), parse_step(step));
    settle();
    return document;
}

bool WindowTest::drop(const QMimeData& data) {
    const QPoint centre = window.window()->centralWidget()->geometry().center();
    QDragEnterEvent enter(centre, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QDropEvent drop(centre, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QWidget* target = window.window()->childAt(centre);
    QApplication::sendEvent(target, &enter);
    if (enter.isAccepted()) QApplication::sendEvent(target, &drop);
    settle();
    return drop.isAccepted();
}

bool WindowTest::drop_files(const std::vector<std::filesystem::path>& paths) {
    QByteArray list;
    for (const std::filesystem::path& path : paths) list += QUrl::fromLocalFile(path_text(path)).toEncoded() + "\r\n";
    QMimeData data;
    data.setData("text/uri-list", list);
    return drop(data);
}

QAction& WindowTest::action(const QString& text) {
    for (const QObject* owner : {static_cast<QObject*>(window.window()), static_cast<QObject*>(&window)}) {
        for (QAction* candidate : owner->findChildren<QAction*>()) {
            if (candidate->objectName() == text || text_without_marks(candidate->text()) == text) return *candidate;
        }
    }
    throw Error("the window has no action \"{}\"", text.toStdString());
}

void WindowTest::trigger(const QString& text) {
    QAction& found = action(text);
    EXPECT_TRUE(found.isEnabled()) << text.toStdString();
    found.trigger();
    settle();
}

QWidget& WindowTest::find_widget(const QString& name) {
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    const QList<QWidget*> found = window.window()->findChildren<QWidget*>(name);
    if (found.empty()) throw Error("the window has no widget \"{}\"", name.toStdString());
    return *found.back();
}

Picture WindowTest::result() {
    std::optional<Outcome<Picture>> reached;
    QObject context;
    window.engine().submit(
        &context, "result", Succession::Wait,
        [document = window.current_document()->document()](Session& session) { return session.result(document); },
        [&](Outcome<Picture> outcome) { reached = std::move(outcome); });
    if (!wait_until([&] { return reached.has_value(); })) throw Error("no result came");
    if (const auto* failure = std::get_if<Failure>(&*reached)) throw Error(failure->message);
    return std::get<Picture>(*reached);
}

}  // namespace wavelens
