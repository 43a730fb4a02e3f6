// Esc puts the tools away wherever the focus is. It is no shortcut, which would take the key from controls that use it.
#include <QDockWidget>
#include <QKeyEvent>

#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/spectrum_pane.hpp"
#include "gui/model/document_model.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

class EscapeFilter : public QObject {
public:
    explicit EscapeFilter(Workbench& workbench) : QObject(workbench.window()), workbench_(workbench) {}

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() != QEvent::KeyPress || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape) return false;
        const DocumentModel* document = workbench_.current_document();
        if (document == nullptr || document->dragging()) return false;
        const DocumentView& view = DocumentView::of(workbench_, *document);
        emit view.image_pane().tool_dismissed();
        emit view.spectrum_pane().tool_dismissed();
        return true;
    }

private:
    Workbench& workbench_;
};

void install_escape_key(Workbench& workbench) {
    auto* filter = new EscapeFilter(workbench);
    workbench.window()->installEventFilter(filter);
    // A floating panel passes no keys on to the window.
    for (QDockWidget* panel : workbench.window()->findChildren<QDockWidget*>()) panel->installEventFilter(filter);
}

/// After all panels have been added.
const Registered<Extension> kEscapeKey([] { return Extension{.order = 1000, .install = install_escape_key}; });

}  // namespace
}  // namespace wavelens
