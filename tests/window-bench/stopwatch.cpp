#include "tests/window-bench/stopwatch.hpp"

#include <QThread>
#include <algorithm>
#include <chrono>
#include <cmath>

#include "engine/base/error.hpp"

namespace wavelens {
namespace {

constexpr int kPulseMs = 2;
constexpr double kGiveUpMs = 60'000;

}  // namespace

double now_ms() {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double percentile(std::vector<double> times, double share) {
    if (times.empty()) return 0;
    std::ranges::sort(times);
    return times[static_cast<std::size_t>(std::ceil(share * static_cast<double>(times.size() - 1)))];
}

Stopwatch::Stopwatch(int& argument_count, char** arguments) : QApplication(argument_count, arguments) {
    pulse_.setTimerType(Qt::PreciseTimer);
    connect(&pulse_, &QTimer::timeout, this, [this] {
        const double now = now_ms();
        longest_gap_ms_ = std::max(longest_gap_ms_, now - std::exchange(last_pulse_ms_, now));
    });
    pulse_.start(kPulseMs);
}

void Stopwatch::run_until(const std::function<bool()>& condition) {
    const double start = now_ms();
    while (!condition()) {
        if (now_ms() - start > kGiveUpMs) throw Error("the window never got there");
        processEvents(QEventLoop::WaitForMoreEvents);
        sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

void Stopwatch::run_for(double ms) {
    run_until([end = now_ms() + ms] { return now_ms() >= end; });
}

double Stopwatch::await_paint(const std::function<bool(const Pane&)>& shows) {
    std::optional<double> time;
    on_paint_ = [&](const Pane& pane) {
        if (!time && shows(pane)) time = now_ms();
    };
    run_until([&] { return time.has_value(); });
    on_paint_ = {};
    return time.value_or(0);
}

void Stopwatch::watch(const Pane& pane) {
    watched_ = &pane;
    paints_.clear();
}

double Stopwatch::take_longest_gap() {
    last_pulse_ms_ = now_ms();
    return std::exchange(longest_gap_ms_, 0);
}

bool Stopwatch::notify(QObject* receiver, QEvent* event) {
    if (QThread::currentThread() != thread()) return QApplication::notify(receiver, event);
    if (event->type() == QEvent::Paint) {
        if (const auto* pane = qobject_cast<const Pane*>(receiver)) unflushed_.push_back(pane);
    }
    ++depth_;
    const bool handled = QApplication::notify(receiver, event);
    if (--depth_ > 0) return handled;
    // A paint counts once the event that caused it is over, with every other widget's paint and the flush.
    for (const Pane* pane : std::exchange(unflushed_, {})) {
        if (pane == watched_) paints_.push_back({now_ms(), pane->changes(), pane->changes_shown()});
        if (on_paint_) on_paint_(*pane);
    }
    return handled;
}

}  // namespace wavelens
