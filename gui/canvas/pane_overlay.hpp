#pragma once

#include <QColor>
#include <QCursor>
#include <QPointF>
#include <QString>
#include <optional>
#include <vector>

#include "engine/base/geometry.hpp"

class QPainter;
class QPainterPath;

namespace wavelens {

class Pane;

/// A label in the line above a pane, with a patch of colour before it if `swatch` is valid.
struct Caption {
    enum class Tone { Plain, Hint, Notice };

    QString text;
    QColor swatch;
    bool at_right = false;
    /// For a scale bar: the patch's length, in widget pixels.
    std::optional<double> bar_length;
    Tone tone = Tone::Plain;

    bool operator==(const Caption&) const = default;
};

struct PaneMouse {
    /// In the pane's units: pixels of the image, or cycles per pixel. It may lie outside the content.
    Point at;
    /// In the widget.
    QPointF position;
    Qt::KeyboardModifiers modifiers;
};

/// Whether the mouse has gone far enough from a press to mean a drag and not a click.
bool has_dragged(const PaneMouse& start, const PaneMouse& now);

/// Something drawn over a pane, which may also answer the left mouse button. Call Pane::update() when it changes.
class PaneOverlay {
public:
    virtual ~PaneOverlay() = default;

    /// The painter is antialiased and in widget coordinates; Pane::to_widget() leads there.
    virtual void paint(QPainter& /*painter*/, const Pane& /*pane*/) {}

    /// The same over Pane::set_gutters(), which paint() does not reach.
    virtual void paint_gutters(QPainter& /*painter*/, const Pane& /*pane*/) {}

    /// For the line above the pane. Words go there, and never on the content.
    virtual std::vector<Caption> captions(const Pane& /*pane*/) const { return {}; }

    /// Returning true takes the press, and with it every drag() and one release().
    virtual bool press(Pane& /*pane*/, const PaneMouse& /*mouse*/) { return false; }
    virtual void drag(Pane& /*pane*/, const PaneMouse& /*mouse*/) {}
    virtual void release(Pane& /*pane*/, const PaneMouse& /*mouse*/) {}

    /// The cursor to show, if a press here would be taken.
    virtual std::optional<QCursor> hover(Pane& /*pane*/, const PaneMouse& /*mouse*/) { return std::nullopt; }

    /// Returning true takes the key.
    virtual bool key(Pane& /*pane*/, int /*key*/) { return false; }
};

/// An overlay that is at work only while the user has chosen it. A press that nothing takes pans the view.
class PaneTool : public PaneOverlay {
public:
    std::optional<QCursor> hover(Pane& /*pane*/, const PaneMouse& /*mouse*/) override { return Qt::CrossCursor; }

    /// What to do with it, for the line above the pane.
    virtual QString hint() const { return {}; }
    /// Whether it gets presses before the overlays do, as a brush must.
    virtual bool precedes_overlays() const { return false; }
    /// Whether it is clicked on peaks, which their marks must then leave to it.
    virtual bool picks_peaks() const { return false; }
    /// Whether Enter goes to key(), and does not click with the keyboard's pointer.
    virtual bool takes_enter() const { return false; }
    /// Whether Delete goes to key(), and does not delete the recipe's step.
    virtual bool takes_delete() const { return false; }
};

/// A line with a dark rim, which shows on any picture. The path is in widget coordinates.
void draw_outline(QPainter& painter, const QPainterPath& path, const QColor& colour, double width = 1.2);

/// A small square to drag.
void draw_handle(QPainter& painter, QPointF position, const QColor& colour);

/// Neutral whatever the theme, since a picture's surroundings change how its tones are judged.
constexpr QColor kSurround(46, 47, 50);

/// For words on that.
constexpr QColor kCaptionColour(225, 225, 228);

/// For what is selected or being drawn.
constexpr QColor kChosenColour(255, 214, 64);

/// How near to a handle a press must be, in widget pixels.
constexpr double kGrabDistance = 7;

}  // namespace wavelens
