#include "gui/canvas/pane.hpp"

#include <QMouseEvent>
#include <QNativeGestureEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

namespace wavelens {
namespace {

constexpr double kMostZoom = 64;
constexpr double kZoomPerNotch = 1.25;
constexpr int kFitMargin = 6;
constexpr int kArrowKeyPixels = 60;
constexpr int kPatienceMs = 300;

/// Centred if it is smaller than the widget; otherwise either end may come as far as the middle.
double kept_in_sight(double origin, double start, double length, double room) {
    if (length <= room) return (room - length) / 2 - start;
    return std::clamp(origin, room / 2 - length - start, room / 2 - start);
}

}  // namespace

Pane::Pane(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setAccessibleDescription(
        tr("Arrows pan, plus and minus zoom. Shift and arrows move a pointer, Enter clicks with it, "
           "and Space starts and ends a drag."));
    setMinimumSize(120, 120);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    patience_timer_.setSingleShot(true);
    patience_timer_.setInterval(kPatienceMs);
    connect(&patience_timer_, &QTimer::timeout, this, qOverload<>(&QWidget::update));
}

Pane::~Pane() = default;

Point Pane::to_content(QPointF position) const {
    const QPointF point = (position - origin_) / scale_;
    return {point.x(), point.y()};
}

Viewport Pane::viewport() const {
    const double ratio = devicePixelRatioF();
    const QRectF visible = covered();
    if (visible.isEmpty()) return {};
    const QPoint first = (visible.topLeft() * ratio).toPoint();
    const QPoint last = (visible.bottomRight() * ratio).toPoint();
    const double step = 1 / (scale_ * ratio);
    return {{std::max(last.x() - first.x(), 1), std::max(last.y() - first.y(), 1)},
            to_content(QPointF(first) / ratio),
            {step, step}};
}

double Pane::zoom() const { return scale_ * devicePixelRatioF() / cells_per_unit_; }

double Pane::fitting_scale() const {
    const QSizeF inner = room().size() - QSizeF(2 * kFitMargin, 2 * kFitMargin);
    return std::min(inner.width() / content_.width(), inner.height() / content_.height());
}

void Pane::place(double scale, QPointF origin) {
    const double ratio = devicePixelRatioF();
    const QRectF scaled(content_.topLeft() * scale, content_.size() * scale);
    const QPointF corner = room().topLeft();
    origin = corner + QPointF(kept_in_sight(origin.x() - corner.x(), scaled.x(), scaled.width(), room().width()),
                              kept_in_sight(origin.y() - corner.y(), scaled.y(), scaled.height(), room().height()));
    scale_ = scale;
    placed_ratio_ = ratio;
    placed_size_ = size();
    origin_ = QPointF((origin * ratio).toPoint()) / ratio;
    if (mouse_) mouse_->at = to_content(mouse_->position);
    request_render();
    update();
    emit view_changed();
}

void Pane::set_zoom(double zoom, std::optional<QPointF> anchor) {
    if (content_.isEmpty() || !std::isfinite(zoom)) return;
    const double actual = cells_per_unit_ / devicePixelRatioF();
    const double scale =
        std::clamp(zoom * actual, std::min(fitting_scale(), actual), std::max(fitting_scale(), kMostZoom * actual));
    if (scale == fitting_scale()) return fit();
    const QPointF fixed = anchor.value_or(room().center());
    fitted_ = false;
    place(scale, fixed - (fixed - origin_) * (scale / scale_));
}

void Pane::fit() {
    fitted_ = true;
    if (!content_.isEmpty()) place(fitting_scale(), {});
}

Point Pane::centre() const { return to_content(room().center()); }

void Pane::centre_on(Point point, double least_zoom) {
    if (content_.isEmpty() || !std::isfinite(point.x + point.y)) return;
    if (zoom() < least_zoom) set_zoom(least_zoom);
    place(scale_, room().center() - QPointF(point.x, point.y) * scale_);
}

void Pane::set_content(const QRectF& content, double cells_per_unit) {
    const bool same_cells = std::exchange(cells_per_unit_, cells_per_unit) == cells_per_unit;
    if (std::exchange(content_, content) != content) return fit();
    if (!same_cells) emit view_changed();
}

void Pane::set_gutters(QMargins gutters) {
    if (std::exchange(gutters_, gutters) == gutters) return;
    fitted_ ? fit() : place(scale_, origin_);
}

void Pane::add_overlay(std::shared_ptr<PaneOverlay> overlay) {
    overlays_.push_back(std::move(overlay));
    update();
}

void Pane::add_underlay(std::shared_ptr<PaneOverlay> overlay) {
    overlays_.insert(overlays_.begin(), std::move(overlay));
    update();
}

void Pane::remove_overlay(const PaneOverlay* overlay) {
    if (grabber_.get() == overlay) end_grab();
    std::erase_if(overlays_, [&](const auto& held) { return held.get() == overlay; });
    update();
}

void Pane::set_tool(std::shared_ptr<PaneTool> tool) {
    if (tool == tool_) return;
    if (grabber_ == tool_) end_grab();
    tool_ = std::move(tool);
    choose_cursor();
    update();
    emit tool_changed();
}

QString Pane::readout() const {
    return mouse_ && content_.contains(mouse_->at.x, mouse_->at.y) ? describe(mouse_->at) : QString();
}

void Pane::set_captions(std::vector<Caption> captions) {
    captions_ = std::move(captions);
    update();
}

void Pane::set_notice(const QString& notice) {
    notice_ = notice;
    update();
}

void Pane::request_render() {
    ++changes_;
    render_due_ = true;
    post_render();
}

void Pane::post_render() {
    if (std::exchange(render_posted_, true)) return;
    // Unlike a timer's, this event comes before the window is painted, so the engine is at work meanwhile.
    const auto render_now = [this] {
        render_posted_ = false;
        if (!isVisible()) return;
        render_due_ = false;
        if (const Viewport visible = viewport(); visible.size.area() > 0) render(visible);
    };
    QMetaObject::invokeMethod(this, render_now, Qt::QueuedConnection);
}

int Pane::begin_render() {
    if (renders_awaited_++ == 0) patience_timer_.start();
    return newest_render_ = changes_;
}

bool Pane::end_render(int ticket, bool answered) {
    if (--renders_awaited_ > 0 && answered) patience_timer_.start();
    if (answered) changes_shown_ = ticket;
    update();
    return ticket == newest_render_;
}

std::vector<std::shared_ptr<PaneOverlay>> Pane::listeners() const {
    std::vector<std::shared_ptr<PaneOverlay>> all(overlays_.rbegin(), overlays_.rend());
    if (tool_) all.insert(tool_->precedes_overlays() ? all.begin() : all.end(), tool_);
    return all;
}

void Pane::track(QPointF position, Qt::KeyboardModifiers modifiers) {
    mouse_ = PaneMouse{to_content(position), position, modifiers};
    emit readout_changed();
}

void Pane::choose_cursor() {
    if (pan_grip_) return setCursor(Qt::ClosedHandCursor);
    if (grabber_ || !mouse_) return;
    for (const auto& listener : listeners()) {
        if (const std::optional<QCursor> cursor = listener->hover(*this, *mouse_)) return setCursor(*cursor);
    }
    setCursor(fitted_ ? Qt::ArrowCursor : Qt::OpenHandCursor);
}

bool Pane::begin_grab() {
    const PaneMouse mouse = *mouse_;
    for (const auto& listener : listeners()) {
        if (!listener->press(*this, mouse)) continue;
        grabber_ = listener;
        return true;
    }
    return false;
}

void Pane::end_grab() {
    if (const std::shared_ptr<PaneOverlay> grabber = std::exchange(grabber_, nullptr)) {
        grabber->release(*this, mouse_.value_or(PaneMouse()));
    }
}

bool Pane::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride && tool_ && tool_->takes_delete() &&
        static_cast<QKeyEvent*>(event)->key() == Qt::Key_Delete) {
        event->accept();
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture)
            set_zoom(zoom() * (1 + gesture->value()), gesture->position());
        return true;
    }
    return QWidget::event(event);
}

void Pane::paintEvent(QPaintEvent* /*event*/) {
    // The window has moved to a screen of another scale.
    if (placed_ratio_ != devicePixelRatioF() && !content_.isEmpty()) place(scale_, origin_);
    QPainter painter(this);
    painter.fillRect(rect(), kSurround);
    paint_content(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    const auto paint_with = [&](PaneOverlay& overlay, void (PaneOverlay::*paint)(QPainter&, const Pane&)) {
        painter.save();
        (overlay.*paint)(painter, *this);
        painter.restore();
    };
    for (const auto& overlay : overlays_) paint_with(*overlay, &PaneOverlay::paint);
    if (tool_) paint_with(*tool_, &PaneOverlay::paint);
    for (const QRect& gutter : QRegion(rect()) - (rect() - gutters_)) painter.fillRect(gutter, kSurround);
    for (const auto& overlay : overlays_) paint_with(*overlay, &PaneOverlay::paint_gutters);
    paint_pointer(painter);
}

std::vector<Caption> Pane::labels() const {
    std::vector<Caption> labels;
    if (!notice_.isEmpty()) labels.push_back({.text = notice_, .tone = Caption::Tone::Notice});
    const auto add = [&](const std::vector<Caption>& more) { labels.insert(labels.end(), more.begin(), more.end()); };
    add(captions_);
    if (tool_) add(tool_->captions(*this));
    for (const auto& overlay : overlays_) add(overlay->captions(*this));
    if (renders_awaited_ > 0 && !patience_timer_.isActive()) labels.push_back({tr("Updating…"), {}, true});
    if (const QString text = hint(); notice_.isEmpty() && !text.isEmpty())
        labels.push_back({.text = text, .tone = Caption::Tone::Hint});
    return labels;
}

void Pane::resizeEvent(QResizeEvent* /*event*/) {
    if (fitted_) return fit();
    const QSize growth = size() - placed_size_;
    place(scale_, origin_ + QPointF(growth.width(), growth.height()) / 2);
}

void Pane::showEvent(QShowEvent* /*event*/) {
    if (render_due_) post_render();
}

void Pane::hideEvent(QHideEvent* /*event*/) {
    end_grab();
    pan_grip_.reset();
}

void Pane::wheelEvent(QWheelEvent* event) {
    const double notches = event->angleDelta().y() / double(QWheelEvent::DefaultDeltasPerStep);
    if (notches != 0) set_zoom(zoom() * std::pow(kZoomPerNotch, notches), event->position());
}

void Pane::mousePressEvent(QMouseEvent* event) {
    if (grabber_ || pan_grip_) return;
    track(event->position(), event->modifiers());
    keys_point_ = focus_shown_ = false;
    update();
    const bool in_gutter = !gutters_.isNull() && !room().contains(event->position());
    if (event->button() == Qt::LeftButton && !in_gutter && begin_grab()) return;
    pan_grip_ = event->position() - origin_;
    choose_cursor();
}

void Pane::mouseMoveEvent(QMouseEvent* event) {
    if (pan_grip_ && !fitted_) place(scale_, event->position() - *pan_grip_);
    // A nudge to the desk must not throw what the keyboard holds across the pane.
    if (keys_point_ && grabber_) return;
    if (std::exchange(keys_point_, false)) update();
    move_pointer(event->position(), event->modifiers());
}

void Pane::move_pointer(QPointF position, Qt::KeyboardModifiers modifiers) {
    track(position, modifiers);
    if (const std::shared_ptr<PaneOverlay> grabber = grabber_) {
        grabber->drag(*this, PaneMouse(*mouse_));
        update();
    }
    choose_cursor();
}

void Pane::mouseReleaseEvent(QMouseEvent* event) {
    track(event->position(), event->modifiers());
    if (event->button() == Qt::LeftButton) end_grab();
    pan_grip_.reset();
    choose_cursor();
    update();
}

void Pane::leaveEvent(QEvent* /*event*/) {
    if (!grabber_ && !keys_point_) mouse_.reset();
    update();
    emit readout_changed();
}

void Pane::keyPressEvent(QKeyEvent* event) {
    if (steer_pointer(*event) || grabber_) return;
    for (const auto& listener : listeners()) {
        if (listener->key(*this, event->key())) return update();
    }
    const auto pan = [this](int right, int down) { place(scale_, origin_ - QPointF(right, down) * kArrowKeyPixels); };
    switch (event->key()) {
        case Qt::Key_Escape:
            emit tool_dismissed();
            // The window then puts away the other pane's tool.
            return event->ignore();
        case Qt::Key_Plus:
        case Qt::Key_Equal: return set_zoom(zoom() * kZoomPerNotch);
        case Qt::Key_Minus: return set_zoom(zoom() / kZoomPerNotch);
        case Qt::Key_0: return fit();
        case Qt::Key_1: return set_zoom(1);
        case Qt::Key_Left: return pan(-1, 0);
        case Qt::Key_Right: return pan(1, 0);
        case Qt::Key_Up: return pan(0, -1);
        case Qt::Key_Down: return pan(0, 1);
        default: QWidget::keyPressEvent(event);
    }
}

}  // namespace wavelens
