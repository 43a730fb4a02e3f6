#include "engine/cli/progress_bar.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "engine/cli/interruption.hpp"
#include "engine/cli/output.hpp"
#include "engine/compute/log.hpp"

namespace wavelens {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr int kLongestBar = 40;

bool terminal_can_redraw() {
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

int terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(int page_count) : page_count_(page_count) {
    if (page_count > 1 && terminal_can_redraw()) thread_ = std::thread(&ProgressBar::keep_drawing, this);
}

ProgressBar::~ProgressBar() {
    if (!thread_.joinable()) return;
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    wake_.notify_one();
    thread_.join();
    show_status_line({});
}

void ProgressBar::advance(bool worked) {
    const std::lock_guard lock(mutex_);
    ++finished_;
    if (worked) time_left_.page_finished(log_clock_ms() / 1000);
}

void ProgressBar::keep_drawing() {
    std::unique_lock lock(mutex_);
    do {
        show_status_line(text());
    } while (!wake_.wait_for(lock, kRedrawInterval, [this] { return closing_; }));
}

std::string ProgressBar::text() const {
    std::string figures = fmt::format("{} of {} pages", finished_, page_count_);
    if (interrupted()) {
        figures += ", stopping";
    } else if (const auto seconds = time_left_.seconds(page_count_ - finished_, log_clock_ms() / 1000)) {
        figures += fmt::format(", {} left", duration_text(*seconds));
    }
    // A line that wraps cannot be erased.
    const int room = terminal_columns() - 1;
    const int length = std::min(kLongestBar, room - static_cast<int>(figures.size()) - 3);
    if (length < 5) return figures.substr(0, room);
    const auto filled = static_cast<std::size_t>(std::int64_t{length} * finished_ / page_count_);
    return fmt::format("[{:-<{}}] {}", std::string(filled, '#'), length, figures);
}

}  // namespace wavelens
