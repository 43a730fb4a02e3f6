#pragma once

#include <QColor>
#include <QTimer>
#include <QTransform>
#include <QWidget>
#include <memory>
#include <optional>
#include <vector>

#include "engine/algorithms/resampling/viewport.hpp"
#include "gui/canvas/pane_overlay.hpp"

namespace wavelens {

/// A view that zooms and pans over content in units of its own, under overlays and a tool. Subclasses render what is
/// visible. The wheel zooms at the cursor, and the middle or right button always pans. The keyboard has a pointer of
/// its own, which overlays and tools take for the mouse.
class Pane : public QWidget {
    Q_OBJECT

public:
    explicit Pane(QWidget* parent = nullptr);
    ~Pane() override;

    /// In the pane's units.
    QRectF content() const { return content_; }
    QPointF to_widget(Point point) const { return origin_ + QPointF(point.x, point.y) * scale_; }
    Point to_content(QPointF position) const;
    /// The part of the widget that the content covers.
    QRectF covered() const { return transform().mapRect(content_) & room(); }
    /// The part that it may cover.
    QRectF room() const { return rect() - gutters_; }
    /// Keeps strips along the widget's edges free, for axes.
    void set_gutters(QMargins gutters);
    /// to_widget() for paths and rectangles.
    QTransform transform() const { return {scale_, 0, 0, scale_, origin_.x(), origin_.y()}; }
    /// Widget pixels to one of the pane's units.
    double scale() const { return scale_; }
    /// The part of the content that is visible, with a cell for each pixel of the screen. It may be empty.
    Viewport viewport() const;

    /// 1 where a pixel or a bin takes one pixel of the screen.
    double zoom() const;
    void set_zoom(double zoom, std::optional<QPointF> anchor = {});
    /// Shows everything, and goes on doing so through resizes until the user zooms.
    void fit();
    bool fitted() const { return fitted_; }
    Point centre() const;
    /// Brings a point to the middle, first zooming in to `least_zoom` if need be.
    void centre_on(Point point, double least_zoom = 0);

    /// Later ones are drawn on top and asked first. The pane shares ownership.
    void add_overlay(std::shared_ptr<PaneOverlay> overlay);
    /// Beneath all the others.
    void add_underlay(std::shared_ptr<PaneOverlay> overlay);
    void remove_overlay(const PaneOverlay* overlay);
    /// Null leaves the left button to the overlays and to panning.
    void set_tool(std::shared_ptr<PaneTool> tool);
    PaneTool* tool() const { return tool_.get(); }
    /// Puts the keyboard's pointer on a point, and brings that into sight.
    void point_at(Point point);
    /// Where the mouse is, while it is over the pane; or else the keyboard's pointer, which stands in for it.
    const std::optional<PaneMouse>& mouse() const { return mouse_; }

    /// About the point under the mouse.
    QString readout() const;
    const std::vector<Caption>& captions() const { return captions_; }
    /// For the line above the pane, in the order in which they are given room: the notice, the captions, the tool's,
    /// the overlays' and what to do with the tool.
    std::vector<Caption> labels() const;
    const QString& notice() const { return notice_; }
    /// Whether what is painted is up to date.
    bool settled() const { return !render_posted_ && !(render_due_ && isVisible()) && renders_awaited_ == 0; }
    /// Counts the edits and moves that called for another picture. The one on show takes in the first changes_shown().
    int changes() const { return changes_; }
    int changes_shown() const { return changes_shown_; }

signals:
    void view_changed();
    void readout_changed();
    void tool_changed();
    /// Escape was pressed, and no overlay took it.
    void tool_dismissed();

protected:
    /// `cells_per_unit` pixels or bins make one unit. The view is fitted again unless this is the first content.
    void set_content(const QRectF& content, double cells_per_unit);
    void set_captions(std::vector<Caption> captions);
    /// A message in the line above the pane; empty for none.
    void set_notice(const QString& notice);

    /// Calls render() soon, once, and not before the pane is visible.
    void request_render();
    /// Held by a job for as long as its answer is awaited. A wait that can be felt is shown.
    [[nodiscard]] int begin_render();
    /// `answered` is false for a job that failed or was dropped. Returns whether that was the newest job.
    bool end_render(int ticket, bool answered);

    virtual void render(const Viewport& viewport) = 0;
    virtual void paint_content(QPainter& painter) = 0;
    virtual QString describe(Point point) const = 0;

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    void post_render();
    double fitting_scale() const;
    /// Keeps the content in sight and on whole pixels of the screen.
    void place(double scale, QPointF origin);
    /// In the order in which they are asked.
    std::vector<std::shared_ptr<PaneOverlay>> listeners() const;
    void track(QPointF position, Qt::KeyboardModifiers modifiers);
    void choose_cursor();
    /// Whether something took the press.
    bool begin_grab();
    void end_grab();
    void move_pointer(QPointF position, Qt::KeyboardModifiers modifiers);
    /// Whether the key was the pointer's.
    bool steer_pointer(const QKeyEvent& event);
    void paint_pointer(QPainter& painter) const;
    /// What the keys or the tool can do now.
    QString hint() const;

    QRectF content_;
    QMargins gutters_;
    double cells_per_unit_ = 1;
    double scale_ = 1;
    /// Where (0, 0) is in the widget.
    QPointF origin_;
    bool fitted_ = true;
    /// The screen's, when the view was placed.
    double placed_ratio_ = 0;
    /// The pane's then. Qt tells no former size for a resize made while it was hidden.
    QSize placed_size_;

    std::vector<std::shared_ptr<PaneOverlay>> overlays_;
    std::shared_ptr<PaneTool> tool_;
    std::shared_ptr<PaneOverlay> grabber_;
    std::optional<PaneMouse> mouse_;
    bool keys_point_ = false;
    bool focus_shown_ = false;
    /// How often the key that is down has repeated.
    int key_repeats_ = 0;
    /// While panning: the mouse's position less the origin.
    std::optional<QPointF> pan_grip_;

    std::vector<Caption> captions_;
    QString notice_;
    QTimer patience_timer_;
    bool render_due_ = false;
    bool render_posted_ = false;
    int changes_ = 0;
    int changes_shown_ = 0;
    int newest_render_ = 0;
    int renders_awaited_ = 0;
};

}  // namespace wavelens
