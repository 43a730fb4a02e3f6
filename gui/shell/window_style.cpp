#include "gui/shell/window_style.hpp"

#include <QDockWidget>
#include <QMainWindow>
#include <QStyleOption>
#include <QToolBar>
#include <QToolButton>

#include "gui/shell/icons.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {

void WindowStyle::polish(QWidget* widget) {
    QProxyStyle::polish(widget);
    if (widget->inherits("QTabBar") && qobject_cast<QMainWindow*>(widget->parentWidget()) != nullptr)
        widget->setAccessibleName(QToolBar::tr("Panels"));
    auto* button = qobject_cast<QToolButton*>(widget);
    if (button == nullptr || qobject_cast<QToolBar*>(widget->parentWidget()) == nullptr) return;
    // A tool bar keeps the keyboard from its buttons, and gives no name to the one that unfolds it.
    button->setFocusPolicy(Qt::TabFocus);
    if (button->inherits("QToolBarExtension")) button->setAccessibleName(QToolBar::tr("More buttons"));
}

QIcon WindowStyle::standardIcon(StandardPixmap which, const QStyleOption* option, const QWidget* widget) const {
    switch (which) {
        case SP_MessageBoxInformation: return icon("note", accent_colour);
        case SP_MessageBoxQuestion: return icon("question", accent_colour);
        case SP_MessageBoxWarning:
        case SP_MessageBoxCritical: return icon("problem", problem_colour);
        case SP_LineEditClearButton: return icon("close");
        case SP_ArrowBack: return icon("previous");
        case SP_ArrowForward:
        case SP_ToolBarHorizontalExtensionButton: return icon("next");
        case SP_FileDialogToParent: return icon("up");
        case SP_FileDialogNewFolder: return icon("add");
        case SP_FileDialogListView: return icon("list");
        case SP_FileDialogDetailedView: return icon("table");
        case SP_DirIcon:
        case SP_DirHomeIcon: return icon("open");
        case SP_FileIcon: return icon("page");
        case SP_ComputerIcon:
        case SP_DriveHDIcon: return icon("device");
        default: return QProxyStyle::standardIcon(which, option, widget);
    }
}

int WindowStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                           QStyleHintReturn* result) const {
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
    if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
    // A dropped panel must land at once: the layout may be replaced at any moment, and Qt would still be gliding it in.
    if (hint == SH_Widget_Animation_Duration && qobject_cast<const QDockWidget*>(widget) != nullptr) return 0;
    return QProxyStyle::styleHint(hint, option, widget, result);
}

int WindowStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    constexpr int kRoomForAnIcon = 24;
    return metric == PM_ToolBarExtensionExtent ? kRoomForAnIcon : QProxyStyle::pixelMetric(metric, option, widget);
}

void WindowStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                                const QWidget* widget) const {
    const auto* box = qstyleoption_cast<const QStyleOptionButton*>(option);
    const bool tick = element == PE_IndicatorCheckBox || element == PE_IndicatorRadioButton;
    if (!tick || !dark_palette()) return QProxyStyle::drawPrimitive(element, option, painter, widget);
    // Fusion outlines a box in a darker shade of the window's colour, which is lost on a dark ground.
    QStyleOptionButton lighter = box != nullptr ? *box : QStyleOptionButton();
    lighter.QStyleOption::operator=(*option);
    lighter.palette.setColor(QPalette::Window, quiet_colour());
    QProxyStyle::drawPrimitive(element, &lighter, painter, widget);
}

void WindowStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                     const QWidget* widget) const {
    const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option);
    if (button == nullptr) return QProxyStyle::drawComplexControl(control, option, painter, widget);
    // The sign of a menu would be a speck in the button's corner.
    QStyleOptionToolButton plain = *button;
    plain.features &= ~QStyleOptionToolButton::HasMenu;
    // A button is not told when the mouse leaves it by way of its menu, and would stay lit.
    const bool has_menu = button->features.testFlag(QStyleOptionToolButton::HasMenu);
    if (has_menu && widget != nullptr && !widget->rect().contains(widget->mapFromGlobal(QCursor::pos())))
        plain.state &= ~State_MouseOver;
    QProxyStyle::drawComplexControl(control, &plain, painter, widget);
}

}  // namespace wavelens
