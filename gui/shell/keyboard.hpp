#pragma once

#include <QWidget>

class QAbstractItemView;
class QHeaderView;

// Using the window without a mouse.
namespace wavelens {

/// Whether it is enabled and in sight.
bool within_reach(const QWidget* widget);

/// One step right or down for an arrow, or left or up if negative. Null for any other key.
QPoint arrow_direction(int key);

/// The controls in `parent` that Tab visits, in reading order.
QWidgetList tab_stops(const QWidget& parent);

/// Moves the focus on among the controls of `root`, and round from its last to its first. False if none has the focus.
bool focus_next_in_reading_order(QWidget& root, bool forwards);

/// A widget in which Tab goes by reading order. Qt's own order is that of creation, which would put a step's form or a
/// new tab far from its neighbours; and a menu would keep Tab from the controls of a form in it.
template <typename Widget>
class InReadingOrder : public Widget {
protected:
    bool focusNextPrevChild(bool next) override {
        return focus_next_in_reading_order(*this, next) || Widget::focusNextPrevChild(next);
    }
};

/// `text`, which is plain, and then the action's shortcut in brackets.
void set_tool_tip_with_keys(QAction* action, const QString& text);

/// While `widget` has the focus, the key triggers `action`, and not the window's command.
void answer_key(QWidget* widget, QKeySequence::StandardKey key, QAction* action);
inline void answer_copy_key(QWidget* widget, QAction* copy) { answer_key(widget, QKeySequence::Copy, copy); }

/// Gives the table a context menu that sorts it, since its headings take only clicks.
void offer_sorting_menu(QAbstractItemView* table, QHeaderView* headings);

}  // namespace wavelens
