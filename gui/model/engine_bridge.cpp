#include "gui/model/engine_bridge.hpp"

#include <QCoreApplication>
#include <QTimer>
#include <algorithm>

#include "engine/formats/picture_file.hpp"
#include "engine/project/file_stack.hpp"
#include "engine/render/warm_up.hpp"
#include "gui/model/qt_text.hpp"

namespace wavelens {
namespace {

/// Each batch repaints the kernel log, on the cores that a drag needs.
constexpr int kNewsIntervalMs = 100;
/// A compilation cannot be stopped, so none is begun between the moves of a drag.
constexpr int kWarmUpPauseMs = 100;
constexpr const char* kWarmUpChannel = "warm-up";

void lend_codecs_and_worker(SessionOptions& options) {
    options.device.worker_program = to_path(QCoreApplication::applicationDirPath()) / "wavelens-worker";
    options.read_file = [](const std::filesystem::path& path) { return read_picture(path).picture; };
    options.open_stack = stack_in;
}

std::string channel_name(const QObject* context, const std::string& channel) {
    return fmt::format("{} {}", static_cast<const void*>(context), channel);
}

}  // namespace

EngineBridge::EngineBridge(SessionOptions options, QObject* parent) : QObject(parent) {
    options.interactive = true;
    lend_codecs_and_worker(options);
    options.device.expected_tasks = {"first-look"};
    EngineListener listener;
    listener.log = [this](const LogRecord& record) {
        const std::lock_guard lock(news_mutex_);
        new_records_.push_back(record);
        schedule_news();
    };
    listener.status = [this](const EngineStatus& status) {
        const std::lock_guard lock(news_mutex_);
        new_status_ = status;
        schedule_news();
    };
    thread_ = std::make_unique<EngineThread>(std::move(options), std::move(listener));
}

EngineBridge::~EngineBridge() { thread_.reset(); }

SessionOptions EngineBridge::options_beside() const {
    SessionOptions options{.choice =
                               status_.device ? DeviceChoice{status_.device->index, status_.fft} : DeviceChoice()};
    lend_codecs_and_worker(options);
    return options;
}

std::string EngineBridge::open_channel(QObject* context, const std::string& channel) {
    const auto [entry, is_new] = channels_.try_emplace(context);
    if (is_new) {
        connect(context, &QObject::destroyed, this, [this, context] {
            for (const std::string& name : channels_[context]) thread_->cancel(name);
            channels_.erase(context);
        });
    }
    std::string name = channel_name(context, channel);
    if (std::ranges::count(entry->second, name) == 0) entry->second.push_back(name);
    return name;
}

void EngineBridge::count_new_job() {
    ++unfinished_jobs_;
    if (warm_up_due_) thread_->cancel(kWarmUpChannel);
}

void EngineBridge::count_finished_job() {
    const auto count = [this] {
        if (--unfinished_jobs_ == 0 && warm_up_due_)
            QTimer::singleShot(kWarmUpPauseMs, this, &EngineBridge::resume_warm_up);
    };
    QMetaObject::invokeMethod(this, count, Qt::QueuedConnection);
}

void EngineBridge::warm_up() {
    warm_up_due_ = true;
    resume_warm_up();
}

void EngineBridge::resume_warm_up() {
    if (!warm_up_due_ || unfinished_jobs_ > 0) return;
    const auto work = [](Session& session) {
        warm_up_views(session);
        return true;
    };
    // Whatever failed here will fail for a real picture too, and be reported then.
    const auto done = [this](const Outcome<bool>& outcome) {
        const auto* failure = std::get_if<Failure>(&outcome);
        if (failure == nullptr || !failure->cancelled) warm_up_due_ = false;
    };
    thread_->submit(kWarmUpChannel, Succession::Wait, work, delivering_to<bool>(this, done));
}

void EngineBridge::cancel(const QObject* context, const std::string& channel) {
    thread_->cancel(channel_name(context, channel));
}

void EngineBridge::cancel_all() {
    warm_up_due_ = false;
    thread_->cancel_all();
}

void EngineBridge::forget(const Source& source) {
    const auto work = [source](Session& session) {
        session.forget(source);
        session.device().release_spare_memory();
        return true;
    };
    thread_->submit(fmt::format("forget {}", source.id()), Succession::Wait, work, [](const Outcome<bool>&) {});
}

void EngineBridge::switch_device(const DeviceChoice& choice) {
    status_.busy = true;
    thread_->switch_device(choice);
}

/// With the mutex held.
void EngineBridge::schedule_news() {
    if (news_scheduled_.exchange(true)) return;
    QMetaObject::invokeMethod(
        this, [this] { QTimer::singleShot(kNewsIntervalMs, this, &EngineBridge::publish_news); }, Qt::QueuedConnection);
}

void EngineBridge::publish_news() {
    std::unique_lock lock(news_mutex_);
    const std::vector<LogRecord> records = std::exchange(new_records_, {});
    const std::optional<EngineStatus> status = std::exchange(new_status_, std::nullopt);
    news_scheduled_ = false;
    lock.unlock();

    if (!records.empty()) emit logged(records);
    if (!status) return;
    const EngineStatus former = std::exchange(status_, *status);
    emit status_changed();
    if (status_.device &&
        (!former.device || former.device->index != status_.device->index || former.fft != status_.fft)) {
        emit device_changed();
    }
}

}  // namespace wavelens
