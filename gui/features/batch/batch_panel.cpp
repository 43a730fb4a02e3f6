#include "gui/features/batch/batch_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QDockWidget>
#include <QGuiApplication>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>

#include "engine/project/carry_over.hpp"
#include "engine/usercode/code.hpp"
#include "gui/features/batch/output_form.hpp"
#include "gui/features/batch/queue_editor.hpp"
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

}  // namespace

BatchPanel::BatchPanel(Workbench& workbench)
    : workbench_(workbench),
      queue_(new QueueModel(this)),

      editor_(new QueueEditor(workbench, *queue_)),
      controls_(new QWidget),
      recipe_text_(quiet_label()),
      all_edits_(new QCheckBox(tr("Use added peaks and protection too"))),
      output_(new OutputForm),
      problem_(new Notice(Severity::Problem)),
      bar_(new QProgressBar),
      status_(plain_label()),
      go_(new QPushButton) {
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
    column->addWidget(editor_, 1);
    column->addWidget(controls_);
    auto* lower = new QVBoxLayout(controls_);
    lower->setContentsMargins(0, 0, 0, 0);
    for (QWidget* part : std::initializer_list<QWidget*>{recipe_text_, all_edits_, output_, problem_, bar_, status_})
        lower->addWidget(part);
    lower->addLayout(make_run_buttons());

    connect(editor_, &QueueEditor::pages_offered, this, &BatchPanel::take_pages);
    connect(editor_, &QueueEditor::pages_removed, this, &BatchPanel::refresh);
    connect(editor_, &QueueEditor::clearing_wanted, this, &BatchPanel::clear);
    connect(editor_, &QueueEditor::opening_wanted, this,
            [this](const InputPage& page) { recipe().open_with(workbench_, page); });
    connect(all_edits_, &QCheckBox::toggled, this, &BatchPanel::refresh);
    connect(&workbench, &Workbench::current_document_changed, this, &BatchPanel::follow_tab);
    connect(&workbench, &Workbench::listing_losses_on_quit, this, [this](QStringList& losses) {
        if (queue_->count(PageState::Held) > 0) losses << tr("The batch's book is not whole, and would be given up.");
    });
    refresh();
}

BatchPanel::~BatchPanel() = default;

QLayout* BatchPanel::make_run_buttons() {
    make_prominent(go_);
    connect(go_, &QPushButton::clicked, this, &BatchPanel::start_or_stop);
    again_ = make_action(this, "reset", tr("Set up again"),
                         tr("Keep the pages, to run them with other steps or settings. Finished files stay, and a book "
                            "that is not whole is given up"),
                         [this] { set_up_again(); });
    report_ = make_action(this, "table", tr("Save the batch's report…"), tr("Save a CSV file with a row for each page"),
                          [this] { save_report(); });
    table_ =
        make_action(this, "export", tr("Save the table of all pages…"),
                    tr("Save what the steps measured, with a file and a page in each row"), [this] { save_table(); });
    auto* row = new QHBoxLayout;
    row->setSpacing(0);
    row->addWidget(go_);
    row->addStretch();
    row->addWidget(text_button(again_));
    row->addWidget(flat_button(report_));
    row->addWidget(flat_button(table_));
    return row;
}

void BatchPanel::follow_tab(DocumentModel* tab) {
    disconnect(tab_changes_);
    if (tab != nullptr) tab_changes_ = connect(tab, &DocumentModel::changed, this, &BatchPanel::refresh);
    refresh();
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
    runner_ = std::make_unique<BatchRunner>(workbench_, plan, options);
    connect(runner_.get(), &BatchRunner::progressed, this, &BatchPanel::take_news);
    connect(runner_.get(), &BatchRunner::ended, this, &BatchPanel::conclude);
    resume();
}

void BatchPanel::resume() {
    runner_->start(tr("Running the batch"));
    queue_->set_running(true);
}

void BatchPanel::take_news(const std::vector<PageNews>& news) {
    editor_->take(news);
    show_progress();
}

void BatchPanel::conclude(const QString& problem) {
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
        editor_->show_only_marked(true);
    });
}

void BatchPanel::set_up_again() {
    runner_.reset();
    started_with_.reset();
    editor_->show_only_marked(false);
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

    controls_->setVisible(!empty);
    recipe_text_->setText(recipe().description());
    all_edits_->setVisible(editable && tab != nullptr && has_one_picture_edits(tab->recipe()));
    output_->setEnabled(editable);
    editor_->allow({.adding = !unfinished(), .removing = editable, .clearing = !planning_ && !running()});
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
    } else {
        text = runner_->with_time_left(text, left);
    }
    status_->setText(text);
}

}  // namespace wavelens
