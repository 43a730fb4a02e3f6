#include "gui/canvas/pane_overlay.hpp"

#include <QPainter>
#include <QPainterPath>

namespace wavelens {
namespace {

// In widget pixels.
constexpr double kLongLine = 100;
constexpr double kDragThreshold = 4;

}  // namespace

bool has_dragged(const PaneMouse& start, const PaneMouse& now) {
    return (now.position - start.position).manhattanLength() >= kDragThreshold;
}

void draw_outline(QPainter& painter, const QPainterPath& path, const QColor& colour, double width) {
    // Qt draws a long line eight times as fast on its own as within a path.
    QPainterPath rest;
    QList<QLineF> long_lines;
    for (int i = 0; i < path.elementCount(); ++i) {
        const QPainterPath::Element to = path.elementAt(i);
        if (to.isCurveTo()) {
            rest.cubicTo(to, path.elementAt(i + 1), path.elementAt(i + 2));
        } else if (to.isLineTo() && QLineF(path.elementAt(i - 1), to).length() < kLongLine) {
            rest.lineTo(to);
        } else if (to.type != QPainterPath::CurveToDataElement) {
            if (to.isLineTo()) long_lines << QLineF(path.elementAt(i - 1), to);
            rest.moveTo(to);
        }
    }
    painter.save();
    for (const QPen& pen : {QPen(QColor(0, 0, 0, colour.alpha() / 2), width + 1.6), QPen(colour, width)}) {
        painter.strokePath(rest, pen);
        painter.setPen(pen);
        painter.drawLines(long_lines);
    }
    painter.restore();
}

void draw_handle(QPainter& painter, QPointF position, const QColor& colour) {
    painter.setPen(QPen(QColor(0, 0, 0, 200), 1));
    painter.setBrush(colour);
    painter.drawRoundedRect(QRectF(position - QPointF(3.5, 3.5), QSizeF(7, 7)), 1.5, 1.5);
}

}  // namespace wavelens
