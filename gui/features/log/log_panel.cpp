// The kernel log's dock, and the strip that opens it.
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QShortcut>
#include <QSplitter>
#include <QTableView>
#include <QToolButton>
#include <numeric>

#include "gui/features/lab/lab.hpp"
#include "gui/features/log/log_models.hpp"
#include "gui/features/log/log_strip.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// `widths` are in digits.
QTableView* make_log_table(const char* name, QAbstractItemModel* model, const std::vector<int>& widths) {
    auto* table = new QTableView;
    table->setObjectName(name);
    table->setModel(model);
    scale_font(table, 0.92);
    set_up_table(*table);
    table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    table->setVerticalScrollMode(QAbstractItemView::ScrollPerItem);
    table->setMinimumHeight(50);
    for (int column = 0; column < std::ssize(widths); ++column) {
        table->setColumnWidth(column, widths[column] * table->fontMetrics().horizontalAdvance('0') + 8);
    }
    return table;
}

QSortFilterProxyModel* sortable(LogTotals* totals) {
    auto* sorted = new QSortFilterProxyModel(totals);
    sorted->setSourceModel(totals);
    sorted->setSortRole(Qt::UserRole);
    sorted->setFilterCaseSensitivity(Qt::CaseInsensitive);
    return sorted;
}

class LogPanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(LogPanel)

public:
    explicit LogPanel(Workbench& workbench) : workbench_(workbench) {
        table_->setAccessibleName(tr("Kernel log"));
        totals_table_->setAccessibleName(tr("Totals by kernel"));
        details_->setAccessibleName(tr("Details of the selected row"));
        offer_sorting_menu(totals_table_, totals_table_->horizontalHeader());
        totals_table_->setSortingEnabled(true);
        totals_table_->sortByColumn(LogTotals::DeviceMs, Qt::DescendingOrder);
        totals_table_->hide();
        table_->horizontalHeader()->setStretchLastSection(true);
        details_->setObjectName("log details");
        details_->setReadOnly(true);
        details_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        details_->setMinimumHeight(50);
        details_->hide();
        auto* close = new QAction(icon("close"), tr("Close the details"), this);
        connect(close, &QAction::triggered, table_, &QTableView::clearSelection);
        auto* corner = new QVBoxLayout(details_);
        corner->setContentsMargins(0, 2, 16, 0);
        corner->addWidget(flat_button(close), 0, Qt::AlignTop | Qt::AlignRight);

        auto* splitter = new QSplitter;
        for (QWidget* part : std::initializer_list<QWidget*>{table_, totals_table_, details_})
            splitter->addWidget(part);
        splitter->setSizes({700, 700, 400});
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins(4, 0, 4, 0);
        column->addWidget(splitter, 1);

        connect(&workbench.engine(), &EngineBridge::logged, this, &LogPanel::take);
        connect(table_, &QTableView::doubleClicked, this, &LogPanel::inspect);
        new QShortcut(Qt::Key_Return, table_, this, &LogPanel::inspect, Qt::WidgetShortcut);
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &LogPanel::show_details);
        // The table follows the newest row for as long as the user leaves it scrolled to the end.
        const QScrollBar* bar = table_->verticalScrollBar();
        connect(bar, &QScrollBar::valueChanged, this, [this, bar](int value) { following_ = value == bar->maximum(); });
        connect(bar, &QScrollBar::rangeChanged, this, [this](int, int maximum) {
            if (following_) table_->verticalScrollBar()->setValue(maximum);
        });
    }

    /// For the dock's title bar, which saves the table a row's height.
    QLayout* make_controls() {
        words_->setObjectName("log filter");
        words_->setPlaceholderText(tr("Filter by name or step"));
        words_->setClearButtonEnabled(true);
        words_->addAction(icon("search"), QLineEdit::LeadingPosition);
        words_->setMaximumWidth(240);
        words_->setAcceptDrops(false);
        words_->setAccessibleName(words_->placeholderText());
        type_->setAccessibleName(tr("Type of rows"));
        type_->addItem(tr("Everything"));
        const std::pair<QString, LogType> types[] = {{tr("Kernels"), LogType::Kernel},
                                                     {tr("Builds"), LogType::Build},
                                                     {tr("Transfers"), LogType::Transfer},
                                                     {tr("Errors"), LogType::Error}};
        for (const auto& [text, type] : types) type_->addItem(text, static_cast<int>(type));
        connect(words_, &QLineEdit::textChanged, this, &LogPanel::apply_filter);
        connect(type_, &QComboBox::currentIndexChanged, this, &LogPanel::apply_filter);
        summary_->setWordWrap(false);
        summary_->setMinimumWidth(1);

        auto* row = new QHBoxLayout;
        row->addSpacing(8);
        row->addWidget(words_, 2);
        row->addWidget(type_);
        row->addSpacing(6);
        row->addWidget(summary_, 1);
        const auto add_button = [&](const char* icon_name, const QString& text, const QString& tip, auto slot) {
            auto* action = new QAction(icon(icon_name), text, this);
            action->setToolTip(tip);
            connect(action, &QAction::triggered, this, slot);
            row->addWidget(text_button(action));
            return action;
        };
        inspect_ = add_button("code", tr("Inspect"), tr("Open the selected row's source, arguments and output"),
                              &LogPanel::inspect);
        inspect_->setEnabled(false);
        add_button("totals", tr("Totals"), tr("Sum the log by kernel"), &LogPanel::show_totals)->setCheckable(true);
        add_button("pause", tr("Pause"), tr("Hold new rows back"), &LogPanel::pause)->setCheckable(true);
        QAction* copy = add_button("copy", tr("Copy"), tr("Copy the selected rows, or all"), &LogPanel::copy_rows);
        for (QTableView* table : {table_, totals_table_}) answer_copy_key(table, copy);
        add_button("delete", tr("Clear"), tr("Empty the log and its totals"), &LogPanel::clear);
        return row;
    }

private:
    void take(const std::vector<LogRecord>& records) {
        log_->append(records);
        totals_->add(records);
        summarise();
    }

    void summarise() {
        QString text = filter_->rowCount() == log_->rowCount()
                           ? tr("%1 rows").arg(log_->rowCount())
                           : tr("%1 of %2 rows").arg(filter_->rowCount()).arg(log_->rowCount());
        if (log_->held_back() > 0) text += tr(", %1 held back").arg(log_->held_back());
        summary_->setText(text);
    }

    void apply_filter() {
        const QVariant type = type_->currentData();
        filter_->set_filter(words_->text(),
                            type.isValid() ? std::optional(static_cast<LogType>(type.toInt())) : std::nullopt);
        sorted_totals_->setFilterFixedString(words_->text().trimmed());
        summarise();
        show_details();
    }

    void show_totals(bool shown) {
        table_->setVisible(!shown);
        totals_table_->setVisible(shown);
        type_->setEnabled(!shown);
        show_details();
    }

    void pause(bool paused) {
        log_->set_paused(paused);
        summarise();
    }

    void clear() {
        log_->clear();
        totals_->clear();
        summarise();
        show_details();
    }

    void show_details() {
        const QItemSelection selection = table_->selectionModel()->selection();
        const bool one_row = selection.size() == 1 && selection.front().height() == 1 && !table_->isHidden();
        details_->setVisible(one_row);
        inspect_->setEnabled(one_row);
        if (one_row)
            details_->setPlainText(
                LogModel::details(log_->record(filter_->mapToSource(selection.front().topLeft()).row())));
    }

    void inspect() {
        const QModelIndexList rows = table_->selectionModel()->selectedRows();
        if (!rows.empty()) open_inspector(workbench_, log_->record(filter_->mapToSource(rows.front()).row()));
    }

    void copy_rows() {
        const QTableView* table = table_->isHidden() ? totals_table_ : table_;
        std::vector<int> rows;
        for (const QModelIndex& index : table->selectionModel()->selectedRows()) rows.push_back(index.row());
        std::ranges::sort(rows);
        if (rows.empty()) {
            rows.resize(table->model()->rowCount());
            std::iota(rows.begin(), rows.end(), 0);
        }
        QGuiApplication::clipboard()->setText(tabulated(*table->model(), rows));
    }

    Workbench& workbench_;
    QAction* inspect_ = nullptr;
    LogModel* log_ = new LogModel(LogModel::kDefaultCapacity, this);
    LogFilter* filter_ = new LogFilter(*log_, this);
    LogTotals* totals_ = new LogTotals(this);
    QSortFilterProxyModel* sorted_totals_ = sortable(totals_);
    QTableView* table_ = make_log_table("log", filter_, {8, 8, 24, 14, 13, 8, 10, 9, 8, 6, 9});
    QTableView* totals_table_ = make_log_table("log totals", sorted_totals_, {28, 8, 8, 13, 12, 11, 12, 10, 8});
    QPlainTextEdit* details_ = new QPlainTextEdit;
    QLineEdit* words_ = new QLineEdit;
    QComboBox* type_ = new QComboBox;
    QLabel* summary_ = quiet_label();
    bool following_ = true;
};

void install_log_panel(Workbench& workbench) {
    auto* content = new LogPanel(workbench);
    QDockWidget* panel =
        workbench.add_panel("kernel log", LogPanel::tr("Kernel log"), content, Qt::BottomDockWidgetArea);
    add_to_title_bar(panel, content->make_controls());
    panel->toggleViewAction()->setShortcut(LogPanel::tr("Ctrl+L"));

    auto* strip = new LogStrip;
    strip->setToolTip(
        LogPanel::tr("The newest launches, with their times on the device. Click for the whole log (Ctrl+L)"));
    workbench.add_to_foot(strip);
    strip->hide();
    QObject::connect(&workbench.engine(), &EngineBridge::logged, strip, &LogStrip::take);
    QObject::connect(panel, &QDockWidget::visibilityChanged, strip, &LogStrip::set_open);
    QObject::connect(strip, &LogStrip::clicked, panel, [=] { strip->is_open() ? panel->hide() : show_panel(*panel); });
    QObject::connect(&workbench, &Workbench::current_document_changed, strip,
                     [strip](const DocumentModel* document) { strip->setVisible(document != nullptr); });
}

const Registered<Extension> kLogPanel([] { return Extension{.order = 0, .install = install_log_panel}; });

}  // namespace
}  // namespace wavelens
