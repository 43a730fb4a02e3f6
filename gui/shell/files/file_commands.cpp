// The File menu, and Paste.
#include <QClipboard>
#include <QDir>
#include <QGuiApplication>
#include <QMenu>
#include <QMimeData>

#include "engine/project/project_file.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/export.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/opener.hpp"
#include "gui/shell/files/saving.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

struct FileCommands {
    Q_DECLARE_TR_FUNCTIONS(FileCommands)

public:
    static void list_recent(Workbench& workbench, QMenu& menu) {
        menu.clear();
        for (const QString& file : recent_files()) {
            const QFileInfo named(file);
            const QString text = tr("%1   (%2)")
                                     .arg(menu.fontMetrics().elidedText(named.fileName(), Qt::ElideMiddle, 300),
                                          menu.fontMetrics().elidedText(named.path(), Qt::ElideLeft, 260));
            const qsizetype number = menu.actions().size() + 1;
            menu.addAction(QString(number < 10 ? "&%1  " : "%1  ").arg(number) + without_mnemonics(text), &menu,
                           [&workbench, file] { workbench.open_file(to_path(file)); });
        }
        if (menu.isEmpty()) return menu.addAction(tr("Nothing yet"))->setEnabled(false);
        menu.addSeparator();
        menu.addAction(tr("&Clear the list"), &menu, forget_recent_files);
    }

    static void install_opening(Workbench& workbench) {
        QWidget* window = workbench.window();
        auto* open = new QAction(icon("open"), tr("&Open…"), window);
        open->setObjectName("open files");
        open->setShortcut(QKeySequence::Open);
        set_tool_tip_with_keys(open, tr("Open images or projects"));
        QObject::connect(open, &QAction::triggered, window, [&workbench] { choose_and_open(workbench); });
        workbench.add_action(Menu::Import, open, Prominence::ToolBar);

        auto* folder = new QAction(icon("book"), tr("Open a folder as a boo&k…"), window);
        folder->setObjectName("open book");
        QObject::connect(folder, &QAction::triggered, window, [&workbench] { choose_and_open_book(workbench); });
        workbench.add_action(Menu::Import, folder);

        auto* recent = new QMenu(tr("Open &recent"), window);
        recent->setIcon(icon("recent"));
        QObject::connect(recent, &QMenu::aboutToShow, window,
                         [&workbench, recent] { list_recent(workbench, *recent); });
        workbench.add_action(Menu::Import, recent->menuAction());
    }

    static void install_saving(Workbench& workbench) {
        auto* paste = new QAction(icon("paste"), tr("&Paste as a new tab"), workbench.window());
        paste->setShortcuts({QKeySequence::Paste, Qt::SHIFT | Qt::Key_Insert});
        QObject::connect(paste, &QAction::triggered, paste, [&workbench] {
            const QMimeData nothing;
            const QMimeData* data = QGuiApplication::clipboard()->mimeData();
            workbench.opener().open(data == nullptr ? nothing : *data, tr("Pasted image"));
        });
        workbench.add_action(Menu::Edit, paste);

        workbench
            .add_command(Menu::File, tr("&Save project"), "save",
                         [&](DocumentModel& document) { save_project(workbench, document); })
            ->setShortcut(QKeySequence::Save);
        workbench
            .add_command(Menu::File, tr("Save project &as…"), {},
                         [&](DocumentModel& document) { save_project_as(workbench, document); })
            ->setShortcut(tr("Ctrl+Shift+S"));
    }

    static void install_recipes(Workbench& workbench) {
        workbench.add_command(Menu::Recipe, tr("A&pply a saved recipe…"), "open", [&](DocumentModel&) {
            const QString filters =
                tr("Recipes and projects (*%1 *%2);;All files (*)").arg(to_qt(kRecipeSuffix), to_qt(kProjectSuffix));
            if (const auto path = ask_file_to_open(workbench.window(), tr("Apply a recipe"), filters))
                workbench.opener().apply_recipe(*path);
        });
        workbench.add_command(Menu::Recipe, tr("&Save the recipe…"), "save",
                              [&](DocumentModel& document) { save_recipe(workbench, document); });
    }

    /// Jobs run in order, so an empty one ends after all that were asked for before it.
    static void after_earlier_jobs(Workbench& workbench, DocumentModel& model, const std::function<void()>& then) {
        workbench.engine().submit(
            &model, "before export", Succession::Wait, [](Session& /*session*/) { return true; },
            [then](const Outcome<bool>& outcome) {
                const auto* failure = std::get_if<Failure>(&outcome);
                if (failure == nullptr || !failure->cancelled) then();
            });
    }

    /// Remove pattern adds its step only after a trial, and only the outcome after that says which formats suit.
    static void once_computed(Workbench& workbench, DocumentModel& model, void (*run)(Workbench&, DocumentModel&)) {
        if (workbench.engine().idle()) return run(workbench, model);
        after_earlier_jobs(workbench, model, [&workbench, &model, run] {
            if (model.outcome_is_current()) return run(workbench, model);
            after_earlier_jobs(workbench, model, [&workbench, &model, run] { run(workbench, model); });
        });
    }

    static void export_result(Workbench& workbench, DocumentModel& model) {
        export_picture(workbench, model,
                       {tr("Export the result"), "-result", result_maker(model.document()), model.outcome().bitmap});
    }

    static void export_bitmap(Workbench& workbench, DocumentModel& model) {
        if (model.outcome().bitmap) {
            return export_picture(workbench, model,
                                  {tr("Export the bitmap"), "-bitmap", result_maker(model.document()), true});
        }
        const auto add_threshold = [&workbench] {
            DocumentModel* current = workbench.current_document();
            if (current != nullptr && current->recipe().size() < kMaxRecipeSteps)
                current->add_step(Step(find_operation("threshold")));
        };
        workbench.show_message(Severity::Note, tr("The result is not a bitmap yet. A threshold step makes it one."),
                               tr("Add a threshold"), add_threshold);
    }

    static void install_exports(Workbench& workbench) {
        QAction* result =
            workbench.add_command(Menu::Export, tr("&Export the result…"), "export", [&](DocumentModel& model) {
                if (model.book()) return emit workbench.book_export_wanted();
                once_computed(workbench, model, export_result);
            });
        workbench.add_button(result, CommandRole::Export);
        result->setIconText(tr("Export"));
        result->setShortcut(tr("Ctrl+E"));
        set_tool_tip_with_keys(result, tr("Write the result to a file, at full size. A book's PDF can be searchable"));
        workbench
            .add_command(Menu::Export, tr("Export this pa&ge alone…"), {},
                         [&](DocumentModel& model) { once_computed(workbench, model, export_result); })
            ->setObjectName("export page");
        workbench.add_command(Menu::Export, tr("Export the &bitmap…"), {},
                              [&](DocumentModel& model) { once_computed(workbench, model, export_bitmap); });
    }
};

const Registered<Extension> kOpening([] { return Extension{.order = 1, .install = FileCommands::install_opening}; });
const Registered<Extension> kSaving([] { return Extension{.order = 5, .install = FileCommands::install_saving}; });
const Registered<Extension> kRecipes([] { return Extension{.order = 80, .install = FileCommands::install_recipes}; });
const Registered<Extension> kExports([] { return Extension{.order = 90, .install = FileCommands::install_exports}; });

}  // namespace
}  // namespace wavelens
