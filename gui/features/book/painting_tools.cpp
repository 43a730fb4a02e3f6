// The tools that draw areas on a page's result: picture zones, and the eraser.
#include <QAction>
#include <QComboBox>
#include <QCoreApplication>
#include <QPainter>
#include <QPainterPath>
#include <QSlider>
#include <cmath>

#include "engine/ops/book/mixed.hpp"
#include "gui/canvas/brush_tool.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/pane_frame.hpp"
#include "gui/features/book/page_tools.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/page_edits.hpp"
#include "gui/model/qt_text.hpp"

namespace wavelens {
namespace {

constexpr QColor kToneZoneColour(40, 170, 255);
constexpr QColor kTypeZoneColour(255, 120, 60);
constexpr QColor kErasedColour(255, 90, 140);
/// Strokes count from the first pixel's centre, and the pane from its corner.
constexpr double kToCorner = 0.5;

/// The strokes in a parameter of a step, for the page on show. The tools add one when the button is let go.
class PageStrokes {
    Q_DECLARE_TR_FUNCTIONS(PageStrokes)

public:
    PageStrokes(DocumentView& view, const char* operation, const char* parameter)
        : model_(view.model()), pane_(view.image_pane()), operation_(operation), parameter_(parameter) {
        QObject::connect(&model_, &DocumentModel::outcome_changed, &connections_, [this] {
            if (model_.outcome_is_current()) settled_page_ = model_.source().page_id();
            pane_.update();
        });
    }

protected:
    std::optional<int> step() const { return page_step(model_, operation_); }

    /// From the step's input to the widget. Nothing until it is known where this page's pixels have gone.
    std::optional<QTransform> to_widget() const {
        if (!step() || settled_page_ != model_.source().page_id()) return std::nullopt;
        const int shown = std::min(pane_.shown_steps(), model_.recipe().size());
        const Placement placement =
            placement_between(settled_plans(model_.document(), model_.outcome().reports), *step(), shown);
        if (placement.type == Placement::Type::Unknown) return std::nullopt;
        return stroke_transform(placement, pane_);
    }

    /// Says why not, where it is not.
    bool may_draw() {
        if (to_widget()) return true;
        pane_.set_notice(model_.outcome_is_current() ? tr("A later step moves the pixels beyond following.")
                                                     : tr("Draw once the page is up to date."));
        return false;
    }

    Strokes strokes() const {
        const Step& own = model_.recipe()[*step()];
        return own.is_set(parameter_) ? own.strokes(parameter_) : Strokes();
    }

    /// `line` and `radius` are in the widget. A radius of 0 makes the thinnest stroke.
    void add_stroke(const QString& text, bool erases, double radius, const QPolygonF& line) {
        const std::optional<QTransform> shown = to_widget();
        if (!shown) return;
        const QTransform back = shown->inverted();
        Stroke stroke{erases, std::max(std::round(radius * std::sqrt(std::abs(back.determinant()))), kToCorner)};
        for (const QPointF point : back.map(line))
            stroke.points.push_back({std::round(point.x()), std::round(point.y())});
        Strokes all = strokes();
        all.push_back(std::move(stroke));
        try {
            correct_page(model_, *step(), text, [&](Step& edited) { edited.set(parameter_, all); });
        } catch (const UsageError& error) {
            pane_.set_notice(as_sentence(error.what()));
        }
    }

    DocumentModel& model_;
    ImagePane& pane_;

private:
    const char* operation_;
    const char* parameter_;
    /// The page that the model's outcome is of.
    PageId settled_page_;
    /// Ends them with the tool.
    QObject connections_;
};

class ZoneTool : public PaneTool, private PageStrokes {
public:
    ZoneTool(DocumentView& view, const QComboBox* kind) : PageStrokes(view, "mixed", "zones"), kind_(kind) {}

    QString hint() const override {
        return tr("Drag a frame round a picture, to keep it in tone. With Shift, the area becomes black and white.");
    }
    bool precedes_overlays() const override { return true; }

    void paint(QPainter& painter, const Pane& pane) override {
        if (const std::optional<QTransform> shown = to_widget()) {
            painter.save();
            painter.setClipRect(pane.transform().mapRect(pane.content()).adjusted(-2, -2, 2, 2));
            const auto found = result_of(model_.outcome().reports, *step(), kPictureZones);
            for (const Rect& zone : found ? *found : std::vector<Rect>()) {
                QPainterPath box;
                box.addRect(zone.x - kToCorner, zone.y - kToCorner, zone.width, zone.height);
                draw_outline(painter, shown->map(box), kToneZoneColour, 1.6);
            }
            for (const Stroke& stroke : strokes())
                draw_outline(painter, shown->map(path_of(stroke)), colour_for(stroke.erases), 1.6);
            painter.restore();
        }
        if (!held_) return;
        QPainterPath box;
        box.addRect(dragged_frame());
        draw_outline(painter, box, colour_for(erases_), 2);
    }

    bool press(Pane& /*pane*/, const PaneMouse& mouse) override {
        if (may_draw()) held_ = {mouse.at, mouse.at};
        erases_ = (kind_->currentIndex() == 1) != mouse.modifiers.testFlag(Qt::ShiftModifier);
        return true;
    }

    void drag(Pane& pane, const PaneMouse& mouse) override {
        if (held_) held_->second = mouse.at;
        pane.update();
    }

    void release(Pane& pane, const PaneMouse& /*mouse*/) override {
        if (!held_) return;
        const QRectF frame = dragged_frame() & pane.transform().mapRect(pane.content());
        held_.reset();
        // A rectangle's polygon is closed, and a closed stroke is filled.
        if (std::min(frame.width(), frame.height()) >= kGrabDistance) add_stroke(tr("draw a zone"), erases_, 0, frame);
        pane.update();
    }

private:
    static QColor colour_for(bool erases) { return erases ? kTypeZoneColour : kToneZoneColour; }
    QRectF dragged_frame() const {
        return QRectF(pane_.to_widget(held_->first), pane_.to_widget(held_->second)).normalized();
    }

    const QComboBox* kind_;
    /// Two corners, in the picture on show.
    std::optional<std::pair<Point, Point>> held_;
    bool erases_ = false;
};

class PageEraser : public BrushTool, private PageStrokes {
public:
    explicit PageEraser(DocumentView& view) : BrushTool(tr("Erase"), 18, 100), PageStrokes(view, "erase", "areas") {}

    QString hint() const override {
        return tr("Paint over a finger or a stamp. With Shift, what was erased comes back.");
    }

    void paint(QPainter& painter, const Pane& pane) override {
        std::vector<PlacedStrokes> groups;
        if (const std::optional<QTransform> shown = to_widget()) groups.push_back({strokes(), *shown, true});
        if (held_) groups.push_back({{*held_}, pane.transform()});
        wash_strokes(painter, pane, kErasedColour, groups);
        if (pane.mouse()) draw_tip(painter, pane.mouse()->position);
    }

    bool press(Pane& pane, const PaneMouse& mouse) override {
        if (may_draw()) held_ = {mouse.modifiers.testFlag(Qt::ShiftModifier), radius(pane), {mouse.at}};
        pane.update();
        return true;
    }

    void drag(Pane& pane, const PaneMouse& mouse) override {
        if (held_ && extends(*held_, mouse.at)) held_->points.push_back(mouse.at);
        pane.update();
    }

    void release(Pane& pane, const PaneMouse& /*mouse*/) override {
        const std::optional<Stroke> stroke = std::exchange(held_, std::nullopt);
        if (!stroke) return;
        QPolygonF line;
        for (const Point point : stroke->points) line << pane.to_widget(point);
        // A stroke that happened to end where it began would be filled.
        if (line.size() > 2 && QLineF(line.front(), line.back()).length() < 2 * std::max(pane.scale(), 1.0))
            line.pop_back();
        add_stroke(tr("erase"), stroke->erases, stroke->radius * pane.scale(), line);
    }

private:
    /// In the picture on show.
    std::optional<Stroke> held_;
};

}  // namespace

PageTool add_zone_tool(DocumentView& view) {
    auto* kind = new QComboBox;
    kind->setObjectName("zone kind");
    kind->addItems({PageStrokes::tr("Keep in tone"), PageStrokes::tr("Black and white")});
    kind->setAccessibleName(PageStrokes::tr("Kind of zone"));
    kind->setToolTip(PageStrokes::tr("What becomes of the area that you draw. Shift gives the other"));
    QAction* action =
        view.image_frame().add_tool("image", PageStrokes::tr("Pictures"), std::make_shared<ZoneTool>(view, kind));
    action->setObjectName("tool-zones");
    return {action, kind};
}

PageTool add_page_eraser(DocumentView& view) {
    const auto tool = std::make_shared<PageEraser>(view);
    QAction* action = view.image_frame().add_tool("tool-eraser", PageStrokes::tr("Erase"), tool);
    action->setObjectName("tool-erase-page");
    return {action, tool->size_slider()};
}

}  // namespace wavelens
