#include "gui/app/style.hpp"

#include <QGuiApplication>
#include <QLabel>
#include <QToolButton>

namespace wavelens {
namespace {

QColor palette_colour(QPalette::ColorRole role) { return QGuiApplication::palette().color(QPalette::Active, role); }

}  // namespace

QColor blend(const QColor& from, const QColor& to, double amount) {
    const auto mix = [&](float first, float second) { return first + (second - first) * static_cast<float>(amount); };
    return QColor::fromRgbF(mix(from.redF(), to.redF()), mix(from.greenF(), to.greenF()),
                            mix(from.blueF(), to.blueF()));
}

QColor accent_colour() { return palette_colour(QPalette::Highlight); }

QColor problem_colour() {
    return palette_colour(QPalette::Window).lightness() > 128 ? QColor(0xC6, 0x37, 0x2B) : QColor(0xFF, 0x85, 0x78);
}

QColor quiet_colour() { return blend(palette_colour(QPalette::WindowText), palette_colour(QPalette::Window), 0.42); }
QColor hairline_colour() { return blend(palette_colour(QPalette::WindowText), palette_colour(QPalette::Window), 0.85); }

QLabel* plain_label(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* quiet_label(const QString& text) {
    QLabel* label = plain_label(text);
    label->setWordWrap(true);
    QPalette palette = label->palette();
    palette.setColor(QPalette::WindowText, quiet_colour());
    palette.setColor(QPalette::Text, quiet_colour());
    label->setPalette(palette);
    return label;
}

void scale_font(QWidget* widget, double factor, bool bold) {
    QFont font = widget->font();
    font.setPointSizeF(font.pointSizeF() * factor);
    font.setBold(bold);
    widget->setFont(font);
}

QToolButton* flat_button(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    button->setIconSize({18, 18});
    return button;
}

void make_prominent(QWidget* button) {
    const QColor accent = accent_colour();
    button->setStyleSheet(
        QString("QAbstractButton { background: %1; color: %2; border: none; border-radius: 5px; padding: 5px 9px;"
                "                  margin: 0 3px; font-weight: bold; }"
                "QAbstractButton:hover, QAbstractButton:focus { background: %3; }"
                "QAbstractButton:pressed { background: %4; }"
                "QAbstractButton:disabled { background: %5; color: %6; }")
            .arg(accent.name(), palette_colour(QPalette::HighlightedText).name(), accent.lighter(110).name(),
                 accent.darker(115).name(), blend(hairline_colour(), palette_colour(QPalette::Window), 0.5).name(),
                 blend(quiet_colour(), hairline_colour(), 0.5).name()));
}

}  // namespace wavelens
