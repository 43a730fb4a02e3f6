// The Particles panel: filters, table and histogram, tied to the current tab's picture.

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QDockWidget>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSplitter>
#include <QTableView>
#include <QToolButton>

#include "engine/ops/shape/keep_particles.hpp"
#include "engine/project/presets.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/features/particles/particle_filter_form.hpp"
#include "gui/features/particles/particle_histogram.hpp"
#include "gui/features/particles/particle_overlay.hpp"
#include "gui/features/particles/particle_tracker.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/model/table_model.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/tables.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

// Keys of the document's view state.
constexpr const char* kParticleFilterKey = "particles.filter";
constexpr const char* kParticleUnitKey = "particles.unit";

/// The last that is switched on. The panel then shows and edits its limits, so that the two agree.
std::optional<int> measuring_step(const DocumentModel& document) {
    for (int index = document.recipe().size() - 1; index >= 0; --index) {
        if (document.recipe()[index].enabled && document.recipe()[index].is_a("measure")) return index;
    }
    return std::nullopt;
}

Step with_limits_of(const Step& limits, Step step) {
    for (const Parameter& limit : find_operation(kParticleFilterStep).parameters)
        limits.is_set(limit.name) ? step.set(limit.name, *limits.value(limit.name)) : step.unset(limit.name);
    return step;
}

/// A project's file may say anything.
Step saved_particle_filter(const DocumentModel& document) {
    const Operation& operation = find_operation(kParticleFilterStep);
    if (const auto index = measuring_step(document)) return with_limits_of(document.recipe()[*index], Step(operation));
    try {
        const Step saved =
            parse_step(document.view_value(kParticleFilterKey, kParticleFilterStep).toString().toStdString());
        return &saved.operation() == &operation ? saved : Step(operation);
    } catch (const UsageError&) {
        return Step(operation);
    }
}

/// The pixel of a particle's middle row that is nearest its centroid. A ring's centroid is not its own.
QPoint pixel_within(const Measurements& measured, int particle) {
    const Particle& own = measured.particles[particle];
    const int y = static_cast<int>(own.centroid.y);
    for (int offset = 0;; ++offset) {
        for (const int x : {int(own.centroid.x) - offset, int(own.centroid.x) + offset}) {
            if (measured.map.particle_at(x, y) == particle) return {x, y};
        }
    }
}

class ParticlePanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(ParticlePanel)

public:
    explicit ParticlePanel(Workbench& workbench) : workbench_(workbench), tracker_(workbench) {
        auto* middle = new QWidget;
        auto* column = new QVBoxLayout(middle);
        column->setContentsMargins({});
        column->setSpacing(2);
        column->addWidget(problem_);
        column->addWidget(make_table(), 1);
        auto* halves = new QSplitter;
        halves->addWidget(middle);
        halves->addWidget(histogram_);
        halves->setSizes({2000, 1000});
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(6, 2, 6, 4);
        row->setSpacing(10);
        row->addWidget(form_);
        row->addWidget(halves, 1);

        connect(&tracker_, &ParticleTracker::listing_changed, this, &ParticlePanel::show_listing);
        connect(&tracker_, &ParticleTracker::busy_changed, this, &ParticlePanel::show_status);
        connect(&workbench, &Workbench::current_document_changed, this, &ParticlePanel::follow_current_document);
        follow_current_document();
    }

    void export_if_measured() {
        if (export_->isEnabled()) return export_->trigger();
        workbench_.show_message(Severity::Note, tr("Export the table once it lists the particles."));
    }

    /// Nothing is measured for a panel that is closed or behind another.
    void set_in_sight(bool in_sight) {
        if (std::exchange(in_sight_, in_sight) != in_sight) follow_current_document();
    }

    QLayout* make_controls() {
        keep_->setIconText(tr("Keep only these"));
        copy_->setIconText(tr("Copy"));
        export_->setIconText(tr("CSV…"));
        count_->setObjectName("particle count");
        units_->setObjectName("particle unit");
        units_->setAccessibleName(tr("Unit"));
        units_->addItem(tr("Automatic unit"), "auto");
        units_->addItem("px", "px");
        for (const std::string& unit : length_units()) {
            if (unit != "µm") units_->addItem(to_qt(unit_symbol(unit)), to_qt(unit));
        }
        connect(units_, &QComboBox::activated, this, &ParticlePanel::send_request);
        find_->setObjectName("find particles");
        connect(find_, &QPushButton::clicked, this, &ParticlePanel::find_particles);

        auto* heading = new QHBoxLayout;
        heading->addWidget(count_);
        heading->addWidget(find_);
        heading->addStretch();
        heading->addWidget(units_);
        const auto add = [&](QAction* action, const char* name, void (ParticlePanel::*run)()) {
            action->setObjectName(name);
            connect(action, &QAction::triggered, this, run);
            heading->addWidget(text_button(action));
        };
        add(keep_, "keep particles", &ParticlePanel::keep_listed);
        add(copy_, "copy particles", &ParticlePanel::copy_listed);
        add(export_, "export particles", &ParticlePanel::export_listed);
        return heading;
    }

private:
    QWidget* make_table() {
        table_->setObjectName("particle table");
        table_->setAccessibleName(tr("Particles"));
        model_->set_table(particle_table({}, {}, {}));
        table_->setModel(model_);
        set_up_table(*table_);
        QHeaderView* header = table_->horizontalHeader();
        header->setSortIndicator(0, Qt::AscendingOrder);
        header->setSortIndicatorShown(true);
        header->setMinimumSectionSize(fontMetrics().horizontalAdvance("00000000"));
        connect(header, &QHeaderView::sortIndicatorChanged, this, &ParticlePanel::send_request);
        offer_sorting_menu(table_, header);
        answer_copy_key(table_, copy_);
        disconnect(header, &QHeaderView::sectionPressed, table_, nullptr);
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &ParticlePanel::take_selection);
        return table_;
    }

    void follow_current_document() {
        if (pane_) pane_->remove_overlay(overlay_.get());
        document_ = in_sight_ ? workbench_.current_document() : nullptr;
        pane_ = document_ ? &DocumentView::of(workbench_, *document_).image_pane() : nullptr;
        anchor_.reset();
        setEnabled(document_ != nullptr);
        units_->setEnabled(document_ != nullptr);
        if (document_) {
            pane_->add_overlay(overlay_);
            form_->show_filter(saved_particle_filter(*document_));
            units_->setCurrentIndex(std::max(0, units_->findData(document_->view_value(kParticleUnitKey))));
        }
        disconnect(recipe_changes_);
        if (document_)
            recipe_changes_ =
                connect(document_, &DocumentModel::changed_at_leisure, this, &ParticlePanel::follow_measuring_step);
        tracker_.follow(nullptr);
        send_request();
        tracker_.follow(document_);
    }

    void follow_measuring_step() {
        if (!document_ || !measuring_step(*document_)) return;
        form_->show_filter(saved_particle_filter(*document_));
        send_request();
    }

    void send_request() {
        refusal_.clear();
        if (document_) {
            try {
                const Step filter = form_->filter();
                document_->set_view_value(kParticleFilterKey, to_qt(to_text(filter)));
                if (const auto index = measuring_step(*document_); index && filter != saved_particle_filter(*document_))
                    document_->replace_step(*index, with_limits_of(filter, document_->recipe()[*index]));
            } catch (const UsageError& error) {
                refusal_ = tr("The filter is as it was: %1.").arg(to_qt(error.what()));
            }
            document_->set_view_value(kParticleUnitKey, units_->currentData());
            const QHeaderView* header = table_->horizontalHeader();
            tracker_.set_request({saved_particle_filter(*document_), units_->currentData().toString().toStdString(),
                                  header->sortIndicatorSection(), header->sortIndicatorOrder() == Qt::DescendingOrder,
                                  histogram_->column()});
        }
        show_status();
    }

    void show_listing() {
        const std::shared_ptr<const ParticleListing>& listing = tracker_.listing();
        const Table table = listing ? listing->table : particle_table({}, {}, {});
        const bool new_headings = listing && (!listing_ || !std::ranges::equal(table.columns, model_->table().columns,
                                                                               {}, &Column::unit, &Column::unit));
        listing_ = listing;
        model_->set_table(table);
        // The headings have the unit.
        table_->hideColumn(model_->columnCount({}) - 1);
        if (new_headings) table_->resizeColumnsToContents();
        histogram_->show_listing(listing.get());
        select_particle(listing && anchor_ ? listing->measured->map.particle_at(anchor_->x(), anchor_->y())
                                           : std::nullopt);
        show_status();
    }

    void show_status() {
        const ParticleListing* listing = listing_.get();
        QString count = tracker_.busy() ? tr("Measuring…") : QString();
        if (listing != nullptr) {
            const std::size_t all = listing->row_of.size();
            count = listing->rows.size() < all ? tr("%1 of %2 particles").arg(listing->rows.size()).arg(all)
                    : all == 1                 ? tr("1 particle")
                                               : tr("%1 particles").arg(all);
        }
        count_->setText(count);
        count_->setEnabled(!tracker_.busy());
        problem_->set_text(refusal_.isEmpty() ? tracker_.problem() : refusal_);
        find_->setVisible(tracker_.needs_threshold());
        const bool current = listing != nullptr && !tracker_.busy();
        keep_->setEnabled(current && listing->rows.size() < listing->row_of.size());
        copy_->setEnabled(current);
        export_->setEnabled(current);
    }

    /// In the table and in the picture, without moving the picture.
    void select_particle(std::optional<int> particle) {
        const int row = particle ? listing_->row_of[*particle] : -1;
        overlay_->show(listing_, row >= 0 ? particle : std::nullopt);
        if (pane_) pane_->update();
        if (row < 0) return;
        const QScopedValueRollback<bool> ours(selecting_, true);
        const int sideways = table_->horizontalScrollBar()->value();
        table_->setCurrentIndex(model_->index(row, 0));
        table_->scrollTo(table_->currentIndex());
        table_->horizontalScrollBar()->setValue(sideways);
    }

    void take_selection(const QItemSelection& selection) {
        if (selection.isEmpty() || !pane_) return;
        const Measurements& measured = *listing_->measured;
        const int particle = listing_->rows[selection.front().top()];
        overlay_->show(listing_, particle);
        pane_->update();
        if (selecting_) return;
        anchor_ = pixel_within(measured, particle);
        bring_into_view(measured.particles[particle]);
    }

    void bring_into_view(const Particle& particle) {
        constexpr double kLeastSeenPixels = 8;
        const double least_zoom =
            kLeastSeenPixels * devicePixelRatio() / std::max(particle.box.width, particle.box.height);
        const bool in_view = pane_->rect().contains(pane_->to_widget(particle.centroid).toPoint());
        if (!in_view || pane_->zoom() < least_zoom) pane_->centre_on(particle.centroid, least_zoom);
    }

    void take_click(int particle) {
        anchor_ = pixel_within(*listing_->measured, particle);
        select_particle(particle);
    }

    void append_steps(const QString& undo_text, const std::vector<Step>& steps) {
        const int first = document_->recipe().size();
        try {
            document_->edit(undo_text, [&](Document& edited) {
                for (const Step& step : steps) edited.recipe.append(step);
            });
            // The preset's crop has nothing to adjust.
            document_->select_step(first + int{steps.size() > 1 && steps.front().is_a("crop")});
        } catch (const UsageError& error) {
            workbench_.show_message(Severity::Problem, as_sentence(error.what()));
        }
    }

    void find_particles() { append_steps(tr("find particles"), preset_recipe("particles").steps()); }

    /// The limits move into the recipe, so that they do not stay in force in two places.
    void keep_listed() {
        const Step filter = saved_particle_filter(*document_);
        Step no_limits(filter.operation());
        no_limits.set_text("connectivity", filter.text("connectivity"));
        append_steps(tr("keep the listed particles"), {filter});
        form_->show_filter(no_limits);
        send_request();
    }

    void copy_listed() { copy_table(workbench_, listing_->table); }

    void export_listed() {
        export_table(workbench_, tr("Export the particles"), path_named_after(*document_, "-particles.csv"),
                     listing_->table);
    }

    Workbench& workbench_;
    QMetaObject::Connection recipe_changes_;
    ParticleTracker tracker_;
    bool in_sight_ = false;
    QPointer<DocumentModel> document_;
    QPointer<ImagePane> pane_;
    /// A pixel of the selected particle, by which it is found again after an edit has renumbered them all.
    std::optional<QPoint> anchor_;
    bool selecting_ = false;
    QString refusal_;

    std::shared_ptr<ParticleOverlay> overlay_ =
        std::make_shared<ParticleOverlay>([this](int particle) { take_click(particle); });
    std::shared_ptr<const ParticleListing> listing_;
    TableModel* model_ = new TableModel(this);
    QTableView* table_ = new QTableView;
    ParticleFilterForm* form_ = new ParticleFilterForm([this] { send_request(); });
    ParticleHistogram* histogram_ = new ParticleHistogram([this] { send_request(); });
    QLabel* count_ = plain_label();
    Notice* problem_ = new Notice(Severity::Note);
    QComboBox* units_ = new QComboBox;
    QPushButton* find_ = new QPushButton(icon("bitmap"), tr("Find particles"));
    QAction* keep_ = new QAction(icon("shape"), tr("Remove the unlisted particles from the picture"), this);
    QAction* copy_ = new QAction(icon("copy"), tr("Copy the table"), this);
    QAction* export_ = new QAction(icon("export"), tr("Export the table as CSV…"), this);
};

void install_particle_panel(Workbench& workbench) {
    auto* panel = new ParticlePanel(workbench);
    QDockWidget* dock = workbench.add_panel("particles", ParticlePanel::tr("Particles"), panel,
                                            Qt::BottomDockWidgetArea, PanelRole::Particles);
    QObject::connect(dock, &QDockWidget::visibilityChanged, panel, &ParticlePanel::set_in_sight);
    add_to_title_bar(dock, panel->make_controls());
    workbench
        .add_command(Menu::Measure, ParticlePanel::tr("Count &particles"), "particles",
                     [dock](DocumentModel& /*document*/) { show_panel(*dock); })
        ->setShortcut(Qt::CTRL | Qt::Key_M);
    QAction* save = workbench.add_command(Menu::Export, ParticlePanel::tr("Export the particles' table…"), "table",
                                          [dock, panel](DocumentModel& /*document*/) {
                                              show_panel(*dock);
                                              panel->export_if_measured();
                                          });
    save->setIconText(ParticlePanel::tr("Export the table"));
    save->setToolTip(ParticlePanel::tr("Write the listed particles to a CSV file"));
    workbench.add_button(save, CommandRole::ParticleTable);
}

const Registered<Extension> kParticlePanel([] { return Extension{.order = 60, .install = install_particle_panel}; });

}  // namespace
}  // namespace wavelens
