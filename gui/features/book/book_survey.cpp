#include "gui/features/book/book_survey.hpp"

#include <QBuffer>

#include "gui/features/batch/thumbnail.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"

namespace wavelens {
namespace {

/// In pixels: about twice its size on screen.
constexpr int kStripThumbnailSide = 340;

QByteArray packed_thumbnail(const Picture& picture) {
    QBuffer buffer;
    thumbnail_of(picture, kStripThumbnailSide).save(&buffer, "PNG");
    return buffer.data();
}

Source page_of(const Source& source, int number) {
    std::vector<std::string> notes;
    return source.turned_to(number, notes);
}

}  // namespace

SurveyedPage survey_scan(const Source& source, int number) {
    try {
        return {{{packed_thumbnail(page_of(source, number).picture())}}};
    } catch (const std::exception&) {
        return {{{}}, as_sentence(current_failure().message)};
    }
}

BookSurvey::BookSurvey(EngineBridge& engine, QObject* parent) : QObject(parent), engine_(engine) {
    worker_.setMaxThreadCount(1);
    worker_.setExpiryTimeout(-1);
}

BookSurvey::~BookSurvey() {
    cancel();
    rest();
    worker_.waitForDone();
}

void BookSurvey::rest() {
    worker_.start([this] { session_.reset(); });
}

void BookSurvey::start(Document document, int number, const std::optional<Calibration>& calibration,
                       std::function<void(std::optional<SurveyedPage>)> done) {
    busy_ = true;
    cancelled_ = false;
    worker_.start([=, this, document = std::move(document), done = std::move(done), options = engine_.options_beside(),
                   guard = QPointer<QObject>(this)] {
        std::optional<SurveyedPage> page;
        try {
            page = survey(document, number, calibration, options);
        } catch (const Cancelled&) {
            page.reset();
        } catch (const std::exception&) {
            const QString problem = as_sentence(current_failure().message);
            page = survey_scan(document.source, number);
            page->problem = problem;
        }
        post_to_gui(guard, [this, done, page, records = std::exchange(records_, {})] {
            busy_ = false;
            if (!records.empty()) emit engine_.logged(records);
            done(page);
        });
    });
}

SurveyedPage BookSurvey::survey(Document document, int number, const std::optional<Calibration>& calibration,
                                const SessionOptions& options) {
    const Source source = page_of(document.source, number).calibrated(calibration);
    const auto log = [this](LogRecord record) {
        record.step.insert(0, "pages: ");
        records_.push_back(std::move(record));
    };
    if (!session_)
        session_ =
            std::make_unique<Session>(options, Monitor{.log = log, .cancelled = [this] { return cancelled_.load(); }});
    SurveyedPage page;
    try {
        for (int part = 1, parts = 1; part <= parts; ++part) {
            document.source = source.with_part(part);
            document.recipe.turn_to(document.source.page_id());
            const Finished finished = session_->finish(document);
            parts = parts_of(finished.reports);
            page.parts.push_back(
                {packed_thumbnail(finished.picture), traits_of(document, finished.reports, finished.picture)});
        }
    } catch (const Cancelled&) {
        session_->forget(source);
        throw;
    } catch (...) {
        // The device may be lost.
        session_.reset();
        throw;
    }
    // Buffers are kept for reuse, and pages of many sizes would pile up ones that fit no other.
    session_->device().release_spare_memory();
    return page;
}

}  // namespace wavelens
