#include "gui/features/tools/mask_editor.hpp"

#include <QPainter>
#include <algorithm>

#include "engine/render/spectrum_view.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/spectrum_pane.hpp"
#include "gui/model/document_model.hpp"

namespace wavelens {
namespace {

/// In widget pixels.
constexpr double kHandleGap = 2 * kGrabDistance;
constexpr double kLineGrabDistance = 4;

constexpr QColor kOtherMaskColour(255, 255, 255, 170);

}  // namespace

DocumentModel& MaskEditor::model() const { return view_.model(); }

std::vector<int> MaskEditor::shown_masks() const {
    const StepSpan span = view_.spectrum_request().span;
    std::vector<int> masks;
    for (int index = span.first; index < span.last; ++index) {
        const Step& step = model().recipe()[index];
        if (step.enabled && step.operation().is_filter()) masks.push_back(index);
    }
    return masks;
}

bool MaskEditor::can_start_at(const PaneMouse& mouse) const {
    const SpectrumPane& pane = view_.spectrum_pane();
    return pane.shown() != nullptr && pane.content().contains(mouse.at.x, mouse.at.y);
}

std::optional<int> MaskEditor::add(Step step) const {
    if (model().recipe().size() >= kMaxRecipeSteps) {
        view_.spectrum_pane().set_notice(DocumentView::tr("A recipe can have at most %1 steps.").arg(kMaxRecipeSteps));
        return std::nullopt;
    }
    if (const std::vector<int> masks = shown_masks(); !masks.empty()) {
        const Step& neighbour = model().recipe()[masks.back()];
        if (neighbour.is_set("edge")) step.set("edge", *neighbour.value("edge"));
    }
    return model().insert_step(view_.spectrum_request().span.last, std::move(step));
}

void MaskEditor::replace(int index, Step step) const {
    const Recipe& recipe = model().recipe();
    if (index < recipe.size() && &recipe[index].operation() == &step.operation())
        model().replace_step(index, std::move(step));
}

EditableShape MaskHandles::shape_at(int index, const Pane& pane) const {
    const SpectrumView* shown = editor_.view().spectrum_pane().shown();
    if (shown == nullptr) return {};
    return shape_of(editor_.model().recipe()[index], shown->calibration, kHandleGap / pane.scale());
}

void MaskHandles::paint(QPainter& painter, const Pane& pane) {
    for (const int index : editor_.shown_masks()) {
        const EditableShape shape = shape_at(index, pane);
        const bool chosen = index == editor_.model().selected_step();
        painter.setClipRect(pane.covered());
        for (const double side : {1, -1}) {
            draw_outline(painter, (QTransform::fromScale(side, side) * pane.transform()).map(shape.outline),
                         chosen ? kChosenColour : kOtherMaskColour, chosen ? 1.3 : 1);
        }
        painter.setClipping(false);
        for (const Grip& grip : shape.grips) {
            if (!chosen || !grip.handle) continue;
            for (const Point at : {*grip.handle, mirrored(*grip.handle)}) {
                draw_handle(painter, pane.to_widget(at), grip.resizes ? QColor(Qt::white) : kChosenColour);
            }
        }
    }
}

std::optional<MaskHandles::Hold> MaskHandles::hold_at(const Pane& pane, const PaneMouse& mouse) const {
    // With Shift, a tool can start a mask on top of another.
    if (mouse.modifiers.testFlag(Qt::ShiftModifier)) return std::nullopt;
    std::optional<Hold> best;
    double best_rank = 0;
    for (const int index : editor_.shown_masks()) {
        const bool chosen = index == editor_.model().selected_step();
        for (const Grip& grip : shape_at(index, pane).grips) {
            if (grip.handle && !chosen) continue;
            for (const bool mirror : {false, true}) {
                const Point at = mirror ? mirrored(mouse.at) : mouse.at;
                const double distance =
                    pane.scale() * (grip.handle ? distance_between(at, *grip.handle) : grip.distance(at));
                if (distance > (grip.handle ? kGrabDistance : kLineGrabDistance)) continue;
                // Handles come before lines and areas, and of two equal ones the chosen mask's.
                const double rank = distance - (grip.handle ? 2 * kGrabDistance : chosen ? 1 : 0);
                if (best && rank >= best_rank) continue;
                best = Hold{index, editor_.model().recipe()[index], grip, mirror, mouse};
                best_rank = rank;
            }
        }
    }
    return best;
}

bool MaskHandles::press(Pane& pane, const PaneMouse& mouse) {
    hold_ = hold_at(pane, mouse);
    if (!hold_) return false;
    editor_.model().select_step(hold_->index);
    editor_.model().begin_drag();
    return true;
}

void MaskHandles::drag(Pane& /*pane*/, const PaneMouse& mouse) {
    hold_->moved |= has_dragged(hold_->start, mouse);
    if (!hold_->moved) return;
    const auto held = [&](Point at) { return hold_->mirror ? mirrored(at) : at; };
    Step step = hold_->step;
    hold_->grip.move(step, held(hold_->start.at), held(mouse.at));
    editor_.replace(hold_->index, std::move(step));
}

void MaskHandles::release(Pane& /*pane*/, const PaneMouse& /*mouse*/) {
    hold_.reset();
    editor_.model().end_drag();
}

std::optional<QCursor> MaskHandles::hover(Pane& pane, const PaneMouse& mouse) {
    const std::optional<Hold> hold = hold_at(pane, mouse);
    if (!hold) return std::nullopt;
    return hold->grip.resizes ? Qt::SizeHorCursor : Qt::SizeAllCursor;
}

bool MaskHandles::point_at_next_handle(Pane& pane, int index) const {
    const EditableShape shape = shape_at(index, pane);
    std::vector<Point> places;
    if (shape.centre) places = {*shape.centre};
    for (const Grip& grip : shape.grips) {
        if (grip.handle) places.push_back(*grip.handle);
    }
    if (places.empty()) return false;
    const auto here = std::ranges::find_if(
        places, [&](Point at) { return pane.mouse() && distance_between(at, pane.mouse()->at) * pane.scale() < 0.5; });
    pane.point_at(places.end() - here > 1 ? here[1] : places.front());
    return true;
}

bool MaskHandles::key(Pane& pane, int key) {
    const int chosen = editor_.model().selected_step();
    if (std::ranges::count(editor_.shown_masks(), chosen) == 0) return false;
    if (key == Qt::Key_H) return point_at_next_handle(pane, chosen);
    if (key != Qt::Key_Delete && key != Qt::Key_Backspace) return false;
    editor_.model().remove_step(chosen);
    return true;
}

}  // namespace wavelens
