#include "gui/shell/files/page_turner.hpp"

#include "engine/project/book.hpp"
#include "gui/model/background.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/opener.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {

PageTurner::PageTurner(Workbench& workbench, QObject* parent, std::function<void()> settled)
    : QObject(parent), workbench_(workbench), settled_(std::move(settled)) {}

void PageTurner::turn(DocumentModel& document, PageId page) {
    document_ = &document;
    wanted_ = {page.number, std::max(page.part, 1)};
    if (!progress_) read_wanted();
}

void PageTurner::read_wanted() {
    if (!document_ || document_->dragging()) return settled_();
    const Source source = document_->source();
    if (source.page() == wanted_.number) {
        if (source.page_id() != wanted_) document_->show_page(source.with_part(wanted_.part), document_->origin());
        return settled_();
    }
    using Read = std::pair<Source, std::vector<std::string>>;
    progress_ = workbench_.show_progress(tr("Reading page %1").arg(wanted_.number));
    const auto work = [source, page = wanted_] {
        std::vector<std::string> notes;
        const Source read = source.turned_to(page.number, notes).with_part(page.part);
        return Read(read, notes);
    };
    run_in_background(this, work, [this, document = document_, page = wanted_](const Outcome<Read>& outcome) {
        progress_.reset();
        if (document != document_ || page != wanted_) return read_wanted();
        if (const auto* failure = std::get_if<Failure>(&outcome)) {
            report_failure(workbench_, *failure);
        } else if (document && !document->dragging()) {
            show(*document, std::get<Read>(outcome).first, std::get<Read>(outcome).second);
        }
        settled_();
    });
}

void PageTurner::show(DocumentModel& document, const Source& source, const std::vector<std::string>& notes) {
    Origin origin = document.origin();
    const std::optional<Calibration> corrected = document.corrected_calibration();
    const Source shown = corrected ? source.calibrated(corrected) : source;
    origin.calibration = metadata_of(source.picture()).calibration;
    if (const std::shared_ptr<const Book> book = document.book()) {
        const SourceFile file = file_of_page(*book, source.page());
        if (file.path != origin.path) static_cast<SourceFile&>(origin) = file;
        origin.page = file.page;
        document.show_page(shown, std::move(origin));
    } else {
        origin.page = source.page();
        // Leafing through a file is not work that anyone wants to be asked about.
        const bool browsing = document.undo_stack().count() == 0 && document.undo_stack().isClean();
        // Turns in a row are undone as one, or the history would hold every page of a stack in memory.
        document.replace_source(tr("turn the page"), shown, std::move(origin), "page");
        if (browsing) document.undo_stack().clear();
    }
    QStringList sentences;
    for (const std::string& note : notes) sentences << as_sentence(note);
    workbench_.opener().tell_notes(document.origin(), sentences);
}

}  // namespace wavelens
