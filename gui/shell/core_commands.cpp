// Undo and redo, and Help.
#include <QAction>
#include <QCoreApplication>
#include <QMessageBox>
#include <QUndoGroup>

#include "engine/base/version.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

struct CoreCommands {
    Q_DECLARE_TR_FUNCTIONS(CoreCommands)

public:
    static void install_undo(Workbench& workbench) {
        QAction* undo = workbench.add_command(
            Menu::Edit, tr("&Undo"), "undo", [](DocumentModel& document) { document.undo_stack().undo(); },
            Prominence::ToolBar);
        QAction* redo = workbench.add_command(
            Menu::Edit, tr("&Redo"), "redo", [](DocumentModel& document) { document.undo_stack().redo(); },
            Prominence::ToolBar);
        undo->setShortcut(QKeySequence::Undo);
        redo->setShortcuts({tr("Ctrl+Shift+Z"), tr("Ctrl+Y")});
        // The tool bar then shows their icons alone, so it does not shift as their texts change.
        for (QAction* action : {undo, redo}) action->setPriority(QAction::LowPriority);

        auto* group = new QUndoGroup(undo);
        const auto refresh = [=] {
            undo->setEnabled(group->canUndo());
            redo->setEnabled(group->canRedo());
            undo->setText(tr("&Undo %1").arg(without_mnemonics(group->undoText())).trimmed());
            redo->setText(tr("&Redo %1").arg(without_mnemonics(group->redoText())).trimmed());
            for (QAction* action : {undo, redo}) set_tool_tip_with_keys(action, text_without_marks(action->text()));
        };
        QObject::connect(group, &QUndoGroup::indexChanged, group, refresh);
        QObject::connect(&workbench, &Workbench::current_document_changed, group, [=](DocumentModel* document) {
            group->setActiveStack(document == nullptr ? nullptr : &document->undo_stack());
            refresh();
        });
        refresh();
    }

    static void install_help(Workbench& workbench) {
        QWidget* window = workbench.window();
        const auto add_page = [&](const QString& entry, const QString& title, const QString& html) {
            auto* action = new QAction(entry, window);
            QObject::connect(action, &QAction::triggered, window, [=] { QMessageBox::about(window, title, html); });
            workbench.add_action(Menu::Help, action);
            return action;
        };
        add_page(tr("&First steps"), tr("First steps"),
                 tr("<h3>What you see</h3>"
                    "<p>Beside the image is its <b>spectrum</b>, which the button of that name shows or puts away. "
                    "It sorts the image by fineness: broad shapes in the middle, fine detail further out. Anything "
                    "that repeats, such as a print screen or a paper's texture, gathers into <b>bright spots</b>.</p>"
                    "<h3>What to do</h3>"
                    "<ol><li>Drop a scan on the window.</li>"
                    "<li>Press <b>Remove pattern</b>, or take the notch tool and click the bright spots yourself. For "
                    "a printed page, a lattice or particles, choose one of the <b>Presets</b>.</li>"
                    "<li>Press <b>Export</b>.</li></ol>"
                    "<p>Your file is never changed. Each edit is a step of the <b>recipe</b>, which you can change, "
                    "switch off or undo at any time. <b>Find</b> (Ctrl+P) lists every command and step.</p>"))
            ->setShortcut(QKeySequence::HelpContents);
        add_page(tr("&About Wavelens"), tr("About Wavelens"),
                 tr("<h3>Wavelens %1</h3><p>A workbench for an image's frequencies.</p>"
                    "<p>The source is under the MIT licence. This program links Qt %2 with Qt Charts, and so is "
                    "distributed under the GNU GPL, version 3.</p>")
                     .arg(version(), qVersion()));
    }
};

const Registered<Extension> kUndo([] { return Extension{.order = 2, .install = CoreCommands::install_undo}; });
const Registered<Extension> kHelp([] { return Extension{.order = 5, .install = CoreCommands::install_help}; });

}  // namespace
}  // namespace wavelens
