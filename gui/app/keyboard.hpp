#pragma once

#include <QMainWindow>

class QAbstractItemView;
class QHeaderView;

// Using the window without a mouse.
namespace wavelens {

/// Tab goes through its controls in reading order. Qt's own order is that of creation, which would put a step's form
/// or a new tab far from its neighbours.
class ReadingOrderWindow : public QMainWindow {
protected:
    bool focusNextPrevChild(bool next) override;
};

/// `text`, which is plain, and then the action's shortcut in brackets.
void set_tool_tip_with_keys(QAction* action, const QString& text);

/// While `widget` has the focus, the key for Copy triggers `copy`, and not the window's command.
void answer_copy_key(QWidget* widget, QAction* copy);

/// Gives the table a context menu that sorts it, since its headings take only clicks.
void offer_sorting_menu(QAbstractItemView* table, QHeaderView* headings);

}  // namespace wavelens
