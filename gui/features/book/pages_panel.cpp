// The panel with a book's pages, and the commands on them.
#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QDockWidget>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollBar>
#include <QTimer>
#include <QToolButton>
#include <algorithm>

#include "engine/project/book.hpp"
#include "gui/features/book/book_exporter.hpp"
#include "gui/features/book/strip_model.hpp"
#include "gui/features/book/strip_view.hpp"
#include "gui/features/recipe/jobs.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/page_edits.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/page_turner.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

/// How long the survey leaves the device to the views before it asks again.
constexpr int kSurveyPauseMs = 120;

class PagesPanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(PagesPanel)

public:
    explicit PagesPanel(Workbench& workbench) : workbench_(workbench) {
        lay_out();
        pause_.setSingleShot(true);
        pause_.setInterval(kSurveyPauseMs);
        connect(&pause_, &QTimer::timeout, this, &PagesPanel::survey_next);
        connect(strip_->verticalScrollBar(), &QScrollBar::valueChanged, this, &PagesPanel::read_next_scan);
        connect(strip_->verticalScrollBar(), &QScrollBar::rangeChanged, this, &PagesPanel::read_next_scan);
        connect(&workbench, &Workbench::current_document_changed, this, &PagesPanel::follow_tab);
        connect(&workbench, &Workbench::document_closed, this, [this](const DocumentModel* document) {
            models_.erase(document);
            if (models_.empty()) survey_->rest();
        });
        connect(&workbench, &Workbench::book_export_wanted, this, [this] {
            survey_->cancel();
            exporter_->ask_and_start(*model_, selected_pages());
        });
        connect(flagged_first_, &QCheckBox::clicked, this, [this](bool first) {
            model_->set_flagged_first(first);
            strip_->scrollToTop();
        });
        connect(start_, &QPushButton::clicked, this, [this] {
            if (!document_->recipe().empty()) return emit workbench_.book_export_wanted();
            start_job(workbench_, model_->document(), *std::ranges::find(all_jobs(), "book", &Job::preset));
        });
        strip_->erase_pressed = [this] { drop_->trigger(); };
        strip_->dragged = [this](int row) { edit([&] { move_selected(row); }); };
        exporter_->progressed = [this] { refresh(); };
    }

protected:
    void showEvent(QShowEvent* /*event*/) override { pause_.start(); }

private:
    void follow_tab(DocumentModel* document) {
        if (document_ != nullptr) document_->disconnect(this);
        document_ = document;
        if (document != nullptr) connect(document, &DocumentModel::changed, this, &PagesPanel::follow_edit);
        follow_edit();
    }

    void lay_out() {
        setObjectName("pages");
        strip_->setObjectName("page strip");
        strip_->setAccessibleName(tr("Pages of the book"));
        start_->setObjectName("book action");
        start_->setMinimumHeight(32);
        make_prominent(start_);
        flagged_first_->setObjectName("flagged first");
        flagged_first_->setToolTip(tr("Show the pages that need a look before the others. The book's order stays"));
        status_->setObjectName("pages status");
        remarks_->setObjectName("page remarks");
        bar_->setAccessibleName(tr("Progress through the pages"));
        bar_->setTextVisible(false);
        bar_->setFixedHeight(5);
        QSizePolicy policy = bar_->sizePolicy();
        policy.setRetainSizeWhenHidden(true);
        bar_->setSizePolicy(policy);

        auto* column = new QVBoxLayout(this);
        column->setContentsMargins(4, 2, 4, 4);
        column->setSpacing(4);
        column->addWidget(start_);
        column->addLayout(make_commands());
        column->addWidget(strip_, 1);
        for (QWidget* part : std::initializer_list<QWidget*>{remarks_, flagged_first_, status_, bar_})
            column->addWidget(part);
    }

    QLayout* make_commands() {
        auto* row = new QHBoxLayout;
        row->setSpacing(0);
        const auto add = [&](const char* name, const char* icon_name, const QString& text, const QString& tip,
                             const std::function<void()>& run) {
            QAction* action = make_action(this, icon_name, text, tip, [this, run] { edit(run); });
            action->setObjectName(name);
            strip_->addAction(action);
            row->addWidget(flat_button(action));
            return action;
        };
        const auto turn = [this](int degrees) { turn_pages(*document_, selected_pages(), degrees); };
        add("turn pages left", "rotate-left", tr("Turn left"), tr("Turn the selected pages left"), [=] { turn(90); });
        add("turn pages right", "rotate-right", tr("Turn right"), tr("Turn the selected pages right"),
            [=] { turn(-90); });
        row->addStretch();
        earlier_ = add("move pages earlier", "previous", tr("Move earlier"),
                       tr("Move the selected pages earlier. They can also be dragged"),
                       [this] { move_selected(std::max(model_->row_of(selected_pages().front()) - 1, 0)); });
        later_ = add("move pages later", "next", tr("Move later"),
                     tr("Move the selected pages later. They can also be dragged"),
                     [this] { move_selected(model_->row_of(selected_pages().back()) + 2); });
        row->addStretch();
        share_ = add("share values", "copy", tr("Copy the shown page's values to these"),
                     tr("Give the selected pages the values that the page on show has of its own. Shift or Ctrl and a "
                        "click selects more pages"),
                     [this] { share_own_values(*document_, selected_pages()); });
        reset_ = add("reset pages", "reset", tr("Undo all corrections of these"),
                     tr("Take away the values that the selected pages have of their own"),
                     [this] { reset_own_values(*document_, selected_pages()); });
        row->addStretch();
        drop_ = add("drop pages", "delete", tr("Drop or bring back"),
                    tr("Leave the selected pages out of the book, or bring them back (Delete). No file is deleted"),
                    [this] { drop_pages(*document_, selected_pages()); });
        return row;
    }

    void edit(const std::function<void()>& run) {
        if (model_ == nullptr || document_->dragging() || selected_pages().empty()) return;
        try {
            run();
        } catch (const Error& error) {
            workbench_.show_message(Severity::Problem, as_sentence(error.what()));
        }
    }

    void move_selected(int before_row) {
        const auto place = before_row < model_->rowCount() ? std::optional(model_->page_at(before_row)) : std::nullopt;
        move_pages(*document_, model_->pages(), selected_pages(), place);
    }

    /// In the rows' order.
    std::vector<PageId> selected_pages() const {
        std::vector<PageId> pages;
        for (int row = 0; row < model_->rowCount(); ++row) {
            if (strip_->selectionModel()->isSelected(model_->index(row))) pages.push_back(model_->page_at(row));
        }
        return pages;
    }

    void follow_edit() {
        StripModel* model = nullptr;
        if (document_ != nullptr && document_->book()) {
            std::unique_ptr<StripModel>& kept = models_[document_];
            if (!kept) kept = std::make_unique<StripModel>(*document_, nullptr);
            model = kept.get();
        }
        if (model != model_) set_model(model);
        if (model_ == nullptr) return;
        if (const PageId shown = document_->source().page_id(); std::exchange(shown_, shown) != shown) {
            if (!turner_->wanted()) select_shown();
        }
        // The model may hear of the edit after this does.
        QTimer::singleShot(0, this, [this] {
            if (model_ != nullptr && survey_->busy() && model_->key_of(surveyed_.first) != surveyed_.second)
                survey_->cancel();
            refresh();
        });
    }

    void set_model(StripModel* model) {
        if (model_ != nullptr) model_->disconnect(this);
        survey_->cancel();
        model_ = model;
        const std::unique_ptr<QItemSelectionModel> former(strip_->selectionModel());
        if (former) former->disconnect(this);
        // The view moves its selection while rows come and go, which is no choice of the user's. It must hear last.
        if (model != nullptr) connect(model, &StripModel::rowsAboutToBeRemoved, this, [this] { following_ = true; });
        strip_->setModel(model);
        parentWidget()->setVisible(model != nullptr);
        setEnabled(model != nullptr);
        if (model == nullptr) return;
        connect(model, &StripModel::dataChanged, this, [this] {
            restore_selection();
            refresh();
        });
        connect(strip_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &PagesPanel::take_selection);
        shown_ = document_->source().page_id();
        select_shown();
    }

    void select_shown() {
        if (model_ == nullptr) return;
        chosen_ = {document_->source().page_id()};
        restore_selection();
        strip_->scrollTo(model_->index(model_->row_of(chosen_.front())));
        refresh();
    }

    void restore_selection() {
        following_ = true;
        const std::set<PageId> chosen(chosen_.begin(), chosen_.end());
        QItemSelection selection;
        for (int row = 0; row < model_->rowCount(); ++row) {
            const PageId page = model_->page_at(row);
            // A page may have been divided since, or made whole again.
            const bool by_whole = chosen.contains(page.whole()) && (chosen.size() > 1 || page.part <= 1);
            const bool by_part =
                page.part == 0 && (chosen.contains({page.number, 1}) || chosen.contains({page.number, 2}));
            if (chosen.contains(page) || by_whole || by_part) selection.select(model_->index(row), model_->index(row));
        }
        QItemSelectionModel& selector = *strip_->selectionModel();
        if (!selection.empty() && !selection.contains(selector.currentIndex())) {
            strip_->setAutoScroll(false);
            selector.setCurrentIndex(selection.front().topLeft(), QItemSelectionModel::NoUpdate);
            strip_->setAutoScroll(true);
        }
        selector.select(selection, QItemSelectionModel::ClearAndSelect);
        following_ = false;
    }

    /// The page on show stays while more are selected, so that its values can be given to them.
    void take_selection() {
        if (following_) return;
        chosen_ = selected_pages();
        if (chosen_.size() == 1) turner_->turn(*document_, chosen_.front());
        refresh();
    }

    void refresh() {
        if (model_ == nullptr) return;
        const int scans = document_->source().pages();
        const int current = model_->current_count();
        const int kept = model_->kept_count();
        const int dropped = model_->rowCount() - kept;
        QString status = kept == 1 ? tr("1 page") : tr("%1 pages").arg(kept);
        if (model_->rowCount() > scans) status += scans == 1 ? tr(" from 1 scan") : tr(" from %1 scans").arg(scans);
        if (dropped > 0) status += tr(", %1 dropped").arg(dropped);
        if (current < scans) status = tr("Working on the scans: %1 of %2").arg(current).arg(scans);
        const std::optional<ExportProgress> exporting = exporter_->progress();
        status_->setText(exporting ? exporting->text : status);
        bar_->setVisible(exporting || current < scans);
        bar_->setRange(0, exporting ? exporting->total : scans);
        bar_->setValue(exporting ? exporting->done : current);

        offer_next_step();
        flagged_first_->setText(tr("Flagged pages first (%1)").arg(model_->flagged_count()));
        flagged_first_->setChecked(model_->flagged_first());
        flagged_first_->setVisible(model_->flagged_count() > 0 || model_->flagged_first());
        const int row = model_->row_of(document_->source().page_id());
        remarks_->set_text(row < 0 ? QString() : model_->remarks_on(model_->page_at(row)).join('\n'));

        const auto is_corrected = [](const QModelIndex& index) {
            return (index.data(StripModel::kMarksRole).toInt() & StripModel::Corrected) != 0;
        };
        const QModelIndexList selected = strip_->selectionModel()->selectedIndexes();
        for (QAction* action : strip_->actions()) action->setEnabled(!selected.empty());
        for (QAction* action : {earlier_, later_}) action->setEnabled(!selected.empty() && !model_->flagged_first());
        share_->setEnabled(selected.size() > 1 && row >= 0 && is_corrected(model_->index(row)));
        reset_->setEnabled(std::ranges::any_of(selected, is_corrected));
        read_next_scan();
        if (!pause_.isActive()) pause_.start();
    }

    /// The one large button does what a new user wants next.
    void offer_next_step() {
        const bool fresh = document_->recipe().empty();
        const QString text = fresh ? tr("Book: clean up all pages") : tr("Export the book…");
        start_->setEnabled(!exporter_->progress());
        if (start_->text() == text) return;
        start_->setText(text);
        start_->setIcon(icon(fresh ? "book" : "export", [] { return QPalette().color(QPalette::HighlightedText); }));
        start_->setToolTip(fresh ? tr("Apply the Book preset: split the spreads, level and crop the pages, and make "
                                      "the type black and white")
                                 : tr("Write all pages, as a PDF, a TIFF or a folder of files"));
    }

    /// The scans in sight are shown as they are until their results come.
    void read_next_scan() {
        if (model_ == nullptr || reading_scan_) return;
        for (const int row : strip_->rows_in_sight()) {
            const int number = model_->page_at(row).number;
            if (!model_->lacks_thumbnail(number)) continue;
            reading_scan_ = true;
            const auto work = [source = document_->source(), number] { return survey_scan(source, number); };
            return run_in_background(
                this, work, [this, model = QPointer(model_), number](const Outcome<SurveyedPage>& outcome) {
                    reading_scan_ = false;
                    if (const auto* page = std::get_if<SurveyedPage>(&outcome); page != nullptr && model)
                        model->take(number, {}, *page);
                    read_next_scan();
                });
        }
    }

    /// The page on show, then those in sight, then the rest in their order.
    std::optional<int> next_to_survey() const {
        std::vector<int> numbers = {document_->source().page()};
        for (const int row : strip_->rows_in_sight()) numbers.push_back(model_->page_at(row).number);
        for (const PageId page : model_->pages()) numbers.push_back(page.number);
        const auto found = std::ranges::find_if(numbers, [this](int number) { return !model_->is_current(number); });
        return found == numbers.end() ? std::nullopt : std::optional(*found);
    }

    void survey_next() {
        read_next_scan();
        if (model_ == nullptr || survey_->busy() || !isVisible() || exporter_->progress()) return;
        const std::optional<int> number = next_to_survey();
        if (!number) return;
        const EngineBridge& engine = workbench_.engine();
        if (document_->dragging() || engine.status().busy || !engine.status().device) return pause_.start();
        surveyed_ = {*number, model_->key_of(*number)};
        survey_->start(document_->document(), *number, document_->corrected_calibration(),
                       [this, model = QPointer(model_), wanted = surveyed_](const std::optional<SurveyedPage>& page) {
                           if (model && page) model->take(wanted.first, wanted.second, *page);
                           survey_next();
                       });
    }

    Workbench& workbench_;
    DocumentModel* document_ = nullptr;
    std::map<const DocumentModel*, std::unique_ptr<StripModel>> models_;
    /// That of the current tab, if it is a book.
    StripModel* model_ = nullptr;
    /// The selection, by pages, which outlives their rows.
    std::vector<PageId> chosen_;
    PageId shown_;
    bool following_ = false;
    bool reading_scan_ = false;
    /// The number and key of the page that the survey was last given.
    std::pair<int, std::string> surveyed_;
    QTimer pause_;

    BookSurvey* survey_ = new BookSurvey(workbench_.engine(), this);
    PageTurner* turner_ = new PageTurner(workbench_, this, [] {});
    BookExporter* exporter_ = new BookExporter(workbench_, this);
    StripView* strip_ = new StripView;
    QPushButton* start_ = new QPushButton;
    QCheckBox* flagged_first_ = new QCheckBox;
    Notice* remarks_ = new Notice(Severity::Note);
    QLabel* status_ = eliding_label();
    QProgressBar* bar_ = new QProgressBar;
    QAction* earlier_ = nullptr;
    QAction* later_ = nullptr;
    QAction* share_ = nullptr;
    QAction* reset_ = nullptr;
    QAction* drop_ = nullptr;
};

void install_pages_panel(Workbench& workbench) {
    auto* panel = new PagesPanel(workbench);
    QDockWidget* dock =
        workbench.add_panel("pages panel", PagesPanel::tr("Pages"), panel, Qt::LeftDockWidgetArea, PanelRole::Pages);
    // It comes and goes with the book, whatever the layout that was saved.
    const auto follow = [&workbench, dock] {
        const DocumentModel* document = workbench.current_document();
        const bool is_book = document != nullptr && document->book();
        dock->toggleViewAction()->setEnabled(is_book);
        if (!is_book) dock->hide();
    };
    QObject::connect(dock, &QDockWidget::visibilityChanged, panel, follow, Qt::QueuedConnection);
    QObject::connect(&workbench, &Workbench::current_document_changed, panel, follow);
    follow();
}

const Registered<Extension> kPagesPanel([] { return Extension{.order = 86, .install = install_pages_panel}; });

}  // namespace
}  // namespace wavelens
