#include "gui/model/background.hpp"

#include <QCoreApplication>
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

}  // namespace wavelens
