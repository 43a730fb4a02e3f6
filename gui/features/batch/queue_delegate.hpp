#pragma once

#include <QStyledItemDelegate>

namespace wavelens {

/// Draws a row of a QueueModel: the thumbnail, the name over the status, and a sign for the mark.
class QueueDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

}  // namespace wavelens
