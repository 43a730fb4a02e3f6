#include "gui/shell/files/tables.hpp"

#include <QClipboard>
#include <QGuiApplication>

#include "engine/project/table_file.hpp"
#include "engine/table/writers.hpp"
#include "gui/model/background.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {

void export_table(Workbench& workbench, const QString& title, const QString& suggestion, Table table) {
    const std::optional<std::filesystem::path> path =
        ask_file_to_save(workbench.window(), title, Workbench::tr("CSV tables (*.csv)"), suggestion);
    if (!path) return;
    const auto cancelled = std::make_shared<std::atomic<bool>>(false);
    const auto work = [table = std::move(table), path, cancelled] {
        write_table(*path, table, true, cancelled.get());
        return table.rows;
    };
    const QString name = path_text(path->filename());
    const auto progress =
        workbench.show_progress(Workbench::tr("Writing %1").arg(name), [cancelled] { *cancelled = true; });
    run_in_background(&workbench, work, [&workbench, name, progress](const Outcome<std::size_t>& outcome) {
        if (const auto* failure = std::get_if<Failure>(&outcome)) return report_failure(workbench, *failure);
        const std::size_t rows = std::get<std::size_t>(outcome);
        workbench.show_message(Severity::Note, rows == 1 ? Workbench::tr("Wrote 1 row to %1.").arg(name)
                                                         : Workbench::tr("Wrote %1 rows to %2.").arg(rows).arg(name));
    });
}

void copy_table(Workbench& workbench, const Table& table) {
    // Some 15 MB of text.
    constexpr std::size_t kMostCopiedRows = 100'000;
    if (table.rows > kMostCopiedRows) {
        return workbench.show_message(
            Severity::Problem,
            Workbench::tr("%1 rows are too many for the clipboard. Export them instead.").arg(table.rows));
    }
    const auto work = [table] { return to_qt(to_csv(table, '\t')); };
    run_in_background(&workbench, work,
                      [&workbench, progress = workbench.show_progress(Workbench::tr("Copying the table"))](
                          const Outcome<QString>& outcome) {
                          if (const auto* text = std::get_if<QString>(&outcome))
                              return QGuiApplication::clipboard()->setText(*text);
                          report_failure(workbench, std::get<Failure>(outcome));
                      });
}

}  // namespace wavelens
