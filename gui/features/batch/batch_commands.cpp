// The ways into the batch panel: the Recipe menu, and drops.
#include <QDockWidget>
#include <QDropEvent>
#include <QMimeData>

#include "gui/features/batch/batch_panel.hpp"
#include "gui/features/batch/queue_editor.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/opener.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// Takes the drops on a dock that are pages for the batch. The others go on to the window.
class PageDrops : public QObject {
public:
    PageDrops(Workbench& workbench, BatchPanel& panel, QWidget& dock)
        : QObject(&panel), workbench_(workbench), panel_(panel) {
        dock.setAcceptDrops(true);
        dock.installEventFilter(this);
    }

protected:
    bool eventFilter(QObject* dock, QEvent* event) override {
        if (event->type() != QEvent::DragEnter && event->type() != QEvent::DragMove && event->type() != QEvent::Drop)
            return false;
        auto* drop = static_cast<QDropEvent*>(event);
        const std::vector<std::filesystem::path> paths = pages_in(*drop->mimeData());
        // One file on a recipe that has no steps is meant to be opened.
        const DocumentModel* tab = workbench_.current_document();
        const bool to_open =
            dock != panel_.parentWidget() && paths.size() == 1 && (tab == nullptr || tab->recipe().empty());
        if (paths.empty() || to_open) return false;
        // Never the proposed action: after a move, a file manager would delete the files.
        drop->setDropAction(Qt::CopyAction);
        drop->accept();
        if (event->type() == QEvent::Drop) panel_.editor().add(paths);
        return true;
    }

private:
    /// None if there is anything else among them.
    static std::vector<std::filesystem::path> pages_in(const QMimeData& data) {
        std::vector<std::filesystem::path> paths;
        for (const QUrl& link : data.urls()) {
            paths.push_back(to_path(link.toLocalFile()));
            if (!link.isLocalFile() || is_recipe_or_project_name(paths.back())) return {};
        }
        return paths;
    }

    Workbench& workbench_;
    BatchPanel& panel_;
};

void install_batch(Workbench& workbench) {
    auto* panel = new BatchPanel(workbench);
    QDockWidget* dock =
        workbench.add_panel("batch panel", BatchPanel::tr("Batch"), panel, Qt::RightDockWidgetArea, PanelRole::Batch);
    workbench.add_action(Menu::Recipe, panel->editor().add_folder_action());
    workbench.add_action(Menu::Recipe, panel->editor().add_files_action());
    new PageDrops(workbench, *panel, *dock);
    new PageDrops(workbench, *panel, workbench.panel(PanelRole::Recipe));
    workbench.opener().hand_batches_to(
        [panel](const std::vector<std::filesystem::path>& paths) { panel->editor().add(paths); });
}

const Registered<Extension> kBatch([] { return Extension{.order = 85, .install = install_batch}; });

}  // namespace
}  // namespace wavelens
