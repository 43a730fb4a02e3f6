#include "gui/features/geometry/crop_tool.hpp"

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/pane_frame.hpp"
#include "gui/canvas/readout.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/page_edits.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/keyboard.hpp"

namespace wavelens {
namespace {

constexpr QColor kCutAwayShade(0, 0, 0, 150);
constexpr QColor kThirdsColour(255, 255, 255, 130);
/// In widget pixels.
constexpr double kFrameNudge = 4;
/// Holds any picture.
constexpr QRect kWholeFrame(0, 0, kMaxImageSide, kMaxImageSide);

/// The edges that a handle moves, along each axis: -1 for the first, 1 for the last and 0 for neither.
using FrameHandle = QPoint;
constexpr std::array<FrameHandle, 8> kFrameHandles{
    {{-1, -1}, {0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}}};

QPointF place_of(FrameHandle handle, const QRectF& frame) {
    return frame.center() + QPointF(handle.x() * frame.width(), handle.y() * frame.height()) / 2;
}

QRect frame_of(const Step& crop) {
    const auto side = [&](const char* name) { return crop.is_set(name) ? crop.integer(name) : kMaxImageSide; };
    return {crop.integer("x"), crop.integer("y"), side("width"), side("height")};
}

void set_frame(Step& crop, const QRect& frame) {
    crop.set("x", double(frame.x()));
    crop.set("y", double(frame.y()));
    crop.set("width", double(frame.width()));
    crop.set("height", double(frame.height()));
}

/// Edits the selected step if that is a crop, and else makes a new one. The recipe changes only on Enter.
class CropTool : public PaneTool {
    Q_DECLARE_TR_FUNCTIONS(CropTool)

public:
    explicit CropTool(DocumentView& view) : model_(view.model()), pane_(view.image_pane()) {
        QObject::connect(&model_, &DocumentModel::changed, &connections_, [this] { follow_model(); });
        QObject::connect(&model_, &DocumentModel::selection_changed, &connections_, [this] { follow_model(); });
    }

    QString hint() const override { return tr("Drag out a frame, or drag its edges. Enter or a double click crops."); }
    bool precedes_overlays() const override { return true; }
    bool takes_enter() const override { return true; }

    /// A frame that is being drawn stays, unless the step that it belongs to has changed.
    virtual void follow_model() {
        // apply() edits the recipe after it has stepped down.
        if (pane_.tool() != this) return;
        const int selected = model_.selected_step();
        const bool edits = selected >= 0 && model_.recipe()[selected].is_a("crop") && model_.recipe()[selected].enabled;
        const std::optional<QRect> saved = edits ? std::optional(frame_of(model_.recipe()[selected])) : std::nullopt;
        if (std::exchange(saved_, saved) != saved) frame_ = saved.value_or(kWholeFrame);
        pane_.show_input_of(edits ? std::optional(selected) : std::nullopt);
        awaited_ = pane_.changes();
        pane_.update();
    }

    void paint(QPainter& painter, const Pane& pane) override {
        if (!ready()) return;
        const QRectF frame = on_screen();
        // Far zoomed in, the frame is too large to draw.
        const QRectF near =
            frame & QRectF(pane.rect()).adjusted(-kGrabDistance, -kGrabDistance, kGrabDistance, kGrabDistance);
        QPainterPath outline;
        outline.addRect(near);
        QPainterPath cut_away = outline;
        cut_away.addRect(pane.transform().mapRect(pane.content()) & QRectF(pane.rect()).united(near));
        painter.fillPath(cut_away, kCutAwayShade);
        if (hold_) {
            painter.setPen(kThirdsColour);
            for (const double third : {1 / 3.0, 2 / 3.0}) {
                const QPointF at = frame.topLeft() + third * QPointF(frame.width(), frame.height());
                painter.drawLine(QLineF(at.x(), near.top(), at.x(), near.bottom()));
                painter.drawLine(QLineF(near.left(), at.y(), near.right(), at.y()));
            }
        }
        draw_outline(painter, outline, kChosenColour);
        for (const FrameHandle handle : kFrameHandles) draw_handle(painter, place_of(handle, frame), kChosenColour);
    }

    std::vector<Caption> captions(const Pane& /*pane*/) const override {
        if (!ready()) return {};
        return {{label(), kChosenColour}};
    }

    std::optional<QCursor> hover(Pane& /*pane*/, const PaneMouse& mouse) override {
        const FrameHandle handle = handle_at(mouse);
        if (handle.isNull()) return moves_frame(mouse) ? Qt::SizeAllCursor : Qt::CrossCursor;
        if (handle.x() == 0 || handle.y() == 0) return handle.x() == 0 ? Qt::SizeVerCursor : Qt::SizeHorCursor;
        return handle.x() == handle.y() ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor;
    }

    bool press(Pane& /*pane*/, const PaneMouse& mouse) override {
        if (!ready()) return false;
        const bool twice = since_click_.isValid() && !since_click_.hasExpired(QApplication::doubleClickInterval());
        since_click_.start();
        hold_ = {mouse, current(), handle_at(mouse), twice && on_screen().contains(mouse.position)};
        if (hold_->handle.isNull() && !moves_frame(mouse)) {
            hold_->frame = {in_picture({mouse.at.x, mouse.at.y}), QSize(0, 0)};
            hold_->handle = {1, 1};
        }
        return true;
    }

    void drag(Pane& /*pane*/, const PaneMouse& mouse) override {
        // A click must not throw the frame away, nor a double click shift it. An edge follows at once.
        const bool on_edge = !hold_->frame.isNull() && !hold_->handle.isNull();
        hold_->moved |= on_edge || has_dragged(hold_->start, mouse);
        if (!hold_->moved) return;
        since_click_.invalidate();
        const QPointF way(mouse.at.x - hold_->start.at.x, mouse.at.y - hold_->start.at.y);
        if (hold_->handle.isNull()) return move_to(hold_->frame.topLeft() + way.toPoint());
        const QPointF to =
            hold_->frame.isNull() ? QPointF(mouse.at.x, mouse.at.y) : place_of(hold_->handle, hold_->frame) + way;
        const QRect frame = stretched(in_picture(to), mouse.modifiers.testFlag(Qt::ShiftModifier));
        if (!frame.isEmpty()) frame_ = frame;
    }

    void release(Pane& /*pane*/, const PaneMouse& /*mouse*/) override {
        const Hold ended = *std::exchange(hold_, std::nullopt);
        if (ended.second_click && !ended.moved) apply();
    }

    bool key(Pane& pane, int key) override {
        const QPoint way = arrow_direction(key);
        if (!ready()) return false;
        if (key == Qt::Key_Return || key == Qt::Key_Enter) {
            apply();
        } else if (key == Qt::Key_H) {
            const QPointF place = place_of(kFrameHandles[next_handle_++ % kFrameHandles.size()], current());
            pane.point_at({place.x(), place.y()});
        } else if (!way.isNull()) {
            move_to(current().topLeft() + way * std::ceil(kFrameNudge / pane.scale()));
        } else {
            return false;
        }
        return true;
    }

protected:
    struct Hold {
        PaneMouse start;
        /// Null for a new one.
        QRect frame;
        /// Null where the whole frame is held.
        FrameHandle handle;
        bool second_click = false;
        bool moved = false;
    };

    virtual void apply() {
        const QRect frame = current();
        const int selected = model_.selected_step();
        const bool edits = saved_.has_value();
        const bool changed = frame != (saved_.value_or(kWholeFrame) & picture());
        pane_.set_tool(nullptr);
        if (!changed) return;
        Step step = edits ? model_.recipe()[selected] : Step(find_operation("crop"));
        set_frame(step, frame);
        if (edits) return model_.replace_step(selected, std::move(step));
        try {
            model_.add_step(std::move(step));
        } catch (const UsageError& error) {
            pane_.set_notice(as_sentence(error.what()));
        }
    }

    /// Whether the pane has come to show the picture that the frame lies on.
    bool ready() const { return pane_.changes_shown() >= awaited_; }
    QRect picture() const { return pane_.content().toRect(); }
    QRect current() const { return frame_.intersects(picture()) ? frame_ & picture() : picture(); }
    QRectF on_screen() const { return pane_.transform().mapRect(QRectF(current())); }

    /// The nearest corner of a pixel.
    QPoint in_picture(QPointF at) const {
        return {qRound(std::clamp(at.x(), 0.0, pane_.content().width())),
                qRound(std::clamp(at.y(), 0.0, pane_.content().height()))};
    }

    /// An edge can be held all along. Null where none is near.
    FrameHandle handle_at(const PaneMouse& mouse) const {
        const QRectF frame = on_screen();
        const QPointF offset = mouse.position - frame.center();
        const QPointF beyond(std::abs(offset.x()) - frame.width() / 2, std::abs(offset.y()) - frame.height() / 2);
        if (std::max(beyond.x(), beyond.y()) > kGrabDistance) return {};
        const auto side = [](double along, double past) { return past < -kGrabDistance ? 0 : along < 0 ? -1 : 1; };
        return {side(offset.x(), beyond.x()), side(offset.y(), beyond.y())};
    }

    bool moves_frame(const PaneMouse& mouse) const {
        return current() != picture() && on_screen().contains(mouse.position);
    }

    void move_to(QPoint corner) {
        frame_ = current();
        frame_.moveTo(std::clamp(corner.x(), 0, picture().width() - frame_.width()),
                      std::clamp(corner.y(), 0, picture().height() - frame_.height()));
    }

    /// The held frame with its handle at `to`. A corner can keep the proportions, which for a new frame are a square's.
    QRect stretched(QPoint to, bool in_proportion) const {
        const QRect frame = hold_->frame;
        const FrameHandle handle = hold_->handle;
        const QPoint anchor(frame.x() + (handle.x() < 0 ? frame.width() : 0),
                            frame.y() + (handle.y() < 0 ? frame.height() : 0));
        const QPoint span(handle.x() == 0 ? frame.width() : to.x() - anchor.x(),
                          handle.y() == 0 ? frame.height() : to.y() - anchor.y());
        QSize size(std::abs(span.x()), std::abs(span.y()));
        if (in_proportion && handle.x() != 0 && handle.y() != 0)
            size = frame.size().expandedTo({1, 1}).scaled(size, Qt::KeepAspectRatio);
        return {anchor - QPoint(span.x() < 0 ? size.width() : 0, span.y() < 0 ? size.height() : 0), size};
    }

    QString label() const {
        const QRect frame = current();
        QString text = tr("%1 × %2 px").arg(frame.width()).arg(frame.height());
        if (const std::optional<PerAxis> metres = pane_.calibration().metres_per_pixel()) {
            const DisplayUnit unit = unit_for(frame.width() * metres->x);
            text += tr(" · %1 × %2 %3")
                        .arg(significant(frame.width() * metres->x / unit.metres),
                             significant(frame.height() * metres->y / unit.metres), unit.name);
        }
        return text;
    }

    DocumentModel& model_;
    ImagePane& pane_;
    /// That of the step which is edited, if one is.
    std::optional<QRect> saved_;
    QRect frame_ = kWholeFrame;
    std::optional<Hold> hold_;
    std::size_t next_handle_ = 0;
    int awaited_ = 0;
    /// Since a press that has not become a drag.
    QElapsedTimer since_click_;
    /// Ends them with the tool.
    QObject connections_;
};

class PageFrameTool : public CropTool {
public:
    explicit PageFrameTool(DocumentView& view) : CropTool(view) {
        QObject::connect(&model_, &DocumentModel::outcome_changed, &connections_, [this] { follow_model(); });
        QObject::connect(&pane_, &Pane::tool_changed, &connections_, [this] { follow_model(); });
    }

    QString hint() const override {
        return tr("Drag the frame's edges round what is to stay. Enter shows the result.");
    }

    void follow_model() override {
        const std::optional<int> index = framing_step(model_);
        if (pane_.tool() != this || !index || hold_) return;
        const Step& given = model_.recipe()[*index];
        const bool searches = !given.is_set("width") || !given.is_set("height");
        const Step& crop = searches ? settled_step(model_.recipe().steps(), *index, model_.outcome().reports) : given;
        saved_ = frame_ = crop.enabled ? frame_of(crop) : kWholeFrame;
        pane_.show_input_of(index);
        awaited_ = searches && !model_.outcome_is_current() ? INT_MAX : pane_.changes();
        pane_.update();
    }

    void release(Pane& pane, const PaneMouse& mouse) override {
        CropTool::release(pane, mouse);
        save();
    }

    bool key(Pane& pane, int key) override {
        if (!CropTool::key(pane, key)) return false;
        save();
        return true;
    }

private:
    void apply() override { pane_.set_tool(nullptr); }

    void save() {
        const std::optional<int> index = framing_step(model_);
        const QRect frame = current();
        if (pane_.tool() != this || !index || frame == (saved_.value_or(kWholeFrame) & picture())) return;
        correct_page(model_, *index, tr("change the page's frame"), [&](Step& crop) { set_frame(crop, frame); });
    }
};

}  // namespace

QAction* add_page_frame_tool(DocumentView& view) {
    QAction* action =
        view.image_frame().add_tool("geometry", CropTool::tr("Frame"), std::make_shared<PageFrameTool>(view));
    action->setObjectName("tool-frame");
    return action;
}

void start_cropping(DocumentView& view) {
    if (framing_step(view.model())) return view.image_frame().action_of<PageFrameTool>().trigger();
    const auto tool = std::make_shared<CropTool>(view);
    view.use_tool_on_result(tool);
    tool->follow_model();
}

}  // namespace wavelens
