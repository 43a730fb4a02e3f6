#include "gui/shell/keyboard.hpp"

#include <QDockWidget>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <algorithm>

#include "gui/model/qt_text.hpp"

namespace wavelens {
namespace {

/// By rows, and each from the left.
QWidgetList children_in_reading_order(const QWidget& parent) {
    QWidgetList children = parent.findChildren<QWidget*>(QString(), Qt::FindDirectChildrenOnly);
    children.removeIf([](const QWidget* child) { return child->isWindow() || !within_reach(child); });
    std::ranges::stable_sort(children, {}, &QWidget::y);
    for (auto row = children.begin(); row != children.end();) {
        const int middle = (*row)->geometry().center().y();
        const auto end = std::find_if(row + 1, children.end(), [&](const QWidget* it) { return it->y() > middle; });
        std::stable_sort(row, end, [](const QWidget* left, const QWidget* right) { return left->x() < right->x(); });
        row = end;
    }
    return children;
}

class OwnKeyFilter : public QObject {
public:
    OwnKeyFilter(QWidget* widget, QKeySequence::StandardKey key, QAction* action)
        : QObject(widget), key_(key), action_(action) {
        widget->installEventFilter(this);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress) return false;
        if (!static_cast<QKeyEvent*>(event)->matches(key_)) return false;
        event->accept();
        if (event->type() == QEvent::KeyPress && action_->isEnabled()) action_->trigger();
        return true;
    }

private:
    QKeySequence::StandardKey key_;
    QAction* action_;
};

}  // namespace

/// A panel behind another's tab counts as visible for Qt, which only moves it out of the window.
bool within_reach(const QWidget* widget) {
    if (!widget->isVisible() || !widget->isEnabled()) return false;
    return qobject_cast<const QDockWidget*>(widget) == nullptr || !widget->visibleRegion().isEmpty();
}

QPoint arrow_direction(int key) {
    return {int{key == Qt::Key_Right} - int{key == Qt::Key_Left}, int{key == Qt::Key_Down} - int{key == Qt::Key_Up}};
}

QWidgetList tab_stops(const QWidget& parent) {
    QWidgetList stops;
    for (QWidget* child : children_in_reading_order(parent)) {
        if ((child->focusPolicy() & Qt::TabFocus) != 0 && child->focusProxy() == nullptr) stops << child;
        stops << tab_stops(*child);
    }
    return stops;
}

bool focus_next_in_reading_order(QWidget& root, bool forwards) {
    const QWidgetList stops = tab_stops(root);
    const qsizetype current = stops.indexOf(root.focusWidget());
    if (current < 0) return false;
    root.window()->setAttribute(Qt::WA_KeyboardFocusChange);
    QWidget* next = stops[(current + (forwards ? 1 : stops.size() - 1)) % stops.size()];
    next->setFocus(forwards ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    return true;
}

void set_tool_tip_with_keys(QAction* action, const QString& text) {
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    action->setToolTip(plain_tool_tip(keys.isEmpty() ? text : QString("%1 (%2)").arg(text, keys)));
}

void answer_key(QWidget* widget, QKeySequence::StandardKey key, QAction* action) {
    new OwnKeyFilter(widget, key, action);
}

void offer_sorting_menu(QAbstractItemView* table, QHeaderView* headings) {
    auto* menu = new QMenu(table);
    QObject::connect(menu, &QMenu::aboutToShow, headings, [menu, headings] {
        menu->clear();
        for (int column = 0; column < headings->count(); ++column) {
            if (headings->isSectionHidden(column)) continue;
            const QString title = headings->model()->headerData(column, Qt::Horizontal).toString().simplified();
            const bool reverses =
                headings->sortIndicatorSection() == column && headings->sortIndicatorOrder() == Qt::AscendingOrder;
            const QString text = reverses ? QObject::tr("Sort by %1, largest first") : QObject::tr("Sort by %1");
            menu->addAction(text.arg(without_mnemonics(title)), headings, [=] {
                headings->setSortIndicator(column, reverses ? Qt::DescendingOrder : Qt::AscendingOrder);
            });
        }
    });
    table->setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(table, &QWidget::customContextMenuRequested, menu,
                     [menu, table](const QPoint& at) { menu->popup(table->viewport()->mapToGlobal(at)); });
}

}  // namespace wavelens
