#include "gui/features/particles/particle_overlay.hpp"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "gui/canvas/image_pane.hpp"

namespace wavelens {
namespace {

constexpr QRgb kListedRim = qRgba(0, 190, 235, 255);
constexpr QRgb kListedFill = qRgba(0, 190, 235, 45);
constexpr QRgb kSelectedRim = qRgba(255, 170, 0, 255);
constexpr QRgb kSelectedFill = qRgba(255, 170, 0, 130);

}  // namespace

void ParticleOverlay::show(std::shared_ptr<const ParticleListing> listing, std::optional<int> selected) {
    listing_ = std::move(listing);
    selected_ = selected;
    marks_ = {};
}

bool ParticleOverlay::lines_up_with(const Pane& pane) const {
    if (!listing_) return false;
    const Size size = listing_->measured->map.size;
    return pane.content().size() == QSizeF(size.width, size.height);
}

std::optional<int> ParticleOverlay::listed_particle_at(const Pane& pane, Point point) const {
    if (!lines_up_with(pane) || !pane.content().contains(point.x, point.y)) return std::nullopt;
    const std::optional<int> particle = listing_->measured->map.particle_at(int(point.x), int(point.y));
    return particle && listing_->row_of[*particle] >= 0 ? particle : std::nullopt;
}

std::vector<int> ParticleOverlay::sample_row(int row) const {
    const ParticleMap& map = listing_->measured->map;
    std::vector<int> cells(viewport_.size.width, -1);
    const double y = viewport_.origin.y + (row + 0.5) * viewport_.step.y;
    if (y < 0 || y >= map.size.height) return cells;
    int run = map.row_starts[int(y)];
    const int end = map.row_starts[int(y) + 1];
    for (int cell = 0; cell < viewport_.size.width; ++cell) {
        const double x = viewport_.origin.x + (cell + 0.5) * viewport_.step.x;
        while (run < end && map.runs[run].right <= x) ++run;
        if (run == end) break;
        if (map.runs[run].left <= x && listing_->row_of[map.labels[run]] >= 0) cells[cell] = map.labels[run];
    }
    return cells;
}

void ParticleOverlay::draw_marks() {
    const auto [width, height] = viewport_.size;
    marks_ = QImage(width, height, QImage::Format_ARGB32);
    marks_.fill(Qt::transparent);
    std::vector<int> above = sample_row(-1);
    std::vector<int> here = sample_row(0);
    for (int y = 0; y < height; ++y) {
        std::vector<int> below = sample_row(y + 1);
        auto* pixels = reinterpret_cast<QRgb*>(marks_.scanLine(y));
        for (int x = 0; x < width; ++x) {
            const int particle = here[x];
            if (particle < 0) continue;
            const bool rim = above[x] != particle || below[x] != particle || here[std::max(x - 1, 0)] != particle ||
                             here[std::min(x + 1, width - 1)] != particle;
            if (!rim && !filled_) continue;
            pixels[x] = particle == selected_ ? (rim ? kSelectedRim : kSelectedFill) : (rim ? kListedRim : kListedFill);
        }
        above = std::exchange(here, std::move(below));
    }
}

std::vector<Caption> ParticleOverlay::captions(const Pane& pane) const {
    const int pointed = pane.mouse() ? listed_particle_at(pane, pane.mouse()->at).value_or(-1) : -1;
    std::vector<Caption> names;
    if (selected_ && lines_up_with(pane)) names.push_back({Pane::tr("Particle %1").arg(*selected_ + 1), kSelectedRim});
    if (pointed >= 0 && pointed != selected_) names.push_back({Pane::tr("Particle %1").arg(pointed + 1), kListedRim});
    return names;
}

void ParticleOverlay::paint(QPainter& painter, const Pane& pane) {
    const Viewport visible = pane.viewport();
    if (!lines_up_with(pane) || visible.size.area() == 0) return;
    const auto& image = dynamic_cast<const ImagePane&>(pane);
    // That mode's own colours lie on the very pixels that outlines would cover.
    if (image.mode() == ImageMode::Changes) return;
    if (std::exchange(filled_, image.takes_tints()) != image.takes_tints()) marks_ = {};
    if (std::exchange(viewport_, visible) != visible || marks_.isNull()) draw_marks();
    const QSizeF size = QSizeF(marks_.size()) / pane.devicePixelRatioF();
    painter.drawImage(QRectF(pane.to_widget(visible.origin), size), marks_);
    if (!selected_) return;
    const Rect box = listing_->measured->particles[*selected_].box;
    QPainterPath frame;
    frame.addRoundedRect(pane.transform().mapRect(QRectF(box.x, box.y, box.width, box.height)).adjusted(-4, -4, 4, 4),
                         3, 3);
    draw_outline(painter, frame, QColor(kSelectedRim));
}

// The press is left to the pane, so that a drag still pans.
bool ParticleOverlay::press(Pane& pane, const PaneMouse& mouse) {
    if (const std::optional<int> particle = listed_particle_at(pane, mouse.at)) clicked_(*particle);
    return false;
}

std::optional<QCursor> ParticleOverlay::hover(Pane& pane, const PaneMouse& mouse) {
    const std::optional<int> pointed = listed_particle_at(pane, mouse.at);
    // For its caption.
    if (std::exchange(pointed_, pointed.value_or(-1)) != pointed.value_or(-1)) pane.update();
    if (pane.tool() != nullptr || !pointed) return std::nullopt;
    return Qt::PointingHandCursor;
}

}  // namespace wavelens
