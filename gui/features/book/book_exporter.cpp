#include "gui/features/book/book_exporter.hpp"

#include <QDesktopServices>
#include <QPointer>
#include <QUrl>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/project/book.hpp"
#include "engine/usercode/code.hpp"
#include "gui/features/book/book_export_dialog.hpp"
#include "gui/features/book/strip_model.hpp"
#include "gui/model/background.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/notices.hpp"

namespace wavelens {

void BookExporter::ask_and_start(const StripModel& strip, const std::vector<PageId>& selected) {
    if (planning_ || running())
        return workbench_.show_message(Severity::Note, tr("An export is under way. Let it finish, or cancel it."));
    DocumentModel& document = strip.document();
    if (std::ranges::any_of(document.recipe().steps(), awaits_trust))
        return workbench_.show_message(Severity::Problem,
                                       tr("The recipe has code that you have not yet agreed to run."));
    const bool counted = !document.recipe().divides() || strip.current_count() == document.source().pages();
    BookExportDialog dialog(workbench_.window(), document, counted ? std::optional(strip.kept_count()) : std::nullopt,
                            static_cast<int>(selected.size()));
    if (dialog.exec() != QDialog::Accepted) return;
    Book book = *document.book();
    if (dialog.only_selected()) {
        for (int number = 1; number <= document.source().pages(); ++number) book.dropped.insert(number);
        std::erase_if(book.dropped, [](PageId page) { return page.part != 0; });
        for (const PageId page : selected) set_dropped(book, page, is_dropped(*document.book(), page));
    }
    start(document, std::move(book), dialog.destination(), dialog.options());
}

void BookExporter::start(const DocumentModel& document, Book book, Destination destination, WriteOptions write) {
    // A stopped one holds the lock on its pages.
    runner_.reset();
    target_ = destination.path;
    remember_folder_of(target_);
    take_from_book(book, destination, write);
    std::optional<Picture> unfiled;
    if (document.origin().path.empty() || document.origin().raw) {
        scratch_ = std::make_shared<QTemporaryDir>();
        book.files = {{to_path(scratch_->filePath("page.tif"))}};
        unfiled = document.source().picture();
    }
    const BatchOptions options{.recipe = document.recipe(),
                               .attachments = document.document().attachments,
                               .calibration = document.corrected_calibration(),
                               .write = write,
                               .stack = stack_of(book),
                               .keeps_pages = !document.recipe().empty(),
                               .one_size_across_files = destination.folder && write.same_page_size};
    const auto work = [book, destination, options, unfiled, scratch = scratch_] {
        if (unfiled) write_picture(book.files.front().path, *unfiled);
        return plan_outputs(list_book(book, options.recipe), destination, options.write, options.recipe);
    };
    planning_ = workbench_.show_progress(tr("Checking the pages' names"));
    run_in_background(this, work, [this, options](const Outcome<BatchPlan>& outcome) {
        planning_.reset();
        if (const auto* failure = std::get_if<Failure>(&outcome)) {
            return workbench_.show_message(Severity::Problem,
                                           tr("Nothing was exported. %1").arg(as_sentence(failure->message)));
        }
        runner_ = std::make_unique<BatchRunner>(workbench_, std::get<BatchPlan>(outcome), options);
        results_.assign(runner_->plan().size(), {});
        connect(runner_.get(), &BatchRunner::progressed, this, &BookExporter::take_news);
        connect(runner_.get(), &BatchRunner::ended, this, &BookExporter::conclude);
        resume();
    });
}

void BookExporter::resume() {
    runner_->start(tr("Exporting %1").arg(path_text(target_.filename())));
    progressed();
}

void BookExporter::take_news(const std::vector<PageNews>& news) {
    for (const PageNews& page : news) results_[page.index] = page.result;
    if (!news.empty()) progressed();
}

std::optional<ExportProgress> BookExporter::progress() const {
    if (!running()) return std::nullopt;
    const int total = static_cast<int>(results_.size());
    const int left = count_in_state(results_, PageState::Waiting);
    const QString share = tr("Exporting: %1%").arg(100 * (total - left) / total);
    return ExportProgress{total - left, total, runner_->with_time_left(share, left)};
}

void BookExporter::conclude(const QString& problem) {
    progressed();
    const auto go_on = [this, runner = QPointer(runner_.get())] {
        if (runner && !running()) resume();
    };
    const auto failed = std::ranges::find(results_, PageState::Failed, &PageResult::state);
    if (!problem.isEmpty()) {
        workbench_.show_message(Severity::Problem, tr("The export has stopped. %1").arg(problem), tr("Try again"),
                                go_on);
    } else if (count_in_state(results_, PageState::Waiting) > 0) {
        workbench_.show_message(Severity::Note, tr("The export was stopped. Its finished pages are kept."),
                                tr("Resume"), go_on);
    } else if (failed != results_.end()) {
        const int others = count_in_state(results_, PageState::Failed) - 1;
        workbench_.show_message(
            Severity::Problem,
            tr("The export is not whole. %1%2")
                .arg(as_sentence(failed->error), others > 0 ? tr(" %1 more failed.").arg(others) : ""),
            tr("Try again"), go_on);
    } else {
        report_success();
    }
}

void BookExporter::report_success() {
    std::size_t pages = 0;
    QStringList notes;
    for (const PageResult& result : results_) {
        // A page that is copied as it is has not been looked at.
        pages += result.parts.empty() && runner_->plan()[&result - results_.data()].input.part == 0
                     ? 1
                     : result.parts.size();
        for (const std::string& note : result.output_notes) notes << as_sentence(note);
    }
    notes.removeDuplicates();
    const QFileInfo target(path_text(target_));
    QString facts = pages == 1 ? tr("1 page") : tr("%1 pages").arg(pages);
    if (target.isFile()) facts += ", " + to_qt(format_bytes(target.size()));
    notes.prepend(tr("Exported %1: %2.").arg(target.filePath(), facts));
    const std::vector<std::vector<Flag>> flags = flag_results(results_);
    QStringList flagged;
    for (std::size_t i = 0; i < flags.size(); ++i) {
        for (const Flag& flag : flags[i]) flagged << to_qt(to_text(PageId(runner_->plan()[i].input.number, flag.part)));
    }
    flagged.removeDuplicates();
    constexpr int kMostNamed = 8;
    if (!flagged.empty())
        notes.insert(
            1, tr("Flagged for a look: %1%2.")
                   .arg(flagged.mid(0, kMostNamed).join(", "), flagged.size() > kMostNamed ? tr(" and more") : ""));
    constexpr int kMostSentences = 4;
    workbench_.show_message(Severity::Note, notes.mid(0, kMostSentences).join(' '), tr("Open"),
                            [link = QUrl::fromLocalFile(target.filePath())] { QDesktopServices::openUrl(link); });
}

}  // namespace wavelens
