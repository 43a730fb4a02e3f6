#pragma once

#include <QCoreApplication>
#include <QTemporaryDir>

#include "gui/features/batch/batch_runner.hpp"

namespace wavelens {

class DocumentModel;
class StripModel;
class Workbench;

struct ExportProgress {
    int done = 0;
    int total = 0;
    QString text;
};

/// Writes the pages of a book, as a batch. It holds copies, so the tab may change or close meanwhile. One runs at a
/// time.
class BookExporter : public QObject {
    Q_DECLARE_TR_FUNCTIONS(BookExporter)

public:
    BookExporter(Workbench& workbench, QObject* parent) : QObject(parent), workbench_(workbench) {}

    void ask_and_start(const StripModel& strip, const std::vector<PageId>& selected);

    /// Nothing unless it is running.
    std::optional<ExportProgress> progress() const;
    std::function<void()> progressed;

private:
    void start(const DocumentModel& document, Book book, Destination destination, WriteOptions write);
    void resume();
    void take_news(const std::vector<PageNews>& news);
    void conclude(const QString& problem);
    void report_success();
    bool running() const { return runner_ && runner_->running(); }

    Workbench& workbench_;
    std::filesystem::path target_;
    /// For a picture that no file holds as it is.
    std::shared_ptr<QTemporaryDir> scratch_;
    std::unique_ptr<BatchRunner> runner_;
    std::vector<PageResult> results_;
    /// Held while the pages' names are checked.
    std::shared_ptr<void> planning_;
};

}  // namespace wavelens
