#include "gui/features/batch/queue_delegate.hpp"

#include <QPainter>

#include "gui/features/batch/queue_model.hpp"
#include "gui/features/batch/thumbnail.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

constexpr int kRowMargin = 4;
constexpr int kSignSide = 16;

/// The icon's name, and the colour of the icon and the status.
std::pair<const char*, QColor> look_of(int mark) {
    switch (mark) {
        case QueueModel::Working: return {"play", quiet_colour()};
        case QueueModel::Done: return {"done", quiet_colour()};
        case QueueModel::Flagged: return {"flag", flag_colour()};
        case QueueModel::Failed: return {"problem", problem_colour()};
        default: return {"", quiet_colour()};
    }
}

void draw_thumbnail(QPainter& painter, const QRect& place, const QImage& thumbnail) {
    QRect frame = place.adjusted(7, 0, -7, 0);
    if (!thumbnail.isNull()) {
        frame.setSize(thumbnail.size().scaled(place.size(), Qt::KeepAspectRatio).expandedTo({2, 2}));
        frame.moveCenter(place.center());
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.drawImage(frame, thumbnail);
    }
    painter.setPen(blend(hairline_colour(), quiet_colour(), 0.3));
    painter.drawRect(frame.adjusted(0, 0, -1, -1));
}

}  // namespace

QSize QueueDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const {
    return {1, std::max(kThumbnailSide, 3 * option.fontMetrics.height()) + 2 * kRowMargin};
}

void QueueDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    // The style draws the background, the selection and the focus.
    option.widget->style()->drawControl(QStyle::CE_ItemViewItem, &option, painter, option.widget);
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    const QColor text = option.palette.color(selected ? QPalette::HighlightedText : QPalette::Text);
    const auto [sign, colour] = look_of(index.data(QueueModel::kMarkRole).toInt());
    const QRect inside = option.rect.adjusted(kRowMargin, kRowMargin, -kRowMargin, -kRowMargin);
    const QFontMetrics& metrics = option.fontMetrics;

    painter->save();
    painter->setClipRect(inside, Qt::IntersectClip);
    draw_thumbnail(*painter,
                   {inside.left(), inside.center().y() + 1 - kThumbnailSide / 2, kThumbnailSide, kThumbnailSide},
                   index.data(Qt::DecorationRole).value<QImage>());

    // The status has two lines, and the tool tip has the whole of it.
    const QRect words = inside.adjusted(kThumbnailSide + 2 * kRowMargin, 0, 0, 0);
    const QString status =
        metrics.elidedText(index.data(QueueModel::kStatusRole).toString(), Qt::ElideRight, words.width() * 7 / 4);
    const int lines = metrics.horizontalAdvance(status) > words.width() ? 3 : 2;
    const QRect name(words.left(), words.top() + (words.height() - lines * metrics.height()) / 2,
                     words.width() - kSignSide - kRowMargin, metrics.height());
    painter->setPen(text);
    painter->drawText(name, Qt::TextSingleLine,
                      metrics.elidedText(index.data().toString(), Qt::ElideMiddle, name.width()));
    painter->setPen(selected ? text : colour);
    painter->drawText(QRect(name.bottomLeft() + QPoint(0, 1), words.bottomRight()), Qt::TextWordWrap, status);
    icon(sign, selected ? text : colour)
        .paint(painter, {words.right() - kSignSide, name.top() - 1, kSignSide, kSignSide});
    painter->restore();
}

}  // namespace wavelens
