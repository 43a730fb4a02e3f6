#include <QAction>
#include <QBoxLayout>
#include <QCoreApplication>
#include <QPainter>
#include <QPainterPath>
#include <QToolButton>
#include <algorithm>
#include <cmath>

#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/pane_frame.hpp"
#include "gui/features/book/page_tools.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/page_edits.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

/// How far from the picture's top and bottom the line's handles are, as a share of its height.
constexpr double kFoldHandleInset = 0.1;

/// Shows the whole scan, with the line along which `split` cuts it. The recipe changes when the line is let go.
class FoldTool : public PaneTool {
    Q_DECLARE_TR_FUNCTIONS(FoldTool)

public:
    explicit FoldTool(DocumentView& view) : model_(view.model()), pane_(view.image_pane()) {
        QObject::connect(&model_, &DocumentModel::changed, &connections_, [this] { follow(); });
        QObject::connect(&model_, &DocumentModel::outcome_changed, &connections_, [this] { follow(); });
        QObject::connect(&pane_, &Pane::tool_changed, &connections_, [this] { follow(); });
    }

    QString hint() const override {
        return !held_ && !shown_fold() && model_.outcome_is_current()
                   ? tr("This scan is one page. Click where its fold is, to make it two.")
                   : tr("Drag the fold to its place, or one of its ends to slant it.");
    }
    bool precedes_overlays() const override { return true; }

    void paint(QPainter& painter, const Pane& /*pane*/) override {
        const std::optional<Fold> fold = held_ ? held_ : shown_fold();
        if (!fold) return;
        QPainterPath line(place(*fold, 0));
        line.lineTo(place(*fold, 1));
        draw_outline(painter, line, kChosenColour, 2);
        for (const double down : {kFoldHandleInset, 1 - kFoldHandleInset})
            draw_handle(painter, place(*fold, down), kChosenColour);
    }

    std::optional<QCursor> hover(Pane& /*pane*/, const PaneMouse& mouse) override {
        return end_at(mouse) ? Qt::SizeAllCursor : Qt::SplitHCursor;
    }

    bool press(Pane& pane, const PaneMouse& mouse) override {
        if (!pane.content().contains(mouse.at.x, mouse.at.y) || !step()) return false;
        held_end_ = end_at(mouse);
        held_ = shown_fold().value_or(Fold());
        drag(pane, mouse);
        return true;
    }

    void drag(Pane& pane, const PaneMouse& mouse) override {
        if (!held_ || !step()) return;
        const double height = pane.content().height();
        double through = mouse.at.y / height;
        if (held_end_) {
            through = *held_end_;
            const double other = 1 - through;
            const double slope = (mouse.at.x - column_at(*held_, other)) / ((through - other) * height);
            const Parameter& slant = model_.recipe()[*step()].operation().parameter("slant");
            held_->slant = std::clamp(to_degrees(std::atan(slope)), slant.minimum, slant.maximum);
        }
        held_->column = std::clamp(held_->column + mouse.at.x - column_at(*held_, through), 1.0,
                                   std::max(1.0, pane.content().width() - 1));
        pane.update();
    }

    void release(Pane& /*pane*/, const PaneMouse& /*mouse*/) override {
        const std::optional<Fold> fold = std::exchange(held_, std::nullopt);
        if (!fold) return;
        correct(step(), tr("move the fold"), [&](Step& split) {
            split.unset("pages");
            split.set("fold", std::round(fold->column));
            split.set("slant", std::round(100 * fold->slant) / 100);
        });
    }

    /// Beside the tools, while this one is chosen.
    QWidget* make_options() {
        auto* options = new QWidget;
        options->setAccessibleName(tr("Choices for the fold"));
        auto* row = new QHBoxLayout(options);
        row->setContentsMargins({});
        row->setSpacing(4);
        const auto add = [&](const char* name, const QString& text, const QString& tip,
                             const std::function<void()>& run) {
            auto* action = new QAction(text, options);
            action->setObjectName(name);
            action->setToolTip(tip);
            QObject::connect(action, &QAction::triggered, &connections_, run);
            QToolButton* button = text_button(action);
            button->setAutoRaise(false);
            row->addWidget(button);
        };
        const auto set_pages = [this](const char* pages) {
            correct(step(), tr("change the fold"), [pages](Step& split) {
                for (const char* name : {"fold", "slant"}) split.unset(name);
                split.set_text("pages", pages);
            });
        };
        add("no fold", tr("No fold"), tr("Keep this scan as one page"), [=] { set_pages("1"); });
        add("find fold", tr("Find it"), tr("Look for this scan's fold again"), [=] { set_pages("auto"); });
        add("turn scan", tr("Turn scan"), tr("Turn the whole scan a quarter to the left, before it is split"),
            [this] { turn_scan(); });
        return options;
    }

private:
    struct Fold {
        /// At half the picture's height.
        double column = 0;
        /// In degrees; its top leans left.
        double slant = 0;
    };

    std::optional<int> step() const { return page_step(model_, "split"); }

    void follow() {
        if (pane_.tool() != this) return;
        pane_.show_input_of(step());
        pane_.update();
    }

    std::optional<Fold> shown_fold() const {
        if (!step()) return std::nullopt;
        const Step& given = model_.recipe()[*step()];
        if (!given.is_set("fold") && !model_.outcome_is_current()) return std::nullopt;
        const Step& split =
            given.is_set("fold") ? given : settled_step(model_.recipe().steps(), *step(), model_.outcome().reports);
        if (!split.enabled || !split.is_set("fold") || split.text("pages") == "1") return std::nullopt;
        return Fold{split.number("fold"), split.is_set("slant") ? split.number("slant") : 0};
    }

    /// `down` is a share of the picture's height.
    double column_at(const Fold& fold, double down) const {
        return fold.column + (down - 0.5) * pane_.content().height() * std::tan(to_radians(fold.slant));
    }

    QPointF place(const Fold& fold, double down) const {
        return pane_.to_widget({column_at(fold, down), down * pane_.content().height()});
    }

    std::optional<double> end_at(const PaneMouse& mouse) const {
        const std::optional<Fold> fold = shown_fold();
        for (const double down : {kFoldHandleInset, 1 - kFoldHandleInset}) {
            if (fold && QLineF(place(*fold, down), mouse.position).length() <= 1.5 * kGrabDistance) return down;
        }
        return std::nullopt;
    }

    void turn_scan() {
        const std::optional<int> upright = page_step(model_, "upright");
        if (!upright)
            return pane_.set_notice(tr("Add the step Set upright before Split spread, to turn single scans."));
        const Step& found = settled_step(model_.recipe().steps(), *upright, model_.outcome().reports);
        const int angle = found.enabled && found.is_set("angle") ? std::stoi(found.text("angle")) : 0;
        correct(upright, tr("turn the scan"),
                [=](Step& step) { step.set_text("angle", std::to_string((angle + 90) % 360)); });
    }

    void correct(std::optional<int> index, const QString& text, const std::function<void(Step&)>& change) {
        try {
            if (index) correct_page(model_, *index, text, change);
        } catch (const UsageError& error) {
            pane_.set_notice(as_sentence(error.what()));
        }
        pane_.update();
    }

    DocumentModel& model_;
    ImagePane& pane_;
    std::optional<Fold> held_;
    /// Where on the line it is held, if by a handle.
    std::optional<double> held_end_;
    /// Ends them with the tool.
    QObject connections_;
};

}  // namespace

PageTool add_fold_tool(DocumentView& view) {
    const auto tool = std::make_shared<FoldTool>(view);
    return {view.image_frame().add_tool("tool-fold", FoldTool::tr("Fold"), tool), tool->make_options()};
}

}  // namespace wavelens
