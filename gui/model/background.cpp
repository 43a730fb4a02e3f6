#include "gui/model/background.hpp"

#include <QCoreApplication>
#include <QEventLoop>
#include <QThreadPool>

namespace wavelens {

void post_to_gui(const QPointer<QObject>& context, std::function<void()> action) {
    QCoreApplication* application = QCoreApplication::instance();
    if (application == nullptr) return;
    // The context may die at any moment, so only the GUI thread may look at it.
    const auto guarded = [context, action = std::move(action)] {
        if (context) action();
    };
    QMetaObject::invokeMethod(application, guarded, Qt::QueuedConnection);
}

void start_on_thread_pool(std::function<void()> work) { QThreadPool::globalInstance()->start(std::move(work)); }

std::optional<Failure> run_and_wait(const std::function<void()>& work) {
    QEventLoop waiting;
    std::optional<Failure> failure;
    const auto run = [work] {
        work();
        return true;
    };
    run_in_background(&waiting, run, [&](const Outcome<bool>& outcome) {
        if (const auto* failed = std::get_if<Failure>(&outcome)) failure = *failed;
        waiting.quit();
    });
    waiting.exec(QEventLoop::ExcludeUserInputEvents);
    return failure;
}

}  // namespace wavelens
