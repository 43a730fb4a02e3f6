#include "gui/features/batch/queue_editor.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QFileDialog>
#include <QLabel>
#include <QListView>
#include <QSortFilterProxyModel>
#include <QToolButton>

#include "gui/features/batch/queue_delegate.hpp"
#include "gui/features/batch/queue_model.hpp"
#include "gui/model/background.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/notices.hpp"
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

}  // namespace

QueueEditor::QueueEditor(Workbench& workbench, QueueModel& queue)
    : workbench_(workbench),
      queue_(&queue),
      shown_(new QSortFilterProxyModel(this)),
      list_(new QListView),
      hint_(quiet_label(tr("Drop a folder, many files or a many-page TIFF here, or on the recipe.\n\nThe current tab's "
                           "steps are then applied to every page."))),
      only_marked_(new QCheckBox) {
    hint_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    hint_->setMargin(14);
    name_control(only_marked_, "batch only marked", tr("Only pages to look at"),
                 tr("Show only the pages that failed, or that differ from the rest"));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(make_buttons());
    column->addWidget(hint_, 1);
    column->addWidget(list_, 1);
    column->addWidget(only_marked_);
    set_up_list();
}

QLayout* QueueEditor::make_buttons() {
    add_folder_ = make_action(this, "batch", tr("Run on a &folder…"), tr("Add the images in a folder to the batch"),
                              [this] { choose_folder(); });
    add_folder_->setIconText(tr("Folder"));
    add_folder_->setShortcut(tr("Ctrl+Shift+B"));
    add_files_ = make_action(this, "add", tr("Run on f&iles…"), tr("Add images or many-page files to the batch"),
                             [this] { choose_files(); });
    add_files_->setIconText(tr("Files"));
    open_ = make_action(this, "image", tr("Open the page"), tr("Open the page in a tab, with the recipe (Enter)"),
                        [this] { open_current(); });
    remove_ = make_action(this, "close", tr("Take out of the batch"),
                          tr("Take the selected pages out of the batch (Backspace)"), [this] { remove_selected(); });
    remove_->setShortcut(Qt::Key_Backspace);
    remove_->setShortcutContext(Qt::WidgetShortcut);
    clear_ = make_action(this, "delete", tr("Empty the batch"),
                         tr("Take all pages out of the batch. No file is deleted"), [this] { emit clearing_wanted(); });
    auto* row = new QHBoxLayout;
    row->setSpacing(0);
    for (QAction* action : {add_folder_, add_files_}) row->addWidget(text_button(action));
    row->addStretch();
    for (QAction* action : {open_, remove_, clear_}) row->addWidget(flat_button(action));
    return row;
}

void QueueEditor::set_up_list() {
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
    connect(list_, &QListView::activated, this, &QueueEditor::open_current);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &QueueEditor::refresh);
    connect(only_marked_, &QCheckBox::toggled, this,
            [this](bool only) { shown_->setFilterFixedString(only ? "true" : ""); });
}

void QueueEditor::choose_files() {
    const QStringList names =
        QFileDialog::getOpenFileNames(this, tr("Add files to the batch"), last_folder(), image_name_filters(), nullptr,
                                      QFileDialog::HideNameFilterDetails);
    if (!names.empty()) add(to_paths(names));
}

void QueueEditor::choose_folder() {
    const QString name = QFileDialog::getExistingDirectory(this, tr("Add a folder to the batch"), last_folder());
    if (!name.isEmpty()) add({to_path(name)});
}

void QueueEditor::add(const std::vector<std::filesystem::path>& paths) {
    const std::shared_ptr<void> task = workbench_.show_progress(tr("Listing the pages"));
    const auto work = [paths] { return list_each(paths); };
    run_in_background(this, work, [this, task](const Outcome<DroppedPages>& outcome) {
        if (const auto* failure = std::get_if<Failure>(&outcome)) return report_failure(workbench_, *failure);
        const auto& [listing, problems] = std::get<DroppedPages>(outcome);
        for (const std::string& problem : problems) workbench_.show_message(Severity::Problem, as_sentence(problem));

        for (const std::string& note : listing.notes) workbench_.show_message(Severity::Note, shortened(to_qt(note)));
        if (!listing.pages.empty()) emit pages_offered(listing.pages);
    });
}

void QueueEditor::open_current() {
    const QModelIndex current = shown_->mapToSource(list_->currentIndex());
    if (current.isValid()) emit opening_wanted(queue_->pages()[current.row()]);
}

void QueueEditor::remove_selected() {
    std::vector<int> rows;
    for (const QModelIndex& row : list_->selectionModel()->selectedRows())
        rows.push_back(shown_->mapToSource(row).row());
    list_->clearSelection();
    queue_->remove(rows);
    emit pages_removed();
}

void QueueEditor::allow(Allowed allowed) {
    allowed_ = allowed;
    refresh();
}

void QueueEditor::take(const std::vector<PageNews>& news) {
    const auto shown_row = [this](int row) { return shown_->mapFromSource(queue_->index(row)); };
    // The list follows the work only while the user has not scrolled away from it, nor is pointing at a page.
    const bool following = list_->viewport()->rect().intersects(list_->visualRect(shown_row(queue_->working_row())));
    queue_->take(news);
    if (following && !news.empty() && !list_->underMouse()) list_->scrollTo(shown_row(queue_->working_row()));
    refresh();
}

void QueueEditor::show_only_marked(bool only) { only_marked_->setChecked(only && !only_marked_->isHidden()); }

void QueueEditor::refresh() {
    const bool empty = queue_->pages().empty();
    const bool selected = list_->selectionModel()->hasSelection();
    hint_->setVisible(empty);
    list_->setVisible(!empty);
    for (QAction* action : {add_files_, add_folder_}) action->setEnabled(allowed_.adding);
    open_->setEnabled(selected);
    remove_->setEnabled(allowed_.removing && selected);
    clear_->setEnabled(allowed_.clearing && !empty);
    const int marked = queue_->flagged_count() + queue_->count(PageState::Failed);
    only_marked_->setText(tr("Only pages to look at (%1)").arg(marked));
    only_marked_->setVisible(marked > 0 || only_marked_->isChecked());
}

}  // namespace wavelens
