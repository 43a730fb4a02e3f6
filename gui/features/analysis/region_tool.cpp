#include "gui/features/analysis/region_tool.hpp"

#include <QAction>
#include <QCoreApplication>
#include <QPainterPath>
#include <algorithm>
#include <array>
#include <cmath>

#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/pane_frame.hpp"
#include "gui/features/analysis/measured_area.hpp"
#include "gui/features/tools/mask_shape.hpp"
#include "gui/model/document_model.hpp"
#include "gui/shell/keyboard.hpp"

namespace wavelens {
namespace {

constexpr QColor kRegionColour(80, 210, 255);

Size picture_size(const Pane& pane) { return {int(pane.content().width()), int(pane.content().height())}; }

int whole_pixels(double amount) { return static_cast<int>(std::lround(std::clamp(amount, -1e6, 1e6))); }

/// Opposite corners are two apart.
std::array<Point, 4> corners_of(Rect region) {
    const double left = region.x, top = region.y, right = left + region.width, bottom = top + region.height;
    return {{{left, top}, {right, top}, {right, bottom}, {left, bottom}}};
}

Rect centred_on(Point centre, Size size) {
    return {whole_pixels(centre.x - size.width / 2.0), whole_pixels(centre.y - size.height / 2.0), size.width,
            size.height};
}

class RegionTool : public PaneTool {
    Q_DECLARE_TR_FUNCTIONS(RegionTool)

public:
    explicit RegionTool(DocumentModel& model) : model_(model) {}

    QString hint() const override { return tr("Drag the region or its corners, or drag out a new one."); }

    /// Brings back the last region, or starts with a third of what is in sight.
    void take_out(const Pane& pane) {
        if (region_of(model_)) return;
        const QRectF visible = pane.transform().inverted().mapRect(pane.covered());
        const int side = whole_pixels(std::min(visible.width(), visible.height()) / 3);
        place(pane, put_away_.value_or(centred_on({visible.center().x(), visible.center().y()}, {side, side})));
    }

    void put_away() {
        put_away_ = region_of(model_);
        set_region_of(model_, std::nullopt);
    }

    void paint(QPainter& painter, const Pane& pane) override {
        const Rect region = current(pane);
        QPainterPath outline;
        outline.addRect(region.x, region.y, region.width, region.height);
        draw_outline(painter, pane.transform().map(outline), kRegionColour, 1.5);
        for (const Point corner : corners_of(region)) draw_handle(painter, pane.to_widget(corner), kRegionColour);
    }

    std::optional<QCursor> hover(Pane& pane, const PaneMouse& mouse) override {
        if (const auto corner = corner_at(pane, mouse))
            return *corner % 2 == 0 ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor;
        return covers(pane, mouse) ? Qt::SizeAllCursor : Qt::CrossCursor;
    }

    bool press(Pane& pane, const PaneMouse& mouse) override {
        const std::optional<int> corner = corner_at(pane, mouse);
        if (!corner && !pane.content().contains(mouse.at.x, mouse.at.y)) return false;
        hold_ = {.start = mouse, .region = current(pane), .outside = !corner && !covers(pane, mouse)};
        if (corner) hold_.anchor = corners_of(hold_.region)[(*corner + 2) % 4];
        if (hold_.outside) hold_.anchor = Point{std::round(mouse.at.x), std::round(mouse.at.y)};
        return true;
    }

    void drag(Pane& pane, const PaneMouse& mouse) override {
        hold_.moved |= has_dragged(hold_.start, mouse);
        if (!hold_.moved) return;
        if (hold_.anchor) return place(pane, stretched(pane, *hold_.anchor, mouse));
        Rect moved = hold_.region;
        moved.x += whole_pixels(mouse.at.x - hold_.start.at.x);
        moved.y += whole_pixels(mouse.at.y - hold_.start.at.y);
        place(pane, moved);
    }

    void release(Pane& pane, const PaneMouse& mouse) override {
        if (hold_.outside && !hold_.moved) place(pane, centred_on(mouse.at, hold_.region.size()));
    }

    bool key(Pane& pane, int key) override {
        const QPoint way = arrow_direction(key);
        if (way.isNull()) return false;
        Rect moved = current(pane);
        moved.x += way.x() * divide_up(moved.width, 8);
        moved.y += way.y() * divide_up(moved.height, 8);
        place(pane, moved);
        return true;
    }

private:
    struct Hold {
        PaneMouse start;
        Rect region;
        bool outside = false;
        bool moved = false;
        /// The corner that stays while the region is resized.
        std::optional<Point> anchor;
    };

    static Rect stretched(const Pane& pane, Point anchor, const PaneMouse& mouse) {
        const int dx = whole_pixels(std::clamp(mouse.at.x, 0.0, pane.content().width()) - anchor.x);
        const int dy = whole_pixels(std::clamp(mouse.at.y, 0.0, pane.content().height()) - anchor.y);
        Size size{std::min(std::abs(dx), kLargestRegionSide), std::min(std::abs(dy), kLargestRegionSide)};
        if (mouse.modifiers.testFlag(Qt::ShiftModifier)) size.width = size.height = std::min(size.width, size.height);
        return {int(anchor.x) - (dx < 0 ? size.width : 0), int(anchor.y) - (dy < 0 ? size.height : 0), size.width,
                size.height};
    }

    Rect current(const Pane& pane) const {
        return fitted_region(region_of(model_).value_or(Rect{}), picture_size(pane));
    }
    void place(const Pane& pane, Rect region) { set_region_of(model_, fitted_region(region, picture_size(pane))); }

    bool covers(const Pane& pane, const PaneMouse& mouse) const {
        const Rect region = current(pane);
        return QRectF(region.x, region.y, region.width, region.height).contains(mouse.at.x, mouse.at.y);
    }

    std::optional<int> corner_at(const Pane& pane, const PaneMouse& mouse) const {
        const std::array<Point, 4> corners = corners_of(current(pane));
        for (int index = 0; index < std::ssize(corners); ++index) {
            if (pane.scale() * distance_between(corners[index], mouse.at) <= kGrabDistance) return index;
        }
        return std::nullopt;
    }

    DocumentModel& model_;
    Hold hold_;
    std::optional<Rect> put_away_;
};

}  // namespace

QAction* add_region_tool(DocumentView& view) {
    const auto tool = std::make_shared<RegionTool>(view.model());
    Pane* pane = &view.image_pane();
    QAction* action = view.image_frame().add_tool("tool-region", RegionTool::tr("Region spectrum"), tool, Qt::Key_M);
    action->setIconText(RegionTool::tr("Region"));
    QObject::connect(action, &QAction::toggled, pane,
                     [tool, pane](bool chosen) { chosen ? tool->take_out(*pane) : tool->put_away(); });
    QObject::connect(&view.model(), &DocumentModel::view_value_changed, pane, qOverload<>(&QWidget::update));
    // A project may have been saved with a region.
    action->setChecked(region_of(view.model()).has_value());
    return action;
}

QAction& region_action(const DocumentView& view) { return view.image_frame().action_of<RegionTool>(); }

}  // namespace wavelens
