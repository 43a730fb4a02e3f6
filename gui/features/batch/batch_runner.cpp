#include "gui/features/batch/batch_runner.hpp"

#include "engine/formats/file_access.hpp"
#include "gui/features/batch/thumbnail.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {

BatchRunner::BatchRunner(Workbench& workbench, BatchPlan plan, BatchOptions options)
    : workbench_(workbench), plan_(std::move(plan)), batch_(plan_, std::move(options)) {
    ticker_.setInterval(150);
    connect(&ticker_, &QTimer::timeout, this, &BatchRunner::publish);
}

BatchRunner::~BatchRunner() {
    stop();
    if (running()) thread_.join();
}

void BatchRunner::start(const QString& activity) {
    if (running()) return;
    if (count_in_state(batch_.results(), PageState::Waiting) == 0) {
        batch_.retry_failures();
        for (int index = 0; index < std::ssize(plan_); ++index) {
            if (batch_.results()[index].state == PageState::Waiting) news_.push_back({index});
        }
        publish();
    }
    stop_ = false;
    time_left_ = {};
    clock_.start();
    task_ = workbench_.show_progress(activity, [guard = QPointer(this)] {
        if (guard) guard->stop();
    });
    ticker_.start();
    thread_ = std::thread([this, options = workbench_.engine().options_beside(), guard = QPointer<QObject>(this)] {
        QString problem;
        try {
            work(options);
        } catch (...) {
            problem = as_sentence(current_failure().message);
        }
        post_to_gui(guard, [this, problem] {
            thread_.join();
            ticker_.stop();
            task_.reset();
            publish();
            emit ended(problem);
        });
    });
}

void BatchRunner::work(const SessionOptions& options) {
    const auto log = [this](LogRecord record) {
        record.step.insert(0, "batch: ");
        const std::lock_guard lock(news_mutex_);
        records_.push_back(std::move(record));
    };
    const Monitor monitor{.log = log, .cancelled = [this] { return stop_.load(); }};
    std::optional<Session> session;
    const auto open_session = [&]() -> Session& {
        if (session) return *session;
        return session.emplace(options, monitor);
    };
    const auto changed = [this](int index, const PageResult& result, const Picture* picture) {
        PageNews news{index, result, picture != nullptr ? thumbnail_of(*picture) : QImage()};
        const std::lock_guard lock(news_mutex_);
        news_.push_back(std::move(news));
    };
    const auto refuse_project = [](const std::filesystem::path& path) -> Document {
        throw FileError("{}: a project has a recipe of its own. Add its image instead", path.string());
    };
    make_folder(plan_.front().output.parent_path());
    batch_.run({.session = open_session,
                .close_session = [&] { session.reset(); },
                .open_project = refuse_project,
                .changed = changed,
                .open_second_session = [&] { return std::make_unique<Session>(options, monitor); }},
               stop_);
}

void BatchRunner::publish() {
    std::unique_lock lock(news_mutex_);
    const std::vector<PageNews> news = std::exchange(news_, {});
    const std::vector<LogRecord> records = std::exchange(records_, {});
    lock.unlock();
    if (!records.empty()) emit workbench_.engine().logged(records);
    for (const PageNews& page : news) {
        if (!page.thumbnail.isNull()) time_left_.page_finished(seconds());
    }
    emit progressed(news);
}

QString BatchRunner::with_time_left(const QString& text, int pages) const {
    const std::optional<double> left = time_left_.seconds(pages, seconds());
    return left ? tr("%1, about %2 left").arg(text, to_qt(duration_text(*left))) : text;
}

}  // namespace wavelens
