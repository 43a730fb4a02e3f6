#pragma once

#include <QDir>
#include <QString>
#include <QStringList>
#include <filesystem>
#include <optional>

class QWidget;

namespace wavelens {

class DocumentModel;

/// For file dialogs: every readable format, then all files.
QString image_name_filters(bool with_projects = false);

/// The folder of the file that was last opened or chosen.
QString last_folder();
void remember_folder_of(const std::filesystem::path& path);

/// As a user types it, where "~" is the home folder.
QString typed_folder(const QString& text);
/// Where to suggest saving: scans often come on a disc, or in an archive that is read-only.
QDir writable_or_home(const QString& folder);

/// What a name is to stand for, where the document is a book.
enum class Naming { Page, WholeBook };

/// Beside the document's file, if that is writable, and named after it: "scan.tif" with "-result.png" gives
/// "scan-result.png".
QString path_named_after(const DocumentModel& document, const QString& ending, Naming naming = Naming::Page);

std::optional<std::filesystem::path> ask_file_to_open(QWidget* parent, const QString& title, const QString& filters,
                                                      const QString& folder = last_folder());

/// Adds the suffix of `suggestion` to a name without it, and asks before an existing file is chosen.
std::optional<std::filesystem::path> ask_file_to_save(QWidget* parent, const QString& title, const QString& filters,
                                                      const QString& suggestion);

/// Whether the user agrees to replace the file. `warning` may be empty.
bool confirm_replacing(QWidget* parent, const QString& path, const QString& warning = {});

/// Newest first.
QStringList recent_files();
void remember_recent_file(const std::filesystem::path& path);
void forget_recent_files();

}  // namespace wavelens
