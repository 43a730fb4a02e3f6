#pragma once

#include <QColor>
#include <QString>

class QAction;
class QLabel;
class QToolButton;
class QWidget;

// The few looks that the window adds to the system's style. All derive from the palette, so dark themes work.
namespace wavelens {

/// `amount` 0 gives `from`, and 1 gives `to`.
QColor blend(const QColor& from, const QColor& to, double amount);

QColor accent_colour();
QColor problem_colour();
/// For text that matters less.
QColor quiet_colour();
QColor hairline_colour();

/// Never takes its text for HTML.
QLabel* plain_label(const QString& text = {});
/// The same, wrapped and in quiet_colour().
QLabel* quiet_label(const QString& text = {});

void scale_font(QWidget* widget, double factor, bool bold = false);

/// A flat button for `action`, with its icon alone.
QToolButton* flat_button(QAction* action);
/// Fills a button with the accent colour.
void make_prominent(QWidget* button);

}  // namespace wavelens
