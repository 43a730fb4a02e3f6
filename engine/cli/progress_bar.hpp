#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "engine/batch/time_left.hpp"

namespace wavelens {

/// The status line of a run with several pages, for as long as this lives. Shows nothing unless standard error is a
/// terminal. Safe on any thread.
class ProgressBar {
public:
    explicit ProgressBar(int page_count);
    ~ProgressBar();

    /// `worked` is false for a page that took no time to speak of.
    void advance(bool worked);

private:
    void keep_drawing();
    std::string text() const;

    int page_count_;
    int finished_ = 0;
    TimeLeft time_left_;
    bool closing_ = false;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::thread thread_;
};

}  // namespace wavelens
