#include "engine/batch/time_left.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace wavelens {

void TimeLeft::page_finished(double now) {
    constexpr std::size_t kLatestPages = 50;
    finishes_.push_back(now);
    if (finishes_.size() > kLatestPages) finishes_.pop_front();
}

std::optional<double> TimeLeft::seconds(int pages_left, double now) const {
    if (finishes_.size() < 2) return std::nullopt;
    const double pace = (finishes_.back() - finishes_.front()) / static_cast<double>(finishes_.size() - 1);
    return std::max(0.0, pace * pages_left - std::min(now - finishes_.back(), pace));
}

std::string duration_text(double seconds) {
    if (seconds < 90) return fmt::format("{} s", std::max(1L, std::lround(seconds)));
    const long minutes = std::lround(seconds / 60);
    return minutes < 60 ? fmt::format("{} min", minutes) : fmt::format("{} h {:02} min", minutes / 60, minutes % 60);
}

}  // namespace wavelens
