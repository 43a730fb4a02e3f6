// While a strain map is the chosen step, its reflections are clicked on the spectrum and its reference is dragged on
// the image.

#include <QAction>
#include <QBoxLayout>
#include <QCoreApplication>
#include <QLabel>
#include <QPainterPath>
#include <QToolBar>
#include <QToolButton>
#include <array>

#include "engine/algorithms/patterns/frequency.hpp"
#include "engine/ops/lattice/strain.hpp"
#include "engine/ops/region.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/pane_frame.hpp"
#include "gui/canvas/spectrum_pane.hpp"
#include "gui/features/analysis/peak_picking.hpp"
#include "gui/features/microscopy/span_tool.hpp"
#include "gui/features/tools/mask_editor.hpp"
#include "gui/model/document_model.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// In widget pixels.
constexpr double kReflectionRadius = 8;
constexpr std::array kReflectionColours = {kChosenColour, QColor(255, 120, 220)};
constexpr QColor kReferenceColour(90, 230, 120);

std::optional<int> chosen_strain(const DocumentModel& model) {
    const int index = model.selected_step();
    const bool is_one = index >= 0 && index < model.recipe().size() && model.recipe()[index].is_a("strain");
    return is_one && model.recipe()[index].enabled ? std::optional(index) : std::nullopt;
}

void edit_strain(DocumentModel& model, const std::function<void(Step&)>& change) {
    const std::optional<int> index = chosen_strain(model);
    if (!index) return;
    Step step = model.recipe()[*index];
    change(step);
    model.replace_step(*index, std::move(step));
}

class ReflectionTool : public PaneTool {
    Q_DECLARE_TR_FUNCTIONS(ReflectionTool)

public:
    explicit ReflectionTool(DocumentView& view) : view_(view) {}

    QString hint() const override { return tr("Click a reflection, or drag a ring onto it."); }
    bool picks_peaks() const override { return true; }
    bool precedes_overlays() const override { return true; }

    void paint(QPainter& painter, const Pane& pane) override {
        std::vector<Point> shown = reflections();
        if (held_ && *held_ < std::ssize(shown) && pane.mouse()) shown[*held_] = pane.mouse()->at;
        for (std::size_t which = 0; which < shown.size(); ++which) {
            QPainterPath path;
            for (const Point side : {shown[which], mirrored(shown[which])})
                path.addEllipse(pane.to_widget(side), kReflectionRadius, kReflectionRadius);
            draw_outline(painter, path, kReflectionColours.at(which), 1.5);
        }
    }

    std::vector<Caption> captions(const Pane& /*pane*/) const override {
        std::vector<Caption> names(reflections().size());
        for (std::size_t which = 0; which < names.size(); ++which)
            names[which] = {QString("g%1").arg(which + 1), kReflectionColours.at(which)};
        return names;
    }

    bool press(Pane& pane, const PaneMouse& mouse) override {
        const std::vector<Point> shown = reflections();
        for (int which = 0; which < std::ssize(shown); ++which) {
            if (frequency::separation(shown[which], mouse.at) * pane.scale() <= kReflectionRadius) held_ = which;
        }
        return MaskEditor(view_).can_start_at(mouse);
    }

    void release(Pane& /*pane*/, const PaneMouse& mouse) override {
        const std::optional<int> held = std::exchange(held_, std::nullopt);
        if (!MaskEditor(view_).can_start_at(mouse)) return;
        pick_peak(view_, mouse, [&pane = view_.spectrum_pane(), held](Point peak) {
            if (auto* tool = dynamic_cast<ReflectionTool*>(pane.tool())) tool->accept(peak, held);
        });
    }

private:
    /// Fewer than two where the step has found none.
    std::vector<Point> reflections() const {
        const DocumentModel& model = view_.model();
        if (const std::optional<int> index = chosen_strain(model)) {
            const Step& step = model.recipe()[*index];
            if (std::ranges::all_of(std::array{"fx1", "fy1", "fx2", "fy2"},
                                    [&](const char* name) { return step.is_set(name); }))
                return {{step.number("fx1"), step.number("fy1")}, {step.number("fx2"), step.number("fy2")}};
            if (const auto found = result_of(model.outcome().reports, *index, kStrainReflections))
                return {found->begin(), found->end()};
        }
        return first_ ? std::vector{*first_} : std::vector<Point>();
    }

    /// A click replaces the reflection that is nearer to it in direction, which keeps the two apart.
    void accept(Point peak, std::optional<int> held) {
        SpectrumPane& pane = view_.spectrum_pane();
        std::vector<Point> pair = reflections();
        if (pair.empty() || (pair.size() == 1 && held)) {
            first_ = peak;
            return pane.set_notice(tr("Now click a second peak, in another direction."));
        }
        if (pair.size() == 1) {
            pair.push_back(peak);
        } else {
            pair[held.value_or(
                int{frequency::angle_between(pair[1], peak) < frequency::angle_between(pair[0], peak)})] = peak;
        }
        if (frequency::angle_between(pair[0], pair[1]) < kLeastTurn)
            return pane.set_notice(tr("That peak is in line with the other. Choose one in another direction."));
        first_.reset();
        pane.set_notice({});
        edit_strain(view_.model(), [&](Step& step) { set_peak_pair(step, pair[0], pair[1]); });
    }

    DocumentView& view_;
    std::optional<int> held_;
    std::optional<Point> first_;
};

class ReferenceTool : public PaneTool {
    Q_DECLARE_TR_FUNCTIONS(ReferenceTool)

public:
    explicit ReferenceTool(DocumentView& view) : view_(view), model_(view.model()) {}

    QString hint() const override { return tr("Drag over a part that has no strain."); }

    void paint(QPainter& painter, const Pane& pane) override {
        if (const std::optional<Span> box = reference())
            draw_span(painter, pane, *box, SpanKind::Box, kReferenceColour);
    }

    std::vector<Caption> captions(const Pane& /*pane*/) const override {
        if (!reference()) return {};
        return {{tr("Reference"), kReferenceColour}};
    }

    std::optional<QCursor> hover(Pane& pane, const PaneMouse& mouse) override {
        const std::optional<Span> box = reference();
        if (box && SpanHold::at(pane, mouse, *box, SpanKind::Box)) return Qt::SizeAllCursor;
        return input() ? std::optional<QCursor>(Qt::CrossCursor) : std::nullopt;
    }

    bool press(Pane& pane, const PaneMouse& mouse) override {
        const std::optional<Span> box = reference();
        hold_ = box ? SpanHold::at(pane, mouse, *box, SpanKind::Box) : std::nullopt;
        if (!hold_ && input() && pane.content().contains(mouse.at.x, mouse.at.y))
            hold_ = SpanHold::starting(mouse, SpanKind::Box);
        if (hold_) model_.begin_drag();
        return hold_.has_value();
    }

    void drag(Pane& pane, const PaneMouse& mouse) override {
        const std::optional<Span> span = hold_->dragged_to(pane, mouse);
        const std::optional<Input> into = input();
        if (!span || !into) return;
        const Rect box = moved(*span, into->placement).box_in(into->size);
        if (box.empty()) return;
        edit_strain(model_, [&](Step& step) {
            step.set_text("reference", fmt::format("{} {} {} {}", box.x, box.y, box.width, box.height));
        });
    }

    void release(Pane& /*pane*/, const PaneMouse& /*mouse*/) override { model_.end_drag(); }

private:
    struct Input {
        /// Of the pixels on show, in the step's input.
        Placement placement;
        Size size;
    };

    static Span moved(Span span, const Placement& placement) {
        const auto corner = [&](Point at) {
            return frequency::sum(placement.source_of({at.x - 0.5, at.y - 0.5}), {0.5, 0.5});
        };
        return {corner(span.from), corner(span.to)};
    }

    /// Nothing where a box on the picture on show is no box in it.
    std::optional<Input> input() const {
        const std::optional<int> index = chosen_strain(model_);
        if (!index) return std::nullopt;
        const std::vector<Plan> plans = settled_plans(model_.document(), model_.outcome().reports);
        const Placement placement = placement_between(plans, view_.image_pane().values().step_count, *index);
        if (placement.type == Placement::Type::Unknown || placement.matrix[0] * placement.matrix[1] != 0)
            return std::nullopt;
        if (!placement.moves_pixels()) {
            const QRectF shown = view_.image_pane().content();
            return Input{placement, {qRound(shown.width()), qRound(shown.height())}};
        }
        return Input{placement, plans[*index].output.size};
    }

    std::optional<Span> reference() const {
        const std::optional<Input> into = input();
        try {
            const auto box = into ? region_in(model_.recipe()[model_.selected_step()], "reference") : std::nullopt;
            if (!box) return std::nullopt;
            const Point corner{double(box->x), double(box->y)};
            return moved({corner, {corner.x + box->width, corner.y + box->height}}, into->placement.inverse());
        } catch (const UsageError&) {
            // The form says what is wrong with the text.
            return std::nullopt;
        }
    }

    DocumentView& view_;
    DocumentModel& model_;
    std::optional<SpanHold> hold_;
};

void take_strain_tools(DocumentView& view) {
    view.spectrum_pane().set_tool(std::make_shared<ReflectionTool>(view));
    view.image_pane().set_tool(std::make_shared<ReferenceTool>(view));
}

void attach_strain_tools(DocumentView& view) {
    struct State {
        bool chosen = false;
        /// The spectrum's tool before ours.
        QAction* former = nullptr;
    };
    // A project that opens on its strain map waits to be asked, since a click with these tools changes the map.
    const auto state = std::make_shared<State>(State{chosen_strain(view.model()).has_value()});
    const auto follow = [&view, state] {
        const bool chosen = chosen_strain(view.model()).has_value();
        if (std::exchange(state->chosen, chosen) == chosen) return;
        if (chosen) {
            for (QAction* action : view.spectrum_frame().tool_bar().actions()) {
                if (action->isChecked()) state->former = action;
            }
            return take_strain_tools(view);
        }
        if (dynamic_cast<ReferenceTool*>(view.image_pane().tool()) != nullptr) view.image_pane().set_tool(nullptr);
        if (dynamic_cast<ReflectionTool*>(view.spectrum_pane().tool()) == nullptr) return;
        view.spectrum_pane().set_tool(nullptr);
        if (state->former != nullptr) state->former->setChecked(true);
    };
    QObject::connect(&view.model(), &DocumentModel::changed, &view, follow);
    QObject::connect(&view.model(), &DocumentModel::selection_changed, &view, follow);
    QObject::connect(&view.model(), &DocumentModel::outcome_changed, &view.spectrum_pane(),
                     qOverload<>(&QWidget::update));
}

QWidget* make_strain_editor(Workbench& workbench, DocumentModel& document, int /*step*/) {
    auto* editor = new QWidget;
    auto* column = new QVBoxLayout(editor);
    column->setContentsMargins({});
    column->addWidget(quiet_label(Workbench::tr(
        "Drag over a part of the image that has no strain. To use other reflections, click them on the spectrum.")));
    auto* row = new QHBoxLayout;
    column->addLayout(row);
    const auto add_button = [&](const char* icon_name, const QString& text, const QString& help,
                                const std::function<void()>& run) {
        row->addWidget(text_button(make_action(editor, icon_name, text, help, run)));
    };
    add_button("strain", Workbench::tr("Show the marks"),
               Workbench::tr("Bring the reflections and the reference back after another tool"),
               [&workbench, &document] {
                   if (chosen_strain(document)) take_strain_tools(DocumentView::of(workbench, document));
               });
    add_button("reset", Workbench::tr("Strongest peaks"), Workbench::tr("Let the step choose its two reflections"),
               [&document] {
                   edit_strain(document, [](Step& step) {
                       for (const char* name : {"fx1", "fy1", "fx2", "fy2"}) step.unset(name);
                   });
               });
    row->addStretch();
    return editor;
}

void add_strain_command(Workbench& workbench) {
    const auto run = [&workbench](DocumentModel& model) {
        const std::optional<int> known = step_named(model, "strain");
        const int index = known ? *known : model.add_step(Step(find_operation("strain")));
        model.set_step_enabled(index, true);
        model.select_step(index);
        DocumentView& view = DocumentView::of(workbench, model);
        view.set_image_mode(ImageMode::Result);
        take_strain_tools(view);
        show_panel(workbench.panel(PanelRole::Recipe));
        const auto filters = [](const Step& step) { return step.enabled && step.is_a("lattice"); };
        if (std::ranges::any_of(std::span(model.recipe().steps()).first(index), filters)) {
            workbench.show_message(
                Severity::Note,
                Workbench::tr("The lattice mask before it evens out the strain. Switch it off for true values."));
        }
    };
    workbench.add_button(workbench.add_command(Menu::Measure, Workbench::tr("&Strain map"), "strain", run),
                         CommandRole::Strain);
}

const Registered<ViewExtension> kStrainTools([] { return ViewExtension{.order = 90, .attach = attach_strain_tools}; });
const Registered<StepEditor> kStrainEditor([] {
    return StepEditor{.operation = "strain", .make = make_strain_editor};
});
const Registered<Extension> kStrainCommand([] { return Extension{.order = 63, .install = add_strain_command}; });

}  // namespace
}  // namespace wavelens
