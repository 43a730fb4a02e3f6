#include "gui/features/batch/batch_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QGuiApplication>
#include <QLabel>
#include <QListView>
#include <QMenu>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QToolButton>

#include "engine/project/carry_over.hpp"
#include "engine/usercode/code.hpp"
#include "gui/features/batch/output_form.hpp"
#include "gui/features/batch/queue_delegate.hpp"
#include "gui/features/batch/queue_model.hpp"
#include "gui/model/background.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/tables.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

struct DroppedPages {
    Listing listing;
    std::vector<std::string> problems;
};

/// An empty folder does not keep the others out.
DroppedPages list_each(const std::vector<std::filesystem::path>& paths) {
    DroppedPages dropped;
    for (const std::filesystem::path& path : paths) {
        try {
            const Listing listing = list_inputs({path});
            std::ranges::copy(listing.pages, std::back_inserter(dropped.listing.pages));
            std::ranges::copy(listing.notes, std::back_inserter(dropped.listing.notes));
        } catch (const FileError& error) {
            dropped.problems.emplace_back(error.what());
        }
    }
    return dropped;
}

bool confirm_replacing_originals(QWidget* parent, int count) {
    QMessageBox box(QMessageBox::Warning, BatchPanel::tr("Replace the originals?"),
                    BatchPanel::tr("The results would take the place of their originals, which cannot be undone. "
                                   "Pages concerned: %1.")
                        .arg(count),
                    QMessageBox::Cancel, parent);
    box.addButton(BatchPanel::tr("&Replace"), QMessageBox::AcceptRole);
    box.setDefaultButton(QMessageBox::Cancel);
    return box.exec() != QMessageBox::Cancel;
}

void name_control(QWidget* control, const char* object_name, const QString& name, const QString& tip) {
    control->setObjectName(object_name);
    control->setAccessibleName(name);
    control->setToolTip(tip);
}

}  // namespace

BatchPanel::BatchPanel(Workbench& workbench)
    : workbench_(workbench),
      queue_(new QueueModel(this)),
      shown_(new QSortFilterProxyModel(this)),
      list_(new QListView),
      hint_(quiet_label(tr("Drop a folder, many files or a many-page TIFF here, or on the recipe.\n\nThe current tab's "
                           "steps are then applied to every page."))),
      controls_(new QWidget),
      only_marked_(new QCheckBox),
      recipe_text_(quiet_label()),
      all_edits_(new QCheckBox(tr("Use added peaks and protection too"))),
      output_(new OutputForm),
      problem_(new Notice(Severity::Problem)),
      bar_(new QProgressBar),
      status_(plain_label()),
      go_(new QPushButton) {
    hint_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    hint_->setMargin(14);
    name_control(only_marked_, "batch only marked", tr("Only pages to look at"),
                 tr("Show only the pages that failed, or that differ from the rest"));
    name_control(all_edits_, "batch all edits", all_edits_->text(),
                 tr("The peaks that you added and the areas that you protected were made for one picture. Tick this if "
                    "they suit every page"));
    name_control(bar_, "batch progress", tr("Progress of the batch"), tr("The share of the pages that is finished"));
    bar_->setTextVisible(false);
    bar_->setFixedHeight(8);
    recipe_text_->setObjectName("batch recipe");
    status_->setObjectName("batch status");
    problem_->setObjectName("batch problem");
    for (QLabel* label : {recipe_text_, status_}) {
        label->setWordWrap(true);
        label->setMinimumWidth(1);
    }
    setMinimumWidth(250);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(4, 2, 4, 4);
    column->addLayout(make_queue_buttons());
    column->addWidget(hint_, 1);
    column->addWidget(list_, 1);
    column->addWidget(controls_);
    auto* lower = new QVBoxLayout(controls_);
    lower->setContentsMargins(0, 0, 0, 0);
    for (QWidget* part :
         std::initializer_list<QWidget*>{only_marked_, recipe_text_, all_edits_, output_, problem_, bar_, status_})
        lower->addWidget(part);
    lower->addLayout(make_run_buttons());
    set_up_list();

    connect(all_edits_, &QCheckBox::toggled, this, &BatchPanel::refresh);
    connect(&workbench, &Workbench::current_document_changed, this, &BatchPanel::follow_tab);
    connect(&workbench, &Workbench::listing_losses_on_quit, this, [this](QStringList& losses) {
        if (queue_->count(PageState::Held) > 0) losses << tr("The batch's book is not whole, and would be given up.");
    });
    refresh();
}

BatchPanel::~BatchPanel() = default;

QAction* BatchPanel::make_action(const char* icon_name, const QString& text, const QString& tip,
                                 void (BatchPanel::*run)()) {
    auto* action = new QAction(icon(icon_name), text, this);
    action->setToolTip(tip);
    connect(action, &QAction::triggered, this, run);
    return action;
}

QLayout* BatchPanel::make_queue_buttons() {
    add_folder_ = make_action("batch", tr("Run on a &folder…"), tr("Add the images in a folder to the batch"),
                              &BatchPanel::choose_folder);
    add_folder_->setIconText(tr("Folder"));
    add_folder_->setShortcut(tr("Ctrl+Shift+B"));
    add_files_ = make_action("add", tr("Run on f&iles…"), tr("Add images or many-page files to the batch"),
                             &BatchPanel::choose_files);
    add_files_->setIconText(tr("Files"));
    open_ = make_action("image", tr("Open the page"), tr("Open the page in a tab, with the recipe (Enter)"),
                        &BatchPanel::open_current);
    remove_ = make_action("close", tr("Take out of the batch"),
                          tr("Take the selected pages out of the batch (Backspace)"), &BatchPanel::remove_selected);
    remove_->setShortcut(Qt::Key_Backspace);
    remove_->setShortcutContext(Qt::WidgetShortcut);
    clear_ = make_action("delete", tr("Empty the batch"), tr("Take all pages out of the batch. No file is deleted"),
                         &BatchPanel::clear);
    auto* row = new QHBoxLayout;
    row->setSpacing(0);
    for (QAction* action : {add_folder_, add_files_}) row->addWidget(text_button(action));
    row->addStretch();
    for (QAction* action : {open_, remove_, clear_}) row->addWidget(flat_button(action));
    return row;
}

QLayout* BatchPanel::make_run_buttons() {
    make_prominent(go_);
    connect(go_, &QPushButton::clicked, this, &BatchPanel::start_or_stop);
    again_ = make_action("reset", tr("Set up again"),
                         tr("Keep the pages, to run them with other steps or settings. Finished files stay, and a book "
                            "that is not whole is given up"),
                         &BatchPanel::set_up_again);
    report_ = make_action("table", tr("Save the batch's report…"), tr("Save a CSV file with a row for each page"),
                          &BatchPanel::save_report);
    table_ =
        make_action("export", tr("Save the table of all pages…"),
                    tr("Save what the steps measured, with a file and a page in each row"), &BatchPanel::save_table);
    auto* row = new QHBoxLayout;
    row->setSpacing(0);
    row->addWidget(go_);
    row->addStretch();
    row->addWidget(text_button(again_));
    row->addWidget(flat_button(report_));
    row->addWidget(flat_button(table_));
    return row;
}

void BatchPanel::set_up_list() {
    shown_->setSourceModel(queue_);
    shown_->setFilterRole(QueueModel::kNeedsLookRole);
    name_control(list_, "batch queue", tr("Pages of the batch"), tr("Double-click a page to open it with the recipe"));
    list_->setModel(shown_);
    list_->setItemDelegate(new QueueDelegate(list_));
    list_->setUniformItemSizes(true);
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    list_->addActions({open_, remove_});
    connect(list_, &QListView::activated, this, &BatchPanel::open_current);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &BatchPanel::refresh);
    connect(only_marked_, &QCheckBox::toggled, this,
            [this](bool only) { shown_->setFilterFixedString(only ? "true" : ""); });
}

void BatchPanel::follow_tab(DocumentModel* tab) {
    disconnect(tab_changes_);
    if (tab != nullptr) tab_changes_ = connect(tab, &DocumentModel::changed, this, &BatchPanel::refresh);
    refresh();
}

void BatchPanel::choose_files() {
    const QStringList names =
        QFileDialog::getOpenFileNames(this, tr("Add files to the batch"), last_folder(), image_name_filters(), nullptr,
                                      QFileDialog::HideNameFilterDetails);
    if (!names.empty()) add(to_paths(names));
}

void BatchPanel::choose_folder() {
    const QString name = QFileDialog::getExistingDirectory(this, tr("Add a folder to the batch"), last_folder());
    if (!name.isEmpty()) add({to_path(name)});
}

void BatchPanel::add(const std::vector<std::filesystem::path>& paths) {
    const std::shared_ptr<void> task = workbench_.show_progress(tr("Listing the pages"));
    const auto work = [paths] { return list_each(paths); };
    run_in_background(this, work, [this, task](const Outcome<DroppedPages>& outcome) {
        if (const auto* failure = std::get_if<Failure>(&outcome)) return report_failure(workbench_, *failure);
        const auto& [listing, problems] = std::get<DroppedPages>(outcome);
        for (const std::string& problem : problems) workbench_.show_message(Severity::Problem, as_sentence(problem));

        for (const std::string& note : listing.notes) workbench_.show_message(Severity::Note, shortened(to_qt(note)));
        if (!listing.pages.empty()) take_pages(listing.pages);
    });
}

void BatchPanel::take_pages(const std::vector<InputPage>& pages) {
    bring_up();
    if (unfinished()) {
        return workbench_.show_message(Severity::Problem,
                                       tr("A batch is under way. Let it finish, or stop it and press Set up again."));
    }
    if (runner_) clear();
    if (queue_->pages().empty()) output_->suggest_for(pages.front().path);
    queue_->add(pages);
    remember_folder_of(pages.front().path);
    // A recipe needs a picture to be built on.
    const auto readable = std::ranges::find(pages, std::string(), &InputPage::problem);
    if (workbench_.current_document() == nullptr && readable != pages.end()) recipe().open_with(workbench_, *readable);
    refresh();
}

void BatchPanel::open_current() {
    const QModelIndex current = shown_->mapToSource(list_->currentIndex());
    if (current.isValid()) recipe().open_with(workbench_, queue_->pages()[current.row()]);
}

void BatchPanel::remove_selected() {
    std::vector<int> rows;
    for (const QModelIndex& row : list_->selectionModel()->selectedRows())
        rows.push_back(shown_->mapToSource(row).row());
    list_->clearSelection();
    queue_->remove(rows);
    refresh();
}

void BatchPanel::clear() {
    set_up_again();
    queue_->clear();
    refresh();
}

void BatchPanel::start_or_stop() {
    problem_->set_text({});
    if (running()) {
        runner_->stop();
    } else if (runner_) {
        resume();
    } else {
        try {
            plan();
        } catch (const UsageError& error) {
            problem_->set_text(as_sentence(error.what()));
        }
    }
    refresh();
}

void BatchPanel::plan() {
    const TabRecipe chosen = recipe();
    BatchOptions options = chosen.options();
    if (std::ranges::any_of(options.recipe.steps(), awaits_trust))
        throw UsageError(tr("The recipe has code that you have not yet agreed to run").toStdString());
    options.write.overwrite = output_->replaces();
    options.skip_existing = !output_->replaces();
    using Planned = std::pair<BatchPlan, int>;
    const auto work = [pages = queue_->pages(), destination = output_->destination(), steps = options.recipe] {
        const BatchPlan plan = plan_outputs(pages, destination, {}, steps);
        return Planned(plan, std::ranges::count_if(plan, replaces_input));
    };
    planning_ = true;
    const std::shared_ptr<void> task = workbench_.show_progress(tr("Checking the results' names"));
    run_in_background(this, work, [this, chosen, options, task](const Outcome<Planned>& outcome) {
        if (const auto* planned = std::get_if<Planned>(&outcome)) {
            begin(planned->first, chosen, options, planned->second);
        } else {
            problem_->set_text(as_sentence(std::get<Failure>(outcome).message));
        }
        planning_ = false;
        refresh();
    });
}

/// `originals` is the number of pages whose result would replace their own file.
void BatchPanel::begin(const BatchPlan& plan, const TabRecipe& recipe, const BatchOptions& options, int originals) {
    if (originals > 0 && !options.write.overwrite)
        return problem_->set_text(tr("The results would have the names of their originals. Choose another folder."));
    if (originals > 0 && !confirm_replacing_originals(this, originals)) return;
    started_with_ = recipe;
    runner_ = std::make_unique<BatchRunner>(workbench_.engine(), plan, options);
    connect(runner_.get(), &BatchRunner::progressed, this, &BatchPanel::take_news);
    connect(runner_.get(), &BatchRunner::ended, this, &BatchPanel::conclude);
    resume();
}

void BatchPanel::resume() {
    time_left_ = {};
    clock_.start();
    task_ = workbench_.show_progress(tr("Running the batch"), [guard = QPointer(runner_.get())] {
        if (guard) guard->stop();
    });
    runner_->start();
    queue_->set_running(true);
}

void BatchPanel::take_news(const std::vector<PageNews>& news) {
    const auto shown_row = [this](int row) { return shown_->mapFromSource(queue_->index(row)); };
    // The list follows the work only while the user has not scrolled away from it, nor is pointing at a page.
    const bool following = list_->viewport()->rect().intersects(list_->visualRect(shown_row(queue_->working_row())));
    for (const PageNews& page : news) {
        if (!page.thumbnail.isNull()) time_left_.page_finished(static_cast<double>(clock_.elapsed()) / 1000);
    }
    queue_->take(news);
    if (following && !news.empty() && !list_->underMouse()) list_->scrollTo(shown_row(queue_->working_row()));
    show_progress();
}

void BatchPanel::conclude(const QString& problem) {
    task_.reset();
    queue_->set_running(false);
    problem_->set_text(problem);
    refresh();
    if (!problem.isEmpty()) bring_up();
    if (unfinished()) return;
    const bool failed = queue_->count(PageState::Failed) > 0;
    QString text = tr("The batch has finished: %1.").arg(summary());
    if (queue_->count(PageState::Abandoned) > 0)
        text +=
            tr(" A book is written only whole. Mend its failed pages and retry, or set up again and take them out.");
    if (queue_->count(PageState::Skipped) == queue_->rowCount())
        text += tr(" The results exist already. To make them anew, set up again and choose Replace the file.");
    if (!failed && queue_->flagged_count() == 0) return workbench_.show_message(Severity::Note, text);
    workbench_.show_message(failed ? Severity::Problem : Severity::Note, text, tr("Show them"), [this] {
        bring_up();
        only_marked_->setChecked(only_marked_->isVisibleTo(this));
    });
}

void BatchPanel::set_up_again() {
    runner_.reset();
    started_with_.reset();
    only_marked_->setChecked(false);
    problem_->set_text({});
    queue_->forget_results();
    refresh();
}

void BatchPanel::save_report() {
    export_table(workbench_, tr("Save the report"), beside_results("report.csv"),
                 report_table(runner_->plan(), queue_->results()));
}

void BatchPanel::save_table() {
    const std::map<int, std::string> names = table_names(recipe().options().recipe);
    QMenu menu(this);
    for (const auto& [step, name] : names) menu.addAction(to_qt(name))->setData(to_qt(name));
    const QAction* chosen = names.size() == 1 ? menu.actions().front() : menu.exec(QCursor::pos());
    if (chosen == nullptr || !runner_) return;
    const std::string name = chosen->data().toString().toStdString();
    export_table(workbench_, tr("Save the table of all pages"), beside_results(name + ".csv"),
                 joined_table(runner_->plan(), queue_->results(), name));
}

QString BatchPanel::beside_results(const std::string& name) const {
    return path_text(runner_->plan().front().output.parent_path() / name);
}

void BatchPanel::bring_up() { show_panel(*static_cast<QDockWidget*>(parentWidget())); }

TabRecipe BatchPanel::recipe() const {
    return started_with_ ? *started_with_ : TabRecipe(workbench_.current_document(), all_edits_->isChecked());
}

bool BatchPanel::unfinished() const {
    return planning_ || running() || (runner_ && queue_->count(PageState::Waiting) > 0);
}

QString BatchPanel::summary() const {
    QStringList parts = {tr("%1 done").arg(queue_->count(PageState::Done))};
    const std::pair<int, QString> others[] = {{queue_->count(PageState::Skipped), tr("%1 skipped")},
                                              {queue_->count(PageState::Failed), tr("%1 failed")},
                                              {queue_->count(PageState::Abandoned), tr("%1 not written")},
                                              {queue_->flagged_count(), tr("%1 flagged")}};
    for (const auto& [count, text] : others) {
        if (count > 0) parts << text.arg(count);
    }
    return parts.join(", ");
}

void BatchPanel::refresh() {
    const bool empty = queue_->pages().empty();
    const bool editable = !runner_ && !planning_;
    const DocumentModel* tab = workbench_.current_document();
    hint_->setVisible(empty);
    list_->setVisible(!empty);
    controls_->setVisible(!empty);
    recipe_text_->setText(recipe().description());
    all_edits_->setVisible(editable && tab != nullptr && has_one_picture_edits(tab->recipe()));
    output_->setEnabled(editable);
    for (QAction* action : {add_files_, add_folder_}) action->setEnabled(!unfinished());
    open_->setEnabled(list_->selectionModel()->hasSelection());
    remove_->setEnabled(editable && list_->selectionModel()->hasSelection());
    clear_->setEnabled(!empty && !planning_ && !running());
    again_->setEnabled(runner_ && !running());
    report_->setEnabled(runner_ != nullptr);
    table_->setEnabled(!unfinished() && std::ranges::any_of(queue_->results(), [](const PageResult& page) {
        return !page.parts.empty() && !page.parts.front().tables.empty();
    }));

    const auto offer = [this](const char* icon_name, const QString& text, const QString& tip) {
        go_->setIcon(icon(icon_name, [] { return QGuiApplication::palette().color(QPalette::HighlightedText); }));
        go_->setText(text);
        name_control(go_, "batch go", text, tip);
    };
    const bool failures = queue_->count(PageState::Failed) > 0;
    if (running()) {
        offer("pause", tr("Stop"), tr("Stop the batch. It can be resumed, and no file is left half written"));
    } else if (runner_ && unfinished()) {
        offer("play", tr("Resume"), tr("Go on with the pages that are waiting"));
    } else if (failures) {
        offer("redo", tr("Retry"), tr("Try the pages that failed again"));
    } else {
        offer("play", tr("Start"), tr("Apply the steps to every page, and write the results"));
    }
    go_->setEnabled(!planning_ && (!runner_ || unfinished() || failures));
    show_progress();
}

void BatchPanel::show_progress() {
    const int total = queue_->rowCount();
    const int left = queue_->count(PageState::Waiting);
    bar_->setVisible(runner_ != nullptr);
    bar_->setRange(0, total);
    bar_->setValue(total - left);
    QString text = tr("%1 of %2 pages").arg(total - left).arg(total);
    if (!runner_) {
        text = total == 1 ? tr("1 page") : tr("%1 pages").arg(total);
    } else if (!running()) {
        text = left > 0 ? tr("Stopped after %1").arg(text) : summary();
    } else if (runner_->stopping()) {
        text = tr("%1, stopping…").arg(text);
    } else if (const auto seconds = time_left_.seconds(left, static_cast<double>(clock_.elapsed()) / 1000)) {
        text = tr("%1, about %2 left").arg(text, to_qt(duration_text(*seconds)));
    }
    status_->setText(text);
    const int marked = queue_->flagged_count() + queue_->count(PageState::Failed);
    only_marked_->setText(tr("Only pages to look at (%1)").arg(marked));
    only_marked_->setVisible(marked > 0 || only_marked_->isChecked());
}

}  // namespace wavelens
