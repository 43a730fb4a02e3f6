#pragma once

#include <optional>

#include "engine/pipeline/recipe.hpp"
#include "gui/canvas/pane_overlay.hpp"
#include "gui/features/tools/mask_shape.hpp"

namespace wavelens {

class DocumentModel;
class DocumentView;

/// What the spectrum's tools know of a view's masks.
class MaskEditor {
public:
    explicit MaskEditor(DocumentView& view) : view_(view) {}

    DocumentView& view() const { return view_; }
    DocumentModel& model() const;

    /// The indices of the masks that shade the spectrum and are switched on.
    std::vector<int> shown_masks() const;

    /// Whether a press there can start a mask: a spectrum is on show, and the mouse is on it.
    bool can_start_at(const PaneMouse& mouse) const;

    /// Puts a mask after those on show, to share their transforms, and selects it. Nothing if the recipe is full.
    std::optional<int> add(Step step) const;

    /// Does nothing if the recipe has changed under a drag, so that another kind of step is at `index`.
    void replace(int index, Step step) const;

private:
    DocumentView& view_;
};

/// Outlines the masks on the spectrum, and lets them be selected, moved, resized and deleted.
class MaskHandles : public PaneOverlay {
public:
    explicit MaskHandles(MaskEditor editor) : editor_(editor) {}

    void paint(QPainter& painter, const Pane& pane) override;
    bool press(Pane& pane, const PaneMouse& mouse) override;
    void drag(Pane& pane, const PaneMouse& mouse) override;
    void release(Pane& pane, const PaneMouse& mouse) override;
    std::optional<QCursor> hover(Pane& pane, const PaneMouse& mouse) override;
    bool key(Pane& pane, int key) override;

private:
    struct Hold {
        int index = 0;
        Step step;
        Grip grip;
        /// Whether it is the mirror image that is held.
        bool mirror = false;
        PaneMouse start;
        bool moved = false;
    };

    EditableShape shape_at(int index, const Pane& pane) const;
    std::optional<Hold> hold_at(const Pane& pane, const PaneMouse& mouse) const;
    /// False for a mask that has none.
    bool point_at_next_handle(Pane& pane, int index) const;

    MaskEditor editor_;
    std::optional<Hold> hold_;
};

}  // namespace wavelens
