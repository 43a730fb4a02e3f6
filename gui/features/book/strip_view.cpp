#include "gui/features/book/strip_view.hpp"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "gui/features/book/strip_model.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

constexpr int kLeastCellWidth = 132;
constexpr int kCellMargin = 7;
constexpr int kMarkSide = 15;
/// A page's height over its width, for which a cell has room.
constexpr double kPageShape = 1.42;
/// So near the top or the bottom, a drag scrolls.
constexpr int kScrollMargin = 40;

bool erases(const QKeyEvent& event) { return event.key() == Qt::Key_Delete || event.key() == Qt::Key_Backspace; }

class StripDelegate : public QStyledItemDelegate {
public:
    explicit StripDelegate(QListView* view) : QStyledItemDelegate(view), view_(view) {}

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return view_->gridSize();
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const int marks = index.data(StripModel::kMarksRole).toInt();
        const QRect inside = option.rect.adjusted(kCellMargin, kCellMargin, -kCellMargin, -kCellMargin / 2);
        const int line = option.fontMetrics.height();
        painter->save();
        painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->setPen(QPen(accent_colour(), option.state.testFlag(QStyle::State_HasFocus) ? 2 : 1));
            painter->setBrush(blend(option.palette.color(QPalette::Base), accent_colour(), 0.22));
            painter->drawRoundedRect(QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5), 5, 5);
        }
        paint_page(*painter, inside.adjusted(0, 0, 0, -line - 4), index.data(Qt::DecorationRole).value<QImage>(),
                   marks);
        paint_caption(*painter, option, {inside.left(), inside.bottom() - line + 1, inside.width(), line}, index,
                      marks);
        painter->restore();
    }

private:
    static void paint_page(QPainter& painter, const QRect& place, const QImage& thumbnail, int marks) {
        QRect frame = place;
        if (!thumbnail.isNull()) {
            frame.setSize(thumbnail.size().scaled(place.size(), Qt::KeepAspectRatio).expandedTo({2, 2}));
            frame.moveCenter(place.center());
            painter.setOpacity((marks & StripModel::Dropped) != 0   ? 0.25
                               : (marks & StripModel::Waiting) != 0 ? 0.55
                                                                    : 1);
            painter.drawImage(frame, thumbnail.scaled(frame.size() * painter.device()->devicePixelRatio(),
                                                      Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
            painter.setOpacity(1);
        }
        const QColor rim = (marks & StripModel::Failed) != 0 ? problem_colour() : flag_colour();
        painter.setBrush(Qt::NoBrush);
        painter.setPen((marks & StripModel::Flagged) != 0 ? QPen(rim, 2)
                                                          : QPen(blend(hairline_colour(), quiet_colour(), 0.4)));
        painter.drawRect(QRectF(frame).adjusted(0.5, 0.5, -0.5, -0.5));
        if ((marks & StripModel::Dropped) == 0) return;
        painter.setPen(QPen(quiet_colour(), 1.5));
        painter.drawLine(frame.topRight(), frame.bottomLeft());
    }

    static void paint_caption(QPainter& painter, const QStyleOptionViewItem& option, QRect room,
                              const QModelIndex& index, int marks) {
        const auto add_mark = [&](const char* name, const QColor& colour) {
            icon(name, colour)
                .paint(&painter,
                       {room.right() - kMarkSide + 1, room.center().y() - kMarkSide / 2, kMarkSide, kMarkSide});
            room.setRight(room.right() - kMarkSide - 2);
        };
        if ((marks & StripModel::Failed) != 0) {
            add_mark("problem", problem_colour());
        } else if ((marks & StripModel::Flagged) != 0) {
            add_mark("flag", flag_colour());
        }
        if ((marks & StripModel::Corrected) != 0) add_mark("sliders", accent_colour());
        QFont bold = option.font;
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(option.palette.color(QPalette::Text));
        const QString number = index.data().toString();
        painter.drawText(room, Qt::TextSingleLine, number);
        room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(number) + kCellMargin);
        const QString words = (marks & StripModel::Dropped) != 0 ? StripModel::tr("Dropped")
                                                                 : index.data(StripModel::kFileRole).toString();
        painter.setFont(option.font);
        painter.setPen(quiet_colour());
        painter.drawText(room, Qt::TextSingleLine, option.fontMetrics.elidedText(words, Qt::ElideMiddle, room.width()));
    }

    const QListView* view_;
};

}  // namespace

StripView::StripView() {
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setSelectionMode(ExtendedSelection);
    setSelectionRectVisible(false);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // Or the cells would change their size as it comes and goes, and bring it back.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    setItemDelegate(new StripDelegate(this));
}

QSize StripView::minimumSizeHint() const {
    return {kLeastCellWidth + 2 * verticalScrollBar()->sizeHint().width(), 100};
}
QSize StripView::sizeHint() const { return minimumSizeHint() + QSize(kLeastCellWidth, 0); }

int StripView::columns() const { return std::max(1, (viewport()->width() - 2) / kLeastCellWidth); }

void StripView::resizeEvent(QResizeEvent* event) {
    const int width = std::max((viewport()->width() - 2) / columns(), 4 * kCellMargin);
    setGridSize({width, qRound((width - 2 * kCellMargin) * kPageShape) + 2 * kCellMargin + fontMetrics().height()});
    QListView::resizeEvent(event);
    verticalScrollBar()->setSingleStep(gridSize().height() / 6);
}

std::vector<int> StripView::rows_in_sight() const {
    std::vector<int> rows;
    if (model() == nullptr || !isVisible() || gridSize().isEmpty()) return rows;
    const int first = verticalOffset() / gridSize().height() * columns();
    const int end = ((verticalOffset() + viewport()->height()) / gridSize().height() + 1) * columns();
    for (int row = first; row < std::min(end, model()->rowCount()); ++row) rows.push_back(row);
    return rows;
}

bool StripView::event(QEvent* event) {
    // Elsewhere in the window, Delete removes a step.
    if (event->type() != QEvent::ShortcutOverride || !erases(*static_cast<QKeyEvent*>(event)))
        return QListView::event(event);
    event->accept();
    return true;
}

void StripView::keyPressEvent(QKeyEvent* event) {
    if (erases(*event)) return erase_pressed();
    if (event->key() != Qt::Key_Escape || !gap_) return QListView::keyPressEvent(event);
    gap_.reset();
    pressed_at_.reset();
    viewport()->update();
}

StripView::Gap StripView::gap_at(QPoint position) const {
    const QSize cell = gridSize();
    const int line = std::max(position.y() + verticalOffset(), 0) / cell.height();
    const int column = std::clamp(position.x() / cell.width(), 0, columns() - 1);
    const int row = std::min(line * columns() + column, model()->rowCount() - 1);
    const QRect rect = visualRect(model()->index(row, 0));
    if (columns() == 1) {
        const bool after = position.y() > rect.center().y();
        return {row + int{after},
                after ? QLine(rect.bottomLeft(), rect.bottomRight()) : QLine(rect.topLeft(), rect.topRight())};
    }
    const bool after = position.x() > rect.center().x() || position.y() > rect.bottom();
    return {row + int{after},
            after ? QLine(rect.topRight(), rect.bottomRight()) : QLine(rect.topLeft(), rect.bottomLeft())};
}

void StripView::mousePressEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    const bool plain = event->button() == Qt::LeftButton && event->modifiers() == Qt::NoModifier;
    const bool grabs = plain && index.flags().testFlag(Qt::ItemIsDragEnabled);
    pressed_at_ = grabs ? std::optional(event->pos()) : std::nullopt;
    // A range stays selected, to be dragged as one.
    if (!index.isValid() || (grabs && selectionModel()->isSelected(index))) return setFocus();
    QListView::mousePressEvent(event);
}

void StripView::mouseMoveEvent(QMouseEvent* event) {
    if (!pressed_at_ || !event->buttons().testFlag(Qt::LeftButton)) return;
    if (!gap_ && (event->pos() - *pressed_at_).manhattanLength() < QApplication::startDragDistance()) return;
    const int y = event->pos().y();
    const int beyond = std::min(y - kScrollMargin, 0) + std::max(y + kScrollMargin - viewport()->height(), 0);
    verticalScrollBar()->setValue(verticalScrollBar()->value() + beyond);
    gap_ = gap_at(event->pos());
    viewport()->update();
}

void StripView::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<QPoint> pressed_at = std::exchange(pressed_at_, std::nullopt);
    if (const std::optional<Gap> gap = std::exchange(gap_, std::nullopt)) {
        viewport()->update();
        dragged(gap->before_row);
    } else if (pressed_at) {
        selectionModel()->setCurrentIndex(indexAt(*pressed_at), QItemSelectionModel::ClearAndSelect);
    }
    if (!pressed_at) QListView::mouseReleaseEvent(event);
}

void StripView::paintEvent(QPaintEvent* event) {
    QListView::paintEvent(event);
    if (!gap_) return;
    QPainter painter(viewport());
    painter.setPen(QPen(accent_colour(), 5, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(gap_->line);
}

}  // namespace wavelens
