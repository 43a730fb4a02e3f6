#pragma once

#include <QElapsedTimer>
#include <QImage>
#include <QObject>
#include <QTimer>
#include <mutex>
#include <thread>

#include "engine/batch/batch.hpp"
#include "engine/batch/time_left.hpp"

namespace wavelens {

class Workbench;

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
    /// The batch uses the window's device, and its kernels go to the window's log.
    BatchRunner(Workbench& workbench, BatchPlan plan, BatchOptions options);
    /// Waits for the current launch or build.
    ~BatchRunner() override;

    /// Starts or resumes, and gives the pages that failed another try if nothing else is left.
    /// The status bar shows `activity` meanwhile, and its Cancel stops the batch.
    void start(const QString& activity);
    /// Returns at once; ended() follows.
    void stop() { stop_ = true; }

    bool running() const { return thread_.joinable(); }
    bool stopping() const { return running() && stop_; }
    const BatchPlan& plan() const { return plan_; }
    /// `text`, and then how long so many pages will take, once that is known.
    QString with_time_left(const QString& text, int pages) const;

signals:
    /// A few times a second while it runs, with or without news.
    void progressed(const std::vector<wavelens::PageNews>& news);
    /// `problem` is what ended the whole run, such as a missing device; mostly it is empty.
    void ended(const QString& problem);

private:
    void work(const SessionOptions& options);
    void publish();
    double seconds() const { return static_cast<double>(clock_.elapsed()) / 1000; }

    Workbench& workbench_;
    const BatchPlan plan_;
    /// The thread's, while there is one.
    Batch batch_;
    std::atomic<bool> stop_ = false;
    QTimer ticker_;
    QElapsedTimer clock_;
    TimeLeft time_left_;
    std::shared_ptr<void> task_;

    std::mutex news_mutex_;
    std::vector<PageNews> news_;
    std::vector<LogRecord> records_;

    std::thread thread_;
};

}  // namespace wavelens
