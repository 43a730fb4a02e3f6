#pragma once

#include <QImage>
#include <functional>

#include "engine/algorithms/resampling/viewport.hpp"
#include "engine/queries/particle_listing.hpp"
#include "gui/canvas/pane_overlay.hpp"

namespace wavelens {

/// Outlines the listed particles, names the selected one and that under the pointer, and reports clicks on them. Its
/// work follows the size of the screen, not the number of particles.
class ParticleOverlay : public PaneOverlay {
public:
    explicit ParticleOverlay(std::function<void(int particle)> clicked) : clicked_(std::move(clicked)) {}

    /// A null listing shows nothing.
    void show(std::shared_ptr<const ParticleListing> listing, std::optional<int> selected);

    void paint(QPainter& painter, const Pane& pane) override;
    std::vector<Caption> captions(const Pane& pane) const override;
    bool press(Pane& pane, const PaneMouse& mouse) override;
    std::optional<QCursor> hover(Pane& pane, const PaneMouse& mouse) override;

private:
    bool lines_up_with(const Pane& pane) const;
    std::optional<int> listed_particle_at(const Pane& pane, Point point) const;
    /// The listed particle at each cell of one of the viewport's rows, or -1.
    std::vector<int> sample_row(int row) const;
    void draw_marks();

    std::function<void(int)> clicked_;
    std::shared_ptr<const ParticleListing> listing_;
    std::optional<int> selected_;
    /// -1 for none.
    int pointed_ = -1;

    // Kept from one painting to the next. `marks_` is null when it is out of date.
    Viewport viewport_;
    QImage marks_;
    bool filled_ = true;
};

}  // namespace wavelens
