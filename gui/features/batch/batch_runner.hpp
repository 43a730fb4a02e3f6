#pragma once

#include <QImage>
#include <QObject>
#include <QTimer>
#include <mutex>
#include <thread>

#include "engine/batch/batch.hpp"

namespace wavelens {

class EngineBridge;

struct PageNews {
    int index = 0;
    PageResult result;
    /// Of the result, where one has just been written.
    QImage thumbnail;
};

/// Runs a Batch on a thread and a session of its own. As jobs of the engine thread, its pages would hold up every view
/// for seconds; this way the two take turns at each kernel.
class BatchRunner : public QObject {
    Q_OBJECT

public:
    /// The batch uses the device that `engine` does, and its kernels go to that one's log.
    BatchRunner(EngineBridge& engine, BatchPlan plan, BatchOptions options);
    /// Waits for the current launch or build.
    ~BatchRunner() override;

    /// Starts or resumes, and gives the pages that failed another try if nothing else is left.
    void start();
    /// Returns at once; ended() follows.
    void stop() { stop_ = true; }

    bool running() const { return thread_.joinable(); }
    bool stopping() const { return running() && stop_; }
    const BatchPlan& plan() const { return plan_; }

signals:
    /// A few times a second while it runs, with or without news.
    void progressed(const std::vector<wavelens::PageNews>& news);
    /// `problem` is what ended the whole run, such as a missing device; mostly it is empty.
    void ended(const QString& problem);

private:
    void work(const SessionOptions& options);
    void publish();

    EngineBridge& engine_;
    const BatchPlan plan_;
    /// The thread's, while there is one.
    Batch batch_;
    std::atomic<bool> stop_ = false;
    QTimer ticker_;

    std::mutex news_mutex_;
    std::vector<PageNews> news_;
    std::vector<LogRecord> records_;

    std::thread thread_;
};

}  // namespace wavelens
