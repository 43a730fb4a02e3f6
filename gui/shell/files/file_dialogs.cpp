#include "gui/shell/files/file_dialogs.hpp"

#include <QFileDialog>
#include <QMessageBox>
#include <QSettings>

#include "engine/project/project_file.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"

namespace wavelens {

QString image_name_filters(bool with_projects) {
    QStringList patterns;
    for (const FileFormat& format : file_formats()) {
        for (const std::string& suffix : format.suffixes)
            patterns << "*" + to_qt(suffix) << "*" + to_qt(suffix).toUpper();
    }
    if (with_projects) patterns << "*" + to_qt(kProjectSuffix);
    return QString("%1 (%2);;%3 (*)")
        .arg(with_projects ? QObject::tr("Images and projects") : QObject::tr("Images"), patterns.join(' '),
             QObject::tr("All files"));
}

QString last_folder() {
    const QString folder = QSettings().value("files/folder").toString();
    return QFileInfo(folder).isDir() ? folder : QDir::homePath();
}

void remember_folder_of(const std::filesystem::path& path) {
    QSettings().setValue("files/folder", QFileInfo(path_text(path)).absolutePath());
}

QString typed_folder(const QString& text) {
    return text == "~" || text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text;
}

QDir writable_or_home(const QString& folder) { return QFileInfo(folder).isWritable() ? QDir(folder) : QDir::home(); }

QString path_named_after(const DocumentModel& document, const QString& ending, Naming naming) {
    const Origin& origin = document.origin();
    const std::filesystem::path& file = document.project_path().empty() ? origin.path : document.project_path();
    const QFileInfo named(file.empty() ? QDir(last_folder()).filePath(QString(origin.title).replace('/', '-'))
                                       : path_text(file));
    const bool many_files = origin.book && origin.book->files.size() > 1;
    const bool whole_book = naming == Naming::WholeBook && document.book();
    // Beside the folder and not in it, where a result would be taken for a page.
    if (whole_book && many_files && document.project_path().empty())
        return writable_or_home(QFileInfo(named.absolutePath()).absolutePath()).filePath(origin.title + ending);
    QString stem = named.completeBaseName();
    // A project that was saved under the suggested name has its page in it already.
    const bool divided = parts_of(document.outcome().reports) > 1;
    const PageId id = document.source().page_id();
    const QString page = "-page" + to_qt(to_text(divided ? id : id.whole()));
    if (!whole_book && (document.source().pages() > 1 || divided) && !stem.endsWith(page)) stem += page;
    return writable_or_home(named.absolutePath()).filePath(stem + ending);
}

std::optional<std::filesystem::path> ask_file_to_open(QWidget* parent, const QString& title, const QString& filters,
                                                      const QString& folder) {
    const QString name =
        QFileDialog::getOpenFileName(parent, title, folder, filters, nullptr, QFileDialog::HideNameFilterDetails);
    if (name.isEmpty()) return std::nullopt;
    remember_folder_of(to_path(name));
    return to_path(name);
}

std::optional<std::filesystem::path> ask_file_to_save(QWidget* parent, const QString& title, const QString& filters,
                                                      const QString& suggestion) {
    const QString suffix = "." + QFileInfo(suggestion).suffix();
    QString name = suggestion;
    do {
        name = QFileDialog::getSaveFileName(parent, title, name, filters, nullptr, QFileDialog::DontConfirmOverwrite);
        if (name.isEmpty()) return std::nullopt;
        if (!name.endsWith(suffix, Qt::CaseInsensitive)) name += suffix;
    } while (QFileInfo::exists(name) && !confirm_replacing(parent, name));
    remember_folder_of(to_path(name));
    return to_path(name);
}

bool confirm_replacing(QWidget* parent, const QString& path, const QString& warning) {
    const QString question = QObject::tr("%1 already exists. Replace it?").arg(QFileInfo(path).fileName());
    QMessageBox box(QMessageBox::Warning, QObject::tr("Replace the file?"), (question + "\n\n" + warning).trimmed(),
                    QMessageBox::Cancel, parent);
    box.setTextFormat(Qt::PlainText);
    box.addButton(QObject::tr("&Replace"), QMessageBox::AcceptRole);
    box.setDefaultButton(QMessageBox::Cancel);
    return box.exec() != QMessageBox::Cancel;
}

QStringList recent_files() { return QSettings().value("files/recent").toStringList(); }

void forget_recent_files() { QSettings().remove("files/recent"); }

void remember_recent_file(const std::filesystem::path& path) {
    constexpr int kMostRecentFiles = 12;
    QStringList files = recent_files();
    files.removeAll(path_text(path));
    files.prepend(path_text(path));
    QSettings().setValue("files/recent", files.mid(0, kMostRecentFiles));
    remember_folder_of(path);
}

}  // namespace wavelens
