#pragma once

#include <QColor>
#include <QString>
#include <functional>

class QAction;
class QLabel;
class QObject;
class QTableView;
class QToolButton;
class QWidget;

// The few looks that the window adds to the system's style. All derive from the palette, so dark themes work.
namespace wavelens {

/// `amount` 0 gives `from`, and 1 gives `to`.
QColor blend(const QColor& from, const QColor& to, double amount);

bool dark_palette();
QColor accent_colour();
QColor problem_colour();
/// For a page that asks for a look.
QColor flag_colour();
/// For text that matters less.
QColor quiet_colour();
QColor hairline_colour();

/// For colours that are stored, not asked for at each painting. Calls `restyle` now, and whenever the application's
/// palette changes while `owner` lives.
void follow_palette(QObject* owner, std::function<void()> restyle);

/// Never takes its text for HTML.
QLabel* plain_label(const QString& text = {});
/// The same, wrapped and in quiet_colour().
QLabel* quiet_label(const QString& text = {});
/// A plain label in whatever width is left. A line that does not fit ends in "…", and the tool tip then has all of it.
QLabel* eliding_label();
/// Gives the label the colour of side remarks.
QLabel* quietened(QLabel* label);

void scale_font(QWidget* widget, double factor, bool bold = false);

/// One of a panel's own commands.
QAction* make_action(QObject* parent, const char* icon_name, const QString& text, const QString& tip,
                     const std::function<void()>& run);

/// A flat button for `action`, with its icon alone.
QToolButton* flat_button(QAction* action);
/// The same with its text, for a row of a panel's commands.
QToolButton* text_button(QAction* action);
/// `object_name` is for tests, and `name` for screen readers.
void name_control(QWidget* control, const char* object_name, const QString& name, const QString& tip);

/// Fills a button with the accent colour.
void make_prominent(QWidget* button);

/// For rows of numbers, of which there may be millions.
void set_up_table(QTableView& table);

}  // namespace wavelens
