#include "gui/model/engine_bridge.hpp"

#include <QTimer>
#include <algorithm>

#include "engine/io/picture_file.hpp"

namespace wavelens {
namespace {

constexpr int kNewsIntervalMs = 30;

std::string channel_name(const QObject* context, const std::string& channel) {
    return fmt::format("{} {}", static_cast<const void*>(context), channel);
}

}  // namespace

EngineBridge::EngineBridge(SessionOptions options, QObject* parent) : QObject(parent) {
    options.interactive = true;
    options.read_file = [](const std::filesystem::path& path) { return read_picture(path).picture; };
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

void EngineBridge::count_finished_job() {
    QMetaObject::invokeMethod(
        this, [this] { --unfinished_jobs_; }, Qt::QueuedConnection);
}

void EngineBridge::cancel(const QObject* context, const std::string& channel) {
    thread_->cancel(channel_name(context, channel));
}

void EngineBridge::cancel_all() { thread_->cancel_all(); }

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
    if (std::exchange(news_scheduled_, true)) return;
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
