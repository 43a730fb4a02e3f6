#pragma once

#include <QObject>
#include <QPointer>
#include <functional>
#include <memory>

#include "engine/pipeline/engine_thread.hpp"

namespace wavelens {

/// From any thread: calls `action` on the GUI thread, unless `context` is gone by then.
void post_to_gui(const QPointer<QObject>& context, std::function<void()> action);

void start_on_thread_pool(std::function<void()> work);

/// Wraps `done` so that it can be called on any thread, and runs on the GUI thread while `context` lives.
template <typename Result, typename Done>
auto delivering_to(QObject* context, Done done) {
    return [guard = QPointer<QObject>(context), done = std::move(done)](Outcome<Result> outcome) {
        post_to_gui(guard, [done, held = std::make_shared<Outcome<Result>>(std::move(outcome))]() mutable {
            done(std::move(*held));
        });
    };
}

/// For slow work that needs no device, such as decoding and encoding. `work()` runs on a pool thread and returns a
/// value; `done(Outcome<Result>)` runs on the GUI thread, only while `context` lives.
template <typename Work, typename Done>
void run_in_background(QObject* context, Work work, Done done) {
    using Result = std::invoke_result_t<Work>;
    start_on_thread_pool([work = std::move(work), deliver = delivering_to<Result>(context, std::move(done))] {
        try {
            deliver(work());
        } catch (...) {
            deliver(current_failure());
        }
    });
}

/// Runs `work` on a pool thread, and returns how it failed, if it did. The window is painted meanwhile, but input
/// waits.
std::optional<Failure> run_and_wait(const std::function<void()>& work);

}  // namespace wavelens
