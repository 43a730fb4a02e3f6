#include "gui/shell/files/saving.hpp"

#include <QMessageBox>
#include <QPushButton>

#include "engine/project/carry_over.hpp"
#include "engine/project/project_file.hpp"
#include "gui/model/background.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// Input waits, so the document stays as it was written.
bool write_and_wait(Workbench& workbench, const std::filesystem::path& path, const std::function<void()>& write) {
    const std::shared_ptr<void> progress =
        workbench.show_progress(QObject::tr("Saving %1").arg(path_text(path.filename())));
    const std::optional<Failure> failure = run_and_wait(write);
    if (failure) report_failure(workbench, *failure);
    return !failure;
}

bool save_project_at(Workbench& workbench, DocumentModel& document, const std::filesystem::path& path) {
    if (!write_and_wait(workbench, path, [path, work = work_of(document)] { write_work(path, work); })) return false;
    document.set_project_path(path);
    document.undo_stack().setClean();
    remember_recent_file(path);
    return true;
}

/// `unsaved` counts this tab and those still to be asked about.
int ask_to_save(Workbench& workbench, const DocumentModel& document, std::ptrdiff_t unsaved) {
    QMessageBox box(QMessageBox::Question, QObject::tr("Unsaved work"),
                    QObject::tr("Save your work on %1 as a project?\n\nA project keeps the steps, so that you can "
                                "change them later. The image and anything you exported stay as they are.")
                        .arg(document.origin().title),
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, workbench.window());
    box.setTextFormat(Qt::PlainText);
    box.button(QMessageBox::Discard)->setText(QObject::tr("&Don't save"));
    if (unsaved > 1) box.addButton(QMessageBox::NoToAll)->setText(QObject::tr("Discard &all %1 tabs").arg(unsaved));
    box.setDefaultButton(QMessageBox::Save);
    return box.exec();
}

}  // namespace

bool save_project(Workbench& workbench, DocumentModel& document) {
    if (document.project_path().empty()) return save_project_as(workbench, document);
    return save_project_at(workbench, document, std::filesystem::path(document.project_path()));
}

bool save_project_as(Workbench& workbench, DocumentModel& document) {
    const QString suffix = to_qt(kProjectSuffix);
    const QString suggestion = document.project_path().empty() ? path_named_after(document, suffix, Naming::WholeBook)
                                                               : path_text(document.project_path());
    const auto path = ask_file_to_save(workbench.window(), QObject::tr("Save the project"),
                                       QObject::tr("Wavelens projects (*%1)").arg(suffix), suggestion);
    return path && save_project_at(workbench, document, *path);
}

bool save_recipe(Workbench& workbench, const DocumentModel& document) {
    if (!document.document().attachments.empty()) {
        workbench.show_message(Severity::Problem,
                               QObject::tr("A step uses another tab, which a recipe cannot hold. Save a project, or "
                                           "export that tab and choose the file in the step."));
        return false;
    }
    const QString suffix = to_qt(kRecipeSuffix);
    const auto path =
        ask_file_to_save(workbench.window(), QObject::tr("Save the recipe"), QObject::tr("Recipes (*%1)").arg(suffix),
                         path_named_after(document, "-recipe" + suffix, Naming::WholeBook));
    // The numbers of a book of many files would be taken for the pages of each other file.
    const bool many_files = document.origin().book && document.origin().book->files.size() > 1;
    const Recipe recipe = many_files ? without_own_values(document.recipe()) : document.recipe();
    return path && write_and_wait(workbench, *path, [path, recipe] { write_recipe(*path, recipe, true); });
}

bool settle_unsaved_work(Workbench& workbench, std::vector<DocumentModel*> documents) {
    std::erase_if(documents, [](DocumentModel* document) { return document->undo_stack().isClean(); });
    auto left = std::ssize(documents);
    for (DocumentModel* document : documents) {
        workbench.show_document(*document);
        const int answer = ask_to_save(workbench, *document, left--);
        if (answer == QMessageBox::NoToAll) break;
        if (answer == QMessageBox::Discard) continue;
        if (answer != QMessageBox::Save || !save_project(workbench, *document)) return false;
    }
    return true;
}

}  // namespace wavelens
