#include "gui/features/figure/figure_preview.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "gui/canvas/pane_overlay.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {

FigurePreview::FigurePreview() {
    setObjectName("figure-preview");
    setAccessibleName(tr("Preview"));
    setAccessibleDescription(tr("Space chooses the next bar, label or inset, and the arrows move it."));
    setFixedSize(600, 480);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
}

void FigurePreview::show_figure(QSize size, FigureParts parts, FigureOptions options) {
    size_ = size;
    parts_ = std::move(parts);
    options_ = std::move(options);
    problem_.clear();
    update();
}

void FigurePreview::show_problem(const QString& problem) {
    problem_ = problem;
    items_.clear();
    update();
}

void FigurePreview::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), blend(palette().window().color(), palette().text().color(), 0.1));
    if (!problem_.isEmpty())
        return painter.drawText(rect().adjusted(20, 0, -20, 0), int(Qt::AlignCenter) | Qt::TextWordWrap, problem_);
    options_.places = places;
    painter.setTransform(to_widget());
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    items_ = draw_figure(painter, size_, parts_, options_);
    painter.resetTransform();
    painter.setPen(QPen(kChosenColour, 1, Qt::DashLine));
    painter.setBrush(Qt::NoBrush);
    if (const auto item = chosen_item(); item != items_.end() && hasFocus())
        painter.drawRect(to_widget().mapRect(item->box).adjusted(-2, -2, 2, 2));
}

void FigurePreview::mousePressEvent(QMouseEvent* event) {
    const FigureItem* item = item_at(event->position());
    chosen_ = item != nullptr ? item->name : QString();
    if (item != nullptr) grip_ = item->box.center() - to_widget().inverted().map(event->position());
    update();
}

void FigurePreview::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() != Qt::NoButton) return move_chosen(to_widget().inverted().map(event->position()) + grip_);
    setCursor(item_at(event->position()) != nullptr ? Qt::SizeAllCursor : Qt::ArrowCursor);
}

void FigurePreview::keyPressEvent(QKeyEvent* event) {
    constexpr double kStepsAcross = 100;
    const int key = event->key();
    const QPointF step = arrow_direction(key);
    const auto item = chosen_item();
    if (key == Qt::Key_Space && !items_.empty()) {
        chosen_ = (items_.end() - item > 1 ? item[1] : items_.front()).name;
        update();
    } else if (!step.isNull() && item != items_.end()) {
        move_chosen(item->box.center() + step * size_.width() / kStepsAcross);
    } else {
        QWidget::keyPressEvent(event);
    }
}

QTransform FigurePreview::to_widget() const {
    const double scale = std::min(double(width()) / size_.width(), double(height()) / size_.height());
    return {scale,
            0,
            0,
            scale,
            std::floor((width() - scale * size_.width()) / 2),
            std::floor((height() - scale * size_.height()) / 2)};
}

std::vector<FigureItem>::const_iterator FigurePreview::chosen_item() const {
    return std::ranges::find(items_, chosen_, &FigureItem::name);
}

const FigureItem* FigurePreview::item_at(QPointF position) const {
    const auto found = std::find_if(items_.rbegin(), items_.rend(), [&](const FigureItem& item) {
        return to_widget().mapRect(item.box).contains(position);
    });
    return found != items_.rend() ? &*found : nullptr;
}

void FigurePreview::move_chosen(QPointF centre) {
    const auto item = chosen_item();
    if (item == items_.end()) return;
    const QPointF shift = centre - item->box.center();
    const auto as_shares = [this](QPointF at) { return QPointF(at.x() / size_.width(), at.y() / size_.height()); };
    // What has been placed on the inset goes with it.
    for (auto& [name, place] : places) {
        if (chosen_ == "inset" && name != "scale bar" && name != "colour bar") place += as_shares(shift);
    }
    places[chosen_] = as_shares(centre);
    repaint();
}

}  // namespace wavelens
