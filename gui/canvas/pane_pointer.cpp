// The part of Pane that lets the keyboard do what the mouse does.

#include <QAccessible>
#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "gui/canvas/pane.hpp"
#include "gui/shell/keyboard.hpp"

namespace wavelens {
namespace {

// In widget pixels. A key that is held down goes faster and faster.
constexpr int kPointerStep = 4;
constexpr int kFastestPointerStep = 16;
constexpr double kPointerGap = 4;
constexpr double kPointerArm = 13;

}  // namespace

void Pane::point_at(Point point) {
    if (!QRectF(rect()).contains(to_widget(point))) centre_on(point);
    keys_point_ = true;
    move_pointer(to_widget(point), {});
    update();
    QAccessibleValueChangeEvent announcement(this, readout());
    QAccessible::updateAccessibility(&announcement);
}

bool Pane::steer_pointer(const QKeyEvent& event) {
    const bool holds = keys_point_ && grabber_;
    if (content_.isEmpty() || pan_grip_ || (grabber_ && !holds)) return false;
    const int key = event.key();
    const QPointF way = arrow_direction(key);
    const bool fine = event.modifiers().testFlag(Qt::AltModifier);
    const bool moves = !way.isNull() && (holds || fine || event.modifiers().testFlag(Qt::ShiftModifier));
    const bool clicks = (key == Qt::Key_Return || key == Qt::Key_Enter) && (holds || !tool_ || !tool_->takes_enter());
    const Point at = mouse_ ? mouse_->at : centre();

    if (moves) {
        key_repeats_ = event.isAutoRepeat() ? key_repeats_ + 1 : 0;
        const QPointF move = way * (fine ? 1 : std::min(kPointerStep + key_repeats_, kFastestPointerStep)) / scale_;
        point_at({std::clamp(at.x + move.x(), content_.left(), content_.right()),
                  std::clamp(at.y + move.y(), content_.top(), content_.bottom())});
        return true;
    }
    const bool cancels = holds && key == Qt::Key_Escape;
    if (!clicks && !cancels && key != Qt::Key_Space) return false;
    if (event.isAutoRepeat()) return true;
    if (!holds) {
        point_at(at);
        mouse_->modifiers = event.modifiers();
        begin_grab();
    }
    if (holds || clicks) end_grab();
    update();
    return true;
}

void Pane::paint_pointer(QPainter& painter) const {
    if (!hasFocus()) return;
    if (focus_shown_ || keys_point_) {
        QPainterPath frame;
        frame.addRect(QRectF(rect()).adjusted(1, 1, -1, -1));
        painter.strokePath(frame, QPen(palette().highlight(), 2));
    }
    if (!keys_point_ || !mouse_) return;
    QPainterPath cross;
    for (const QPointF way : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)}) {
        cross.moveTo(mouse_->position + way * kPointerGap);
        cross.lineTo(mouse_->position + way * kPointerArm);
    }
    draw_outline(painter, cross, grabber_ ? kChosenColour : QColor(Qt::white), 1.6);
}

QString Pane::hint() const {
    if (!hasFocus() || !keys_point_ || !mouse_) return tool_ ? tool_->hint() : QString();
    if (grabber_) return tr("Arrows drag. Space lets go.");
    return tool_ && tool_->takes_enter() ? tr("Space takes hold.") : tr("Enter clicks. Space takes hold.");
}

void Pane::focusInEvent(QFocusEvent* event) {
    focus_shown_ = event->reason() == Qt::TabFocusReason || event->reason() == Qt::BacktabFocusReason;
    update();
}

void Pane::focusOutEvent(QFocusEvent* /*event*/) {
    if (keys_point_) end_grab();
    update();
}

}  // namespace wavelens
