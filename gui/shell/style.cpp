#include "gui/shell/style.hpp"

#include <QAction>
#include <QEvent>
#include <QGuiApplication>
#include <QHeaderView>
#include <QHelpEvent>
#include <QLabel>
#include <QPointer>
#include <QStylePainter>
#include <QTableView>
#include <QToolButton>
#include <QToolTip>

#include "gui/model/qt_text.hpp"
#include "gui/shell/icons.hpp"

namespace wavelens {
namespace {

QColor palette_colour(QPalette::ColorRole role) { return QGuiApplication::palette().color(QPalette::Active, role); }

/// Widgets hear of a new palette only where none was set on them or their parents, so this listens to the application.
class PaletteWatcher : public QObject {
public:
    static void add(QObject* owner, std::function<void()> restyle) {
        static QPointer<PaletteWatcher> watcher;
        if (!watcher) {
            watcher = new PaletteWatcher;
            watcher->setParent(qGuiApp);
            qGuiApp->installEventFilter(watcher);
        }
        std::erase_if(watcher->followers_, [](const Follower& follower) { return !follower.owner; });
        watcher->followers_.push_back({owner, std::move(restyle)});
    }

    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::ApplicationPaletteChange || watched != parent()) return false;
        for (const Follower& follower : std::vector(followers_)) {
            if (follower.owner) follower.restyle();
        }
        return false;
    }

private:
    struct Follower {
        QPointer<QObject> owner;
        std::function<void()> restyle;
    };

    std::vector<Follower> followers_;
};

QString prominent_style_sheet() {
    const QColor accent = accent_colour();
    return QString(
               "QAbstractButton { background: %1; color: %2; border: 2px solid transparent; border-radius: 5px;"
               "                  padding: 3px 7px; margin: 0 3px; font-weight: bold; }"
               "QAbstractButton:hover { background: %3; }"
               "QAbstractButton:focus { border-color: %7; }"
               "QAbstractButton:pressed { background: %4; }"
               "QAbstractButton:disabled { background: %5; color: %6; }")
        .arg(accent.name(), palette_colour(QPalette::HighlightedText).name(), accent.lighter(110).name(),
             accent.darker(115).name(), blend(hairline_colour(), palette_colour(QPalette::Window), 0.5).name(),
             blend(quiet_colour(), hairline_colour(), 0.5).name(),
             blend(accent, palette_colour(QPalette::WindowText), 0.55).name());
}

class ElidingLabel : public QLabel {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QStylePainter(this).drawItemText(contentsRect(), static_cast<int>(alignment()), palette(), isEnabled(),
                                         fitting_text(), foregroundRole());
    }

    bool event(QEvent* event) override {
        if (event->type() != QEvent::ToolTip || fitting_text() == text()) return QLabel::event(event);
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plain_tool_tip(text()), this);
        return true;
    }

private:
    QString fitting_text() const {
        QStringList lines = text().split('\n');
        for (QString& line : lines) line = fontMetrics().elidedText(line, Qt::ElideRight, contentsRect().width());
        return lines.join('\n');
    }
};

}  // namespace

QColor blend(const QColor& from, const QColor& to, double amount) {
    const auto mix = [&](float first, float second) { return first + (second - first) * static_cast<float>(amount); };
    return QColor::fromRgbF(mix(from.redF(), to.redF()), mix(from.greenF(), to.greenF()),
                            mix(from.blueF(), to.blueF()));
}

bool dark_palette() { return palette_colour(QPalette::Window).lightness() < 128; }
QColor accent_colour() { return palette_colour(QPalette::Highlight); }
QColor problem_colour() { return dark_palette() ? QColor(0xFF, 0x85, 0x78) : QColor(0xC6, 0x37, 0x2B); }
QColor flag_colour() { return dark_palette() ? QColor(0xFF, 0xBE, 0x55) : QColor(0xA0, 0x5A, 0x00); }

QColor quiet_colour() { return blend(palette_colour(QPalette::WindowText), palette_colour(QPalette::Window), 0.38); }
QColor hairline_colour() { return blend(palette_colour(QPalette::WindowText), palette_colour(QPalette::Window), 0.85); }

void follow_palette(QObject* owner, std::function<void()> restyle) {
    restyle();
    PaletteWatcher::add(owner, std::move(restyle));
}

QLabel* plain_label(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* eliding_label() {
    auto* label = new ElidingLabel;
    label->setTextFormat(Qt::PlainText);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return label;
}

QLabel* quiet_label(const QString& text) {
    QLabel* label = plain_label(text);
    label->setWordWrap(true);
    return quietened(label);
}

QLabel* quietened(QLabel* label) {
    follow_palette(label, [label] {
        QPalette palette;
        palette.setColor(QPalette::WindowText, quiet_colour());
        palette.setColor(QPalette::Text, quiet_colour());
        label->setPalette(palette);
    });
    return label;
}

void scale_font(QWidget* widget, double factor, bool bold) {
    QFont font = widget->font();
    font.setPointSizeF(font.pointSizeF() * factor);
    font.setBold(bold);
    widget->setFont(font);
}

QAction* make_action(QObject* parent, const char* icon_name, const QString& text, const QString& tip,
                     const std::function<void()>& run) {
    auto* action = new QAction(icon(icon_name), text, parent);
    action->setToolTip(tip);
    QObject::connect(action, &QAction::triggered, parent, run);
    return action;
}

QToolButton* flat_button(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    button->setIconSize({18, 18});
    return button;
}

QToolButton* text_button(QAction* action) {
    QToolButton* button = flat_button(action);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setIconSize({16, 16});
    button->setPopupMode(QToolButton::InstantPopup);
    return button;
}

void name_control(QWidget* control, const char* object_name, const QString& name, const QString& tip) {
    control->setObjectName(object_name);
    control->setAccessibleName(name);
    control->setToolTip(tip);
}

void make_prominent(QWidget* button) {
    follow_palette(button, [button] { button->setStyleSheet(prominent_style_sheet()); });
}

void set_up_table(QTableView& table) {
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setSelectionMode(QAbstractItemView::SingleSelection);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.setTabKeyNavigation(false);
    table.setAlternatingRowColors(true);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.verticalHeader()->hide();
    table.verticalHeader()->setMinimumSectionSize(1);
    table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 4);
    table.horizontalHeader()->setHighlightSections(false);
    table.horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    table.horizontalHeader()->setResizeContentsPrecision(0);
}

}  // namespace wavelens
