#include "tests/gui/desktop/tour.hpp"

#include <QApplication>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenuBar>
#include <QTimer>
#include <QToolBar>
#include <QToolButton>

#include "engine/formats/picture_file.hpp"
#include "gui/features/lab/lab.hpp"
#include "gui/features/tools/calibration_dialog.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/opener.hpp"
#include "gui/shell/panels.hpp"
#include "tests/support/images.hpp"

namespace wavelens {

QList<QMenu*> Tour::menus() {
    QList<QMenu*> found;
    const std::function<void(const QWidget*)> add_submenus = [&](const QWidget* holder) {
        for (const QAction* entry : holder->actions()) {
            if (entry->menu() == nullptr) continue;
            found << entry->menu();
            emit entry->menu()->aboutToShow();
            add_submenus(entry->menu());
        }
    };
    add_submenus(window.window()->menuBar());
    return found;
}

void Tour::tour(const Visit& visit) {
    remember_recent_file(folder_ / "scan.tif");
    trigger("Reset the layout");
    visit(*window.window(), "empty window");

    Image image = noise_image({96, 64}, {}, 1);
    image.metadata.calibration.dpi = PerAxis{300, 300};
    DocumentModel& document = open(image, {"descreen", "threshold"});
    // The batch's form comes with its first page.
    write_picture(folder_ / "page.png", image);
    drop_files({folder_.path()});
    window.show_message(Severity::Problem, "Something went wrong.", "Try again", [] {});
    visit_panels(visit);
    visit_tools(visit);
    document.select_step(1);
    visit_dialogs(visit);
    document.edit("clear", [](Document& edited) { edited.recipe = {}; });
    visit_forms(visit);
    visit_book(visit);
}

void Tour::visit_book(const Visit& visit) {
    window.opener().open_book({folder_.path()});
    settle();
    visit(*window.window(), "book without steps");
    trigger("preset book");
    for (const char* name : {"tool-fold", "tool-frame", "tool-zones", "tool-erase-page"}) {
        window.view_of(*window.current_document())->findChild<QAction*>(name)->setChecked(true);
        settle();
        visit(*window.window(), QString("book with ") + name);
    }
    visit_dialogs_of([this] { action("Export the result").trigger(); }, visit);
}

void Tour::visit_panels(const Visit& visit) {
    for (QDockWidget* panel : window.window()->findChildren<QDockWidget*>()) {
        show_panel(*panel);
        settle();
        visit(*window.window(), "panel " + panel->windowTitle());
    }
    trigger("Reset the layout");
}

void Tour::visit_tools(const Visit& visit) {
    const QWidget* view = window.view_of(*window.current_document());
    for (QAction* tool : view->findChildren<QAction*>()) {
        if (!tool->objectName().startsWith("tool-") || !tool->isVisible()) continue;
        tool->setChecked(true);
        settle();
        visit(*window.window(), tool->objectName());
        tool->setChecked(false);
    }
    for (const char* name : {"image-display", "spectrum-display"}) {
        QMenu* display = find<QToolButton>(name).menu();
        display->popup({});
        settle();
        visit(*display, name);
        display->hide();
    }
    trigger("Reset the layout");
}

void Tour::visit_forms(const Visit& visit) {
    DocumentModel& document = *window.current_document();
    for (const Operation& operation : all_operations()) {
        Step step = Step::suggested(operation);
        step.enabled = false;
        document.insert_step(0, step);
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        QApplication::processEvents();
        visit(*window.window(), "form " + to_qt(operation.name));
        document.remove_step(0);
    }
}

void Tour::visit_dialogs_of(const std::function<void()>& open, const Visit& visit) {
    const auto attend = [&] {
        for (QDialog* dialog : window.window()->findChildren<QDialog*>()) {
            if (!dialog->isVisible() || dialog->property("visited").toBool()) continue;
            dialog->setProperty("visited", true);
            if (qobject_cast<QFileDialog*>(dialog) == nullptr) {
                settle();
                visit(*dialog, "dialog " + dialog->windowTitle());
            }
            return dialog->reject();
        }
    };
    QTimer modal;
    QObject::connect(&modal, &QTimer::timeout, &modal, attend);
    modal.start(5);
    open();
    settle();
    attend();
}

void Tour::visit_dialogs(const Visit& visit) {
    for (const QMenu* menu : menus()) {
        for (QAction* entry : menu->actions()) {
            if (entry->text().endsWith(u'…') || menu->title() == "&Help")
                visit_dialogs_of([entry] { entry->trigger(); }, visit);
        }
    }
    put_file(folder_ / "frame.raw", std::string(256, 'a'));
    choose_next_file(folder_ / "frame.raw");
    trigger("Import raw data");
    visit_dialogs_of([] {}, visit);
    visit_dialogs_of([this] { ask_for_bar_length(window.window(), {}, {50, 0}); }, visit);
    const LogRecord launch = *std::ranges::find(log(), std::string("threshold"), &LogRecord::step);
    visit_dialogs_of([&] { open_inspector(window, launch); }, visit);

    DocumentModel& document = *window.current_document();
    document.insert_step(0, parse_step("expr:code=a"));
    visit_dialogs_of([&] { review_code(window, document); }, visit);
    visit_dialogs_of([&] { open_comparison(window, document.document(), 0); }, visit);
    visit_dialogs_of([&] { window.close_document(document); }, visit);
    trigger("Reset the layout");
}

}  // namespace wavelens
