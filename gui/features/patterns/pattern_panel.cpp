#include <QAction>
#include <QBoxLayout>
#include <QDockWidget>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QToolButton>
#include <QTreeView>

#include "engine/algorithms/patterns/cell.hpp"
#include "engine/algorithms/patterns/peak_table.hpp"
#include "engine/queries/pattern_survey.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/spectrum_pane.hpp"
#include "gui/features/patterns/descreen_edits.hpp"
#include "gui/features/patterns/pattern_tree.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/tables.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/job_kind.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

constexpr const char* kPatternTint = "pattern";
/// In the view state: the spectrum has been zoomed to the lattice, and is the user's from then on.
constexpr const char* kFramedKey = "peaks-framed";

/// Searches, and marks the views, only while it can be seen.
class PatternPanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(PatternPanel)

public:
    explicit PatternPanel(Workbench& workbench) : workbench_(workbench) {
        lay_out();
        connect(&workbench, &Workbench::current_document_changed, this, &PatternPanel::follow_document);
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &PatternPanel::take_selection);
        connect(tree_, &QStandardItemModel::itemChanged, this, &PatternPanel::take_tick);
        connect(locate_, &QAction::toggled, this, &PatternPanel::mark_views);
        connect(copy_, &QAction::triggered, this, &PatternPanel::copy_peaks);
        connect(export_, &QAction::triggered, this, &PatternPanel::export_peaks);
        follow_document();
    }

    void set_in_sight(bool in_sight) {
        if (std::exchange(in_sight_, in_sight) != in_sight) follow_document();
    }

    QLayout* make_controls() {
        auto* bar = new QHBoxLayout;
        bar->addWidget(summary_, 1);
        for (QAction* action : {locate_, copy_, export_}) bar->addWidget(text_button(action));
        return bar;
    }

private:
    void lay_out() {
        table_->setObjectName("pattern table");
        table_->setAccessibleName(tr("Patterns and their peaks"));
        table_->setModel(tree_);
        table_->setUniformRowHeights(true);
        table_->setAllColumnsShowFocus(true);
        table_->setFrameShape(QFrame::NoFrame);
        table_->setSortingEnabled(true);
        table_->sortByColumn(PatternTree::Name, Qt::AscendingOrder);
        table_->header()->setStretchLastSection(false);
        table_->header()->setDefaultSectionSize(fontMetrics().horizontalAdvance(tr("Confidence")) + 32);
        table_->header()->setSectionResizeMode(PatternTree::Name, QHeaderView::Stretch);
        table_->header()->moveSection(PatternTree::Spacing, PatternTree::Indices);
        summary_->setObjectName("pattern summary");
        answer_copy_key(table_, copy_);
        offer_sorting_menu(table_, table_->header());
        locate_->setIconText(tr("Locate"));
        copy_->setIconText(tr("Copy"));
        export_->setIconText(tr("CSV…"));
        locate_->setCheckable(true);
        locate_->setChecked(true);

        auto* column = new QVBoxLayout(this);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addWidget(table_);
        column->addWidget(cell_);
        cell_->setObjectName("unit cell");
        cell_->setContentsMargins(6, 2, 6, 2);
        cell_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }

    void follow_document() {
        workbench_.engine().cancel(this, "survey");
        survey_.reset();
        list(nullptr, tr("Open an image to see its patterns."));
        if (document_) document_->disconnect(this);
        if (view_) {
            view_->image_pane().disconnect(this);
            view_->spectrum_pane().remove_overlay(marks_.get());
        }
        document_ = in_sight_ ? workbench_.current_document() : nullptr;
        view_ = document_ ? &DocumentView::of(workbench_, *document_) : nullptr;
        if (!document_) return;
        view_->spectrum_pane().add_underlay(marks_);
        const auto offer_locating = [this] { locate_->setEnabled(view_->image_pane().takes_tints()); };
        connect(&view_->image_pane(), &ImagePane::picture_changed, this, offer_locating);
        offer_locating();
        connect(document_, &DocumentModel::changed, this, &PatternPanel::refresh);
        connect(document_, &DocumentModel::selection_changed, this, &PatternPanel::refresh);
        connect(document_, &DocumentModel::dragging_changed, this, &PatternPanel::refresh);
        refresh();
    }

    void refresh() {
        if (document_->dragging()) return;
        const PatternSurvey survey = survey_of(*document_);
        if (survey_ == survey) {
            show_ticks();
            frame_peaks();
            return mark_views();
        }
        survey_ = survey;
        list(nullptr, tr("Looking for patterns…"));
        workbench_.engine().submit(
            this, "survey", Succession::Interrupt, [survey](Session& session) { return survey.find(session); },
            [this, survey, ticket = ++newest_survey_](Outcome<PatternSet> outcome) {
                if (ticket != newest_survey_ || survey_ != survey) return;
                if (const auto* failure = std::get_if<Failure>(&outcome)) {
                    survey_.reset();
                    return list(nullptr,
                                failure->cancelled ? tr("The search was stopped.") : as_sentence(failure->message));
                }
                const auto found = std::make_shared<const PatternSet>(std::get<PatternSet>(std::move(outcome)));
                list(found, summary_of(*found));
            });
    }

    static QString summary_of(const PatternSet& found) {
        if (found.patterns.empty()) return tr("No pattern found.");
        const QString count =
            found.patterns.size() == 1 ? tr("1 pattern.") : tr("%1 patterns.").arg(found.patterns.size());
        return count + ' ' + tr("Select a row to see where it lives; tick it to remove it.");
    }

    /// That of one pattern, or else of the strongest lattice.
    static std::optional<UnitCell> first_cell(const PatternSet& found, std::optional<int> chosen) {
        for (int pattern = 0; pattern < std::ssize(found.patterns); ++pattern) {
            if (chosen.value_or(pattern) != pattern || found.patterns[pattern].kind != PatternKind::Lattice) continue;
            if (std::optional<UnitCell> cell = fit_cell(found, pattern)) return cell;
        }
        return std::nullopt;
    }

    void show_cell() {
        const std::optional<UnitCell> cell = found_ ? first_cell(*found_, chosen_.pattern) : std::nullopt;
        cell_->setVisible(cell.has_value());
        cell_->setText(cell ? tr("Primitive cell: %1").arg(to_qt(describe(*cell))) : QString());
    }

    void list(std::shared_ptr<const PatternSet> found, const QString& summary) {
        const QScopedValueRollback<bool> ours(updating_, true);
        found_ = std::move(found);
        chosen_ = {};
        const PatternSet& listed = found_ ? *found_ : PatternSet{};
        tree_->list(listed);
        table_->sortByColumn(table_->header()->sortIndicatorSection(), table_->header()->sortIndicatorOrder());
        table_->setColumnHidden(PatternTree::Spacing, !listed.calibration.metres_per_pixel());
        table_->setColumnHidden(PatternTree::Ruling, !listed.calibration.dpi || listed.calibration.pixel_size);
        table_->setColumnHidden(PatternTree::Indices, !first_cell(listed, std::nullopt));
        // With several patterns, the first one's peaks would push the others out of sight.
        if (listed.patterns.size() == 1 || tree_->rowCount() == 1) table_->expand(tree_->index(0, 0));
        summary_->setText(summary);
        for (QAction* action : {copy_, export_}) action->setEnabled(!listed.peaks.empty());
        show_ticks();
        frame_peaks();
        mark_views();
    }

    /// At atomic resolution, all of a lattice's peaks lie in a few screen pixels at the spectrum's centre.
    void frame_peaks() {
        // Of the outermost peak's distance. A lattice's finest orders are many and faint.
        constexpr double kReach = 1.3;
        constexpr double kFaintest = 0.05;
        if (!found_ || job_of(*document_).kind != JobKind::Lattice || document_->view_value(kFramedKey).toBool())
            return;
        double strongest = 0, reach = 0;
        for (const Peak& peak : found_->peaks) strongest = std::max(strongest, peak.amplitude);
        for (const Peak& peak : found_->peaks) {
            const bool counts = peak.role == PeakRole::Fundamental || peak.role == PeakRole::Harmonic;
            if (counts && peak.amplitude > kFaintest * strongest)
                reach = std::max({reach, kReach * std::abs(peak.frequency.x), kReach * std::abs(peak.frequency.y)});
        }
        SpectrumPane& pane = view_->spectrum_pane();
        if (reach == 0 || !pane.fitted()) return;
        document_->set_view_value(kFramedKey, true);
        if (reach < 0.5) pane.set_zoom(pane.zoom() * 0.5 / reach);
    }

    void show_ticks() {
        const QScopedValueRollback<bool> ours(updating_, true);
        for (int row = 0; row < tree_->rowCount(); ++row) {
            QStandardItem* item = tree_->item(row);
            if (!item->isCheckable()) continue;
            const int pattern = *PatternTree::choice_at(item->index()).pattern;
            item->setCheckState(removes_pattern(*document_, *found_, pattern) ? Qt::Checked : Qt::Unchecked);
        }
    }

    void take_tick(const QStandardItem* item) {
        if (updating_ || !item->isCheckable()) return;
        try {
            const std::shared_ptr<const PatternSet> found = found_;
            set_pattern_removed(*document_, *found, *PatternTree::choice_at(item->index()).pattern,
                                item->checkState() == Qt::Checked);
        } catch (const UsageError& error) {
            workbench_.show_message(Severity::Problem, as_sentence(error.what()));
            show_ticks();
        }
    }

    void take_selection() {
        if (updating_ || !found_) return;
        chosen_ = PatternTree::choice_at(table_->selectionModel()->selectedRows().value(0));
        mark_views();
        if (chosen_.peak) bring_into_view(found_->peaks[*chosen_.peak].frequency);
        // The spectrum shows a step's input, which has the peaks, only while that step is selected.
        if (const std::optional<int> step = descreen_step(*document_)) document_->select_step(*step);
    }

    void bring_into_view(Point frequency) {
        SpectrumPane& pane = view_->spectrum_pane();
        const auto in_view = [&](Point point) { return pane.room().contains(pane.to_widget(point)); };
        if (!in_view(frequency) && !in_view({-frequency.x, -frequency.y})) pane.centre_on(frequency);
    }

    void select_peak(int peak) {
        const QModelIndex index = tree_->index_of({.peak = peak});
        table_->setCurrentIndex(index);
        table_->scrollTo(index);
    }

    void mark_views() {
        marks_->show(found_, chosen_);
        show_cell();
        if (!view_) return;
        view_->spectrum_pane().update();
        ImagePane& pane = view_->image_pane();
        if (!chosen_.pattern || !locate_->isChecked()) return pane.remove_tint(kPatternTint);
        QColor colour = pattern_colour(chosen_.pattern);
        colour.setAlphaF(0.45F);
        const auto map = [survey = *survey_, pattern = *chosen_.pattern](Session& session, const Document& shown,
                                                                         int steps) {
            return survey.locate(session, pattern, shown, steps);
        };
        pane.set_tint(kPatternTint, {map, colour});
    }

    void copy_peaks() { copy_table(workbench_, peak_table(*found_)); }

    void export_peaks() {
        export_table(workbench_, tr("Export the peaks"), path_named_after(*document_, "-peaks.csv"),
                     peak_table(*found_));
    }

    Workbench& workbench_;
    bool in_sight_ = false;
    /// Both are null while the panel is out of sight.
    QPointer<DocumentModel> document_;
    QPointer<DocumentView> view_;

    /// What is listed, or being looked for.
    std::optional<PatternSurvey> survey_;
    int newest_survey_ = 0;
    std::shared_ptr<const PatternSet> found_;
    PeakChoice chosen_;
    /// While the table changes without the user's doing.
    bool updating_ = false;

    std::shared_ptr<PeakMarks> marks_ = std::make_shared<PeakMarks>([this](int peak) { select_peak(peak); });
    PatternTree* tree_ = new PatternTree(this);
    QTreeView* table_ = new QTreeView;
    QLabel* summary_ = eliding_label();
    QLabel* cell_ = eliding_label();
    QAction* locate_ = new QAction(icon("image"), tr("Colour the picture where the selected pattern lives"), this);
    QAction* copy_ = new QAction(icon("copy"), tr("Copy the peaks"), this);
    QAction* export_ = new QAction(icon("export"), tr("Export the peaks as CSV…"), this);
};

void install_pattern_panel(Workbench& workbench) {
    auto* panel = new PatternPanel(workbench);
    QDockWidget* dock = workbench.add_panel("patterns", PatternPanel::tr("Patterns"), panel, Qt::BottomDockWidgetArea,
                                            PanelRole::Patterns);
    QObject::connect(dock, &QDockWidget::visibilityChanged, panel, &PatternPanel::set_in_sight);
    add_to_title_bar(dock, panel->make_controls());
    QAction* action = workbench.add_command(Menu::Measure, PatternPanel::tr("Patterns and pea&ks"), "patterns",
                                            [dock](DocumentModel& /*document*/) { show_panel(*dock); });
    action->setShortcut(Qt::CTRL | Qt::Key_K);
    action->setIconText(PatternPanel::tr("Spacings"));
    set_tool_tip_with_keys(action, PatternPanel::tr("List each lattice or screen with its peaks' spacings"));
    workbench.add_button(action, CommandRole::Spacings);
}

const Registered<Extension> kPatternPanel([] { return Extension{.order = 30, .install = install_pattern_panel}; });

}  // namespace

}  // namespace wavelens
