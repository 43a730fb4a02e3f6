// The tables of the ruler's lines and of the regions' statistics, and the chosen line's profile.

#include <QAction>
#include <QBoxLayout>
#include <QCoreApplication>
#include <QDockWidget>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QSpinBox>
#include <QTableView>
#include <QToolButton>

#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/features/microscopy/line_plot.hpp"
#include "gui/features/microscopy/span_tool.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/model/table_model.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/tables.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// The dock's, in pixels.
constexpr int kProfileHeight = 220;

class SpanPanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(SpanPanel)

public:
    SpanPanel(Workbench& workbench, SpanKind kind) : workbench_(workbench), kind_(kind) {
        const bool lines = kind == SpanKind::Line;
        table_->setObjectName(lines ? "line table" : "statistics table");
        table_->setAccessibleName(lines ? tr("Lines") : tr("Statistics of the regions"));
        table_->setModel(rows_);
        table_->setFrameShape(QFrame::NoFrame);
        set_up_table(*table_);
        table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
        answer_copy_key(table_, copy_);
        auto* remove = new QAction(this);
        connect(remove, &QAction::triggered, this, [this] {
            if (DocumentModel* model = workbench_.current_document()) remove_chosen_span(*model, kind_);
        });
        answer_key(table_, QKeySequence::Delete, remove);
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins({});
        row->addWidget(table_, 2);
        if (lines) {
            plot_ = new LinePlot(tr("Profile along the chosen line"));
            plot_->setObjectName("line-profile");
            row->addWidget(plot_, 3);
        }

        connect(&workbench, &Workbench::current_document_changed, this, [this] {
            ++tab_changes_;
            show_tables({}, {});
            refresh();
        });
        connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                [this](const QModelIndex& index) {
                    DocumentModel* model = workbench_.current_document();
                    if (!updating_ && model != nullptr && index.isValid())
                        set_spans_of(*model, kind_, {spans_of(*model, kind_).all, index.row()});
                });
        connect(clear_, &QAction::triggered, this, [this] { set_spans_of(*workbench_.current_document(), kind_, {}); });
        connect(copy_, &QAction::triggered, this, [this] { copy_table(workbench_, rows_->table()); });
        connect(save_, &QAction::triggered, this,
                [=, this] { save(rows_->table(), lines ? "-lines.csv" : "-statistics.csv"); });
        show_tables({}, {});
    }

    QLayout* make_controls() {
        auto* bar = new QHBoxLayout;
        bar->addWidget(status_, 1);
        if (plot_ != nullptr) {
            width_ = new QSpinBox;
            width_->setObjectName(kLineWidthKey);
            width_->setRange(1, kWidestProfile);
            width_->setSuffix(tr(" px"));
            width_->setAccessibleName(tr("Width of the profile"));
            width_->setToolTip(tr("The profile is a mean over so many pixels across the line"));
            connect(width_, &QSpinBox::valueChanged, this, [this](int width) {
                if (DocumentModel* model = workbench_.current_document()) model->set_view_value(kLineWidthKey, width);
            });
            bar->addWidget(plain_label(tr("Width")));
            bar->addWidget(width_);
        }
        for (QAction* action : {clear_, copy_, save_}) bar->addWidget(text_button(action));
        if (plot_ == nullptr) return bar;
        connect(save_profile_, &QAction::triggered, this, [this] { save(profile_, "-profile.csv"); });
        bar->addWidget(text_button(save_profile_));
        return bar;
    }

    void follow(DocumentView& view) {
        const auto refresh_if_current = [this, &view] {
            if (workbench_.current_document() == &view.model()) refresh();
        };
        connect(&view.image_pane(), &ImagePane::picture_changed, this, refresh_if_current);
        connect(&view.model(), &DocumentModel::view_value_changed, this, [=, this](const QString& key) {
            if (key == spans_key(kind_) || key == kLineWidthKey) refresh_if_current();
        });
    }

    void set_in_sight(bool in_sight) {
        in_sight_ = in_sight;
        refresh();
    }

private:
    using Tables = std::pair<Table, Table>;

    void refresh() {
        const DocumentModel* model = workbench_.current_document();
        if (model == nullptr || !in_sight_) return;
        if (width_ != nullptr && width_->value() != line_width_of(*model))
            return width_->setValue(line_width_of(*model));
        const ImagePane& pane = DocumentView::of(workbench_, *model).image_pane();
        const Spans spans = spans_of(*model, kind_);
        // Lengths need no device.
        const Table lines = line_table(spans.all, pane.calibration());
        const auto work = [values = pane.values(), spans, lines, kind = kind_,
                           width = line_width_of(*model)](Session& session) {
            if (spans.all.empty()) return Tables();
            if (kind == SpanKind::Box) return Tables(values.statistics(session, spans.all), {});
            return Tables(lines, values.profile(session, spans.all[spans.chosen], width));
        };
        const auto done = [this, lines, tab = tab_changes_,
                           summary = summary_of(pane, spans)](const Outcome<Tables>& outcome) {
            if (tab != tab_changes_) return;
            const auto* failure = std::get_if<Failure>(&outcome);
            if (failure == nullptr) return show_tables(std::get<Tables>(outcome), summary);
            if (!failure->cancelled)
                show_tables({plot_ != nullptr ? lines : Table(), {}}, as_sentence(failure->message));
        };
        workbench_.engine().submit(this, "measure", Succession::Wait, work, done);
    }

    QString summary_of(const ImagePane& pane, const Spans& spans) const {
        if (spans.all.empty())
            return kind_ == SpanKind::Line ? tr("Drag out a line on the image.")
                                           : tr("Drag out a region on the image.");
        const PictureValues values = pane.values();
        QString picture = values.step_count == 0 ? tr("Original") : tr("Result");
        const auto* source = std::get_if<Image>(&values.document.source.picture());
        const PixelFormat format = pane.legend()       ? pane.legend()->format
                                   : source != nullptr ? source->format()
                                                       : PixelFormat();
        if (values.channel) {
            picture += tr(", channel %1").arg(*values.channel + 1);
        } else if (format.channels > 1) {
            picture += format.is_colour() ? tr(", luminance") : tr(", mean of the channels");
        }
        return tr("%1. Drag out another, or press Delete to remove the chosen one.").arg(picture);
    }

    void show_tables(const Tables& tables, const QString& summary) {
        const QScopedValueRollback<bool> ours(updating_, true);
        rows_->set_table(tables.first);
        profile_ = tables.second;
        if (plot_ != nullptr) plot_->show_table(profile_, {1});
        if (const DocumentModel* model = workbench_.current_document())
            table_->selectRow(spans_of(*model, kind_).chosen);
        for (QAction* action : {clear_, copy_, save_}) action->setEnabled(tables.first.rows > 0);
        save_profile_->setEnabled(profile_.rows > 0);
        status_->setText(summary);
    }

    void save(const Table& shown, const QString& ending) {
        export_table(workbench_, tr("Export the table"), path_named_after(*workbench_.current_document(), ending),
                     shown);
    }

    Workbench& workbench_;
    SpanKind kind_;
    bool in_sight_ = false;
    bool updating_ = false;
    /// An answer about another tab is stale.
    int tab_changes_ = 0;
    Table profile_;
    TableModel* rows_ = new TableModel(this);
    QTableView* table_ = new QTableView;
    /// Only for lines.
    LinePlot* plot_ = nullptr;
    QSpinBox* width_ = nullptr;
    QLabel* status_ = eliding_label();
    QAction* clear_ = new QAction(icon("delete"), tr("Clear"), this);
    QAction* copy_ = new QAction(icon("copy"), tr("Copy"), this);
    QAction* save_ = new QAction(icon("export"), tr("CSV…"), this);
    QAction* save_profile_ = new QAction(icon("export"), tr("Profile CSV…"), this);
};

void install_span_panel(Workbench& workbench, SpanKind kind) {
    const bool lines = kind == SpanKind::Line;
    auto* panel = new SpanPanel(workbench, kind);
    QDockWidget* dock = workbench.add_panel(lines ? "ruler-panel" : "statistics-panel",
                                            lines ? SpanPanel::tr("Ruler") : SpanPanel::tr("Statistics"), panel,
                                            Qt::BottomDockWidgetArea);
    add_to_title_bar(dock, panel->make_controls());
    QObject::connect(dock, &QDockWidget::visibilityChanged, panel, &SpanPanel::set_in_sight);
    const auto bring_up = [dock, lines](bool wanted) {
        if (wanted) show_panel(*dock, lines ? kProfileHeight : 0);
    };
    const auto tools = std::make_shared<std::map<const DocumentModel*, QAction*>>();
    QObject::connect(&workbench, &Workbench::document_opened, dock, [=, &workbench](DocumentModel* model) {
        DocumentView& view = DocumentView::of(workbench, *model);
        panel->follow(view);
        QObject::connect((*tools)[model] = add_span_tool(view, kind), &QAction::toggled, dock, bring_up);
    });
    QObject::connect(&workbench, &Workbench::document_closed, dock,
                     [tools](DocumentModel* model) { tools->erase(model); });
    workbench.add_command(Menu::Measure,
                          lines ? SpanPanel::tr("Ruler and &line profile") : SpanPanel::tr("S&tatistics of a region"),
                          lines ? "tool-ruler" : "tool-statistics", [=, &workbench](DocumentModel& model) {
                              tools->at(&model)->setChecked(true);
                              bring_up(true);
                              DocumentView::of(workbench, model).image_pane().setFocus();
                          });
}

void install_span_panels(Workbench& workbench) {
    for (const SpanKind kind : {SpanKind::Line, SpanKind::Box}) install_span_panel(workbench, kind);
}

const Registered<Extension> kSpanPanels([] { return Extension{.order = 62, .install = install_span_panels}; });

}  // namespace
}  // namespace wavelens
