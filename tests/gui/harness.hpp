#pragma once

#include <QImage>
#include <functional>

#include <gmock/gmock.h>

#include "gui/model/document_model.hpp"
#include "gui/shell/window/main_window.hpp"

class QDialog;
class QMimeData;

// Every test of this program has a QApplication that draws off screen, and settings of its own.
namespace wavelens {

/// The off-screen platform has no window manager, and says so each time that a window is sized, raised or given the
/// keyboard. Qt gives those remarks no category by which to switch them off. Every other warning is still printed.
void drop_platform_remarks();

/// Runs the event loop until `condition` holds. False if it does not within two minutes, which allows for compiling.
[[nodiscard]] bool wait_until(const std::function<bool()>& condition);

/// The panels that the layout has lost or holds twice. Qt crashes on those later, at some change of job.
std::vector<std::string> misplaced_panels(MainWindow& window);

/// Real mouse events, in the widget's coordinates.
void press_mouse(QWidget& widget, QPointF position, Qt::MouseButton button = Qt::LeftButton,
                 Qt::KeyboardModifiers keys = {});
/// With whichever button is down.
void move_mouse(QWidget& widget, QPointF position);
void release_mouse(QWidget& widget, QPointF position);
void click_mouse(QWidget& widget, QPointF position);
void drag_mouse(QWidget& widget, QPointF from, QPointF to);
/// Replaces the text of a line edit or a spin box by typing, and presses Enter.
void type_into(QWidget& widget, const QString& text);

/// Calls `answer` from within the next modal dialog. It must close the dialog.
void on_next_dialog(std::function<void(QDialog&)> answer);
/// Clicks the next dialog's button with this text, ignoring "&".
void answer_next_dialog(const QString& button);
/// Gives the next file dialog this name.
void choose_next_file(const std::filesystem::path& path);

/// The real main window, shown at 1366 × 768.
class WindowTest : public testing::Test {
protected:
    WindowTest();
    ~WindowTest() override;

    /// Waits until nothing is being computed, read or written.
    void settle();

    /// A new tab, settled. Steps are spelt as on the command line.
    DocumentModel& open(const Picture& picture, const std::vector<std::string>& steps = {});
    /// Drags onto the window and drops, then settles. Returns whether the window took it.
    bool drop(const QMimeData& data);
    bool drop_files(const std::vector<std::filesystem::path>& paths);

    /// By its text without "&" and "…", or by its object name. Throws if there is none.
    QAction& action(const QString& text);
    /// Triggers it, and settles.
    void trigger(const QString& text);

    /// The newest with this object name. Throws if there is none.
    template <typename Widget = QWidget>
    Widget& find(const QString& name) {
        return dynamic_cast<Widget&>(find_widget(name));
    }

    /// All that the window is telling the user, a line each.
    std::string messages() const { return window.messages().join('\n').toStdString(); }
    /// The current tab's result, computed by the window's engine.
    Picture result();
    /// Every record since the window opened.
    const std::vector<LogRecord>& log() const { return log_; }

    MainWindow window;

private:
    QWidget& find_widget(const QString& name);

    std::vector<LogRecord> log_;
};

}  // namespace wavelens

/// Lets GoogleTest print it.
void PrintTo(const QString& text, std::ostream* out);
