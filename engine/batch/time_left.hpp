#pragma once

#include <deque>
#include <optional>
#include <string>

namespace wavelens {

/// Estimates from the pace of the latest pages. The time until the first is left out, since it includes opening the
/// device and compiling. Times are seconds on any clock.
class TimeLeft {
public:
    /// For a page that took work, as one that is skipped does not.
    void page_finished(double now);

    /// None until there is a pace.
    std::optional<double> seconds(int pages_left, double now) const;

private:
    std::deque<double> finishes_;
};

/// "40 s", "12 min", "2 h 05 min".
std::string duration_text(double seconds);

}  // namespace wavelens
