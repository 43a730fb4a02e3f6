#include "gui/features/microscopy/span_tool.hpp"

#include <QCoreApplication>
#include <QPainterPath>
#include <algorithm>
#include <cmath>

#include "engine/algorithms/patterns/frequency.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/pane_frame.hpp"
#include "gui/features/tools/mask_shape.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/model/table_model.hpp"

namespace wavelens {
namespace {

constexpr int kMostSpans = 200;
/// In widget pixels.
constexpr double kArrowLength = 11;
constexpr QColor kOtherSpanColour(255, 255, 255, 220);

/// The span as seen from each of its ends or corners, which is then its `to`.
std::vector<Span> from_each_handle(Span span, SpanKind kind) {
    std::vector<Span> turned{span, {span.to, span.from}};
    const Point third{span.from.x, span.to.y}, fourth{span.to.x, span.from.y};
    if (kind == SpanKind::Box) turned.insert(turned.end(), {{third, fourth}, {fourth, third}});
    return turned;
}

QRectF rect_of(Span span) {
    return QRectF(QPointF(span.from.x, span.from.y), QPointF(span.to.x, span.to.y)).normalized();
}

class SpanTool : public PaneTool {
    Q_DECLARE_TR_FUNCTIONS(SpanTool)

public:
    SpanTool(DocumentView& view, SpanKind kind) : view_(view), kind_(kind) {}

    QString hint() const override {
        return kind_ == SpanKind::Line ? tr("Drag out a line. Shift keeps it level, upright or diagonal.")
                                       : tr("Drag out a region. Shift keeps it square.");
    }

    void paint(QPainter& painter, const Pane& pane) override {
        const Spans spans = spans_of(view_.model(), kind_);
        for (int index = 0; index < std::ssize(spans.all); ++index) {
            if (index == spans.chosen && kind_ == SpanKind::Line) draw_width(painter, pane, spans.all[index]);
            draw_span(painter, pane, spans.all[index], kind_, index == spans.chosen ? kChosenColour : kOtherSpanColour);
        }
    }

    std::vector<Caption> captions(const Pane& /*pane*/) const override {
        const Spans spans = spans_of(view_.model(), kind_);
        if (spans.chosen < 0) return {};
        QString text = (kind_ == SpanKind::Line ? tr("Line %1") : tr("Region %1")).arg(spans.chosen + 1);
        const Calibration& calibration = view_.image_pane().calibration();
        const Table lines = line_table(spans.all, calibration);
        const Column& length = lines.columns[calibration.reciprocal_pixel ? 2 : 1];
        if (const auto amount = number_in(length.cell(spans.chosen)); amount && kind_ == SpanKind::Line)
            text += ": " + number_text(length, *amount) + ' ' + to_qt(length.unit);
        return {{text, kChosenColour}};
    }

    std::optional<QCursor> hover(Pane& pane, const PaneMouse& mouse) override {
        return held_at(pane, mouse) ? Qt::SizeAllCursor : Qt::CrossCursor;
    }

    bool press(Pane& pane, const PaneMouse& mouse) override {
        Spans spans = spans_of(view_.model(), kind_);
        held_ = held_at(pane, mouse);
        if (held_) {
            spans.chosen = held_->first;
            set_spans_of(view_.model(), kind_, spans);
        } else if (pane.content().contains(mouse.at.x, mouse.at.y) && std::ssize(spans.all) < kMostSpans) {
            held_ = {static_cast<int>(spans.all.size()), SpanHold::starting(mouse, kind_)};
        }
        return held_.has_value();
    }

    void drag(Pane& pane, const PaneMouse& mouse) override {
        const std::optional<Span> span = held_->second.dragged_to(pane, mouse);
        if (!span) return;
        Spans spans = spans_of(view_.model(), kind_);
        spans.chosen = std::min(held_->first, static_cast<int>(spans.all.size()));
        (spans.chosen < std::ssize(spans.all) ? spans.all[spans.chosen] : spans.all.emplace_back()) = *span;
        set_spans_of(view_.model(), kind_, spans);
    }

    bool takes_delete() const override { return true; }

    bool key(Pane& /*pane*/, int key) override {
        if (key != Qt::Key_Delete && key != Qt::Key_Backspace) return false;
        remove_chosen_span(view_.model(), kind_);
        return true;
    }

private:
    void draw_width(QPainter& painter, const Pane& pane, Span line) const {
        const int width = line_width_of(view_.model());
        const Point run = frequency::sum(line.to, line.from, -1);
        if (width == 1 || run == Point()) return;
        const QPointF side = QPointF(-run.y, run.x) * (width * pane.scale() / 2 / frequency::length(run));
        const QPointF from = pane.to_widget(line.from), to = pane.to_widget(line.to);
        QPainterPath band;
        band.addPolygon(QPolygonF({from + side, to + side, to - side, from - side, from + side}));
        draw_outline(painter, band, kChosenColour, 0.7);
    }

    /// Handles come before the rest, and the chosen span before the others.
    std::optional<std::pair<int, SpanHold>> held_at(const Pane& pane, const PaneMouse& mouse) const {
        // With Ctrl, one can be started on top of another.
        if (mouse.modifiers.testFlag(Qt::ControlModifier)) return std::nullopt;
        const Spans spans = spans_of(view_.model(), kind_);
        std::optional<std::pair<int, SpanHold>> best;
        const auto rank = [&](int index, const SpanHold& hold) {
            return std::pair(hold.resizes(), index == spans.chosen);
        };
        for (int index = 0; index < std::ssize(spans.all); ++index) {
            const std::optional<SpanHold> hold = SpanHold::at(pane, mouse, spans.all[index], kind_);
            if (hold && (!best || rank(index, *hold) >= rank(best->first, best->second))) best = {index, *hold};
        }
        return best;
    }

    DocumentView& view_;
    SpanKind kind_;
    std::optional<std::pair<int, SpanHold>> held_;
};

}  // namespace

const char* spans_key(SpanKind kind) { return kind == SpanKind::Line ? "measure-lines" : "measure-boxes"; }

Spans spans_of(const DocumentModel& model, SpanKind kind) {
    // The chosen one's index, and then four numbers for each.
    const QStringList numbers = model.view_value(spans_key(kind)).toString().split(' ');
    const auto place = [&](int index) {
        const double number = numbers[index].toDouble();
        return number > 0 ? std::min<double>(number, kMaxImageSide) : 0;
    };
    Spans spans;
    for (int first = 1; first + 3 < numbers.size() && std::ssize(spans.all) < kMostSpans; first += 4)
        spans.all.push_back({{place(first), place(first + 1)}, {place(first + 2), place(first + 3)}});
    spans.chosen = std::min(std::max(numbers[0].toInt(), 0), static_cast<int>(spans.all.size()) - 1);
    return spans;
}

void set_spans_of(DocumentModel& model, SpanKind kind, const Spans& spans) {
    std::string text = std::to_string(spans.chosen);
    for (const auto& [from, to] : spans.all)
        text += fmt::format(" {:.3f} {:.3f} {:.3f} {:.3f}", from.x, from.y, to.x, to.y);
    model.set_view_value(spans_key(kind), to_qt(text));
}

void remove_chosen_span(DocumentModel& model, SpanKind kind) {
    Spans spans = spans_of(model, kind);
    if (spans.chosen < 0) return;
    spans.all.erase(spans.all.begin() + spans.chosen);
    set_spans_of(model, kind, spans);
}

int line_width_of(const DocumentModel& model) {
    return std::clamp(model.view_value(kLineWidthKey).toInt(), 1, kWidestProfile);
}

std::optional<SpanHold> SpanHold::at(const Pane& pane, const PaneMouse& mouse, Span span, SpanKind kind) {
    const double reach = kGrabDistance / pane.scale();
    for (const Span turned : from_each_handle(span, kind)) {
        if (distance_between(turned.to, mouse.at) <= reach) return SpanHold(turned, kind, mouse, true, turned != span);
    }
    const Point run = frequency::sum(span.to, span.from, -1), offset = frequency::sum(mouse.at, span.from, -1);
    const double along = std::clamp(frequency::dot(offset, run) / frequency::dot(run, run), 0.0, 1.0);
    const bool on_it = kind == SpanKind::Box ? rect_of(span).contains(mouse.at.x, mouse.at.y)
                                             : distance_between(offset, frequency::scaled(run, along)) <= reach / 2;
    return on_it ? std::optional(SpanHold(span, kind, mouse, false)) : std::nullopt;
}

std::optional<Span> SpanHold::dragged_to(const Pane& pane, const PaneMouse& mouse) {
    moved_ |= has_dragged(start_, mouse);
    if (!moved_) return std::nullopt;
    const double width = pane.content().width(), height = pane.content().height();
    Point shift = frequency::sum(mouse.at, start_.at, -1);
    Span span = span_;
    if (resizes_) {
        Point run = frequency::sum(frequency::sum(span.to, shift), span.from, -1);
        if (mouse.modifiers.testFlag(Qt::ShiftModifier)) {
            const double longer = std::max(std::abs(run.x), std::abs(run.y));
            const auto tidy = [&](double side) {
                return kind_ == SpanKind::Line && std::abs(side) < 0.4 * longer ? 0 : std::copysign(longer, side);
            };
            run = {tidy(run.x), tidy(run.y)};
        }
        span.to = frequency::sum(span.from, run);
    } else {
        const QRectF box = rect_of(span);
        shift = {std::max(std::min(shift.x, width - box.right()), -box.left()),
                 std::max(std::min(shift.y, height - box.bottom()), -box.top())};
        span = {frequency::sum(span.from, shift), frequency::sum(span.to, shift)};
    }
    for (Point* end : {&span.from, &span.to}) {
        *end = {std::clamp(end->x, 0.0, width), std::clamp(end->y, 0.0, height)};
        if (kind_ == SpanKind::Box) *end = {std::round(end->x), std::round(end->y)};
    }
    // A line keeps its direction, whichever end is held.
    if (kind_ == SpanKind::Line && backwards_) std::swap(span.from, span.to);
    return kind_ == SpanKind::Box && rect_of(span).isEmpty() ? std::nullopt : std::optional(span);
}

void draw_span(QPainter& painter, const Pane& pane, Span span, SpanKind kind, const QColor& colour) {
    const QRectF box = pane.transform().mapRect(rect_of(span));
    const QLineF line(pane.to_widget(span.from), pane.to_widget(span.to));
    QPainterPath path(line.p1());
    kind == SpanKind::Box ? path.addRect(box) : path.lineTo(line.p2());
    if (kind == SpanKind::Line && line.length() > 3 * kArrowLength) {
        const QPointF back = (line.p1() - line.p2()) * (kArrowLength / line.length());
        const QPointF tip = line.p2() + back / 3, side(back.y() / 2, -back.x() / 2);
        path.addPolygon(QPolygonF({tip + back + side, tip, tip + back - side}));
    }
    draw_outline(painter, path, colour, 1.4);
    for (const Span turned : from_each_handle(span, kind)) draw_handle(painter, pane.to_widget(turned.to), colour);
}

QAction* add_span_tool(DocumentView& view, SpanKind kind) {
    const auto tool = std::make_shared<SpanTool>(view, kind);
    return kind == SpanKind::Line
               ? view.image_frame().add_tool("tool-ruler", SpanTool::tr("Ruler"), tool, Qt::Key_D)
               : view.image_frame().add_tool("tool-statistics", SpanTool::tr("Statistics"), tool, Qt::Key_T);
}

}  // namespace wavelens
