#pragma once

#include <QObject>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/pipeline/engine_thread.hpp"
#include "gui/model/background.hpp"

namespace wavelens {

/// The GUI thread's side of the engine thread. Nothing here waits, but the destructor.
class EngineBridge : public QObject {
    Q_OBJECT

public:
    /// Makes the session interactive, and lends it the codecs and the worker.
    explicit EngineBridge(SessionOptions options = {}, QObject* parent = nullptr);
    ~EngineBridge() override;

    /// `work(Session&)` runs on the engine's thread: it captures copies, never widgets or models, and returns host
    /// values. `done(Outcome<Result>)` then runs once on the GUI thread, if `context` still lives. A job that was
    /// replaced or cancelled gets a Failure with `cancelled` set.
    ///
    /// Each context has channels of its own, on which the newest job wins. They are cancelled when it dies.
    template <typename Work, typename Done>
    void submit(QObject* context, const std::string& channel, Succession succession, Work work, Done done) {
        using Result = std::invoke_result_t<Work, Session&>;
        const auto counted = [this,
                              deliver = delivering_to<Result>(context, std::move(done))](Outcome<Result> outcome) {
            deliver(std::move(outcome));
            count_finished_job();
        };
        count_new_job();
        thread_->submit(open_channel(context, channel), succession, std::move(work), counted);
    }

    void cancel(const QObject* context, const std::string& channel);
    void cancel_all();

    /// Has the views' kernels compiled whenever there is nothing else to do, until they all are or the user cancels.
    void warm_up();

    /// Frees what the device holds for a source.
    void forget(const Source& source);

    /// If the choice does not work, the status says why and the old device stays.
    void switch_device(const DeviceChoice& choice);

    /// For a session beside the engine's, on the same device.
    SessionOptions options_beside() const;

    const EngineStatus& status() const { return status_; }
    /// Whether every job's `done` has run, and its records have been passed on.
    bool idle() const { return unfinished_jobs_ == 0 && !status_.busy && !news_scheduled_; }

signals:
    /// At most ten times a second, as is logged().
    void status_changed();
    void logged(const std::vector<wavelens::LogRecord>& records);
    /// Another device or FFT back end is at work. The window then has every document recomputed.
    void device_changed();

private:
    std::string open_channel(QObject* context, const std::string& channel);
    void count_new_job();
    void count_finished_job();
    void resume_warm_up();
    void schedule_news();
    void publish_news();

    EngineStatus status_{.busy = true};
    int unfinished_jobs_ = 0;
    bool warm_up_due_ = false;
    std::map<const QObject*, std::vector<std::string>> channels_;

    // Written by the engine's thread.
    std::mutex news_mutex_;
    std::vector<LogRecord> new_records_;
    std::optional<EngineStatus> new_status_;
    std::atomic<bool> news_scheduled_ = false;

    std::unique_ptr<EngineThread> thread_;
};

}  // namespace wavelens
