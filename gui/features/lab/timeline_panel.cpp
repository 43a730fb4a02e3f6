// The dock that shows the last run along a time axis, with each kernel's share of the device's copy bandwidth.
#include <QBoxLayout>
#include <QCoreApplication>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTimer>
#include <QToolButton>
#include <QTreeWidget>

#include "engine/lab/timeline.hpp"
#include "gui/features/lab/lab.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/export.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/tables.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// All the records of one name.
struct Lane {
    std::vector<LogRecord> records;
    LogRecord sum;
};

std::vector<Lane> lanes_of(const std::vector<LogRecord>& run) {
    std::vector<Lane> lanes;
    for (const LogRecord& record : run) {
        auto lane = std::ranges::find_if(
            lanes, [&](const Lane& other) { return other.sum.name == record.name && other.sum.type == record.type; });
        if (lane == lanes.end()) lane = lanes.insert(lane, {.sum = {.type = record.type, .name = record.name}});
        lane->records.push_back(record);
        lane->sum.device_ms += record.device_ms;
        lane->sum.bytes += record.bytes;
    }
    return lanes;
}

double duration_of(const std::vector<LogRecord>& run) {
    return run.empty() ? 0 : run.back().start_ms + run.back().wall_ms - run.front().start_ms;
}

/// A pale bar for each record's wall time, and in it a solid one for the device's.
class LanePainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (index.row() >= std::ssize(lanes)) return;
        const QRectF room = option.rect.adjusted(2, 3, -4, -3);
        const double scale = room.width() / std::max(duration_of(run), 1e-3);
        for (const LogRecord& record : lanes[index.row()].records) {
            const QColor colour = record.type == LogType::Kernel ? accent_colour() : quiet_colour();
            const double left = room.left() + (record.start_ms - run.front().start_ms) * scale;
            const double solid = record.device_ms * scale;
            painter->fillRect(QRectF(left, room.top(), std::max(record.wall_ms * scale, 1.0), room.height()),
                              blend(option.palette.color(QPalette::Base), colour, 0.35));
            painter->fillRect(
                QRectF(left + record.wall_ms * scale - solid, room.top(), std::max(solid, 1.0), room.height()), colour);
        }
    }

    std::vector<LogRecord> run;
    std::vector<Lane> lanes;
};

class TimelinePanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(TimelinePanel)

public:
    explicit TimelinePanel(Workbench& workbench) : workbench_(workbench) {
        table_->setObjectName("timeline");
        table_->setAccessibleName(tr("Timeline of the last run"));
        table_->setRootIsDecorated(false);
        table_->setAlternatingRowColors(true);
        table_->setMinimumHeight(50);
        scale_font(table_, 0.92);
        table_->setHeaderLabels({tr("Name"), tr("Count"), tr("Device, ms"), tr("GB/s"), tr("Of a copy"), {}});
        table_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
        table_->setItemDelegateForColumn(kBars, bars_);
        summary_->setWordWrap(false);
        summary_->setMinimumWidth(1);
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins(4, 0, 4, 0);
        column->addWidget(table_, 1);

        redraw_.setSingleShot(true);
        redraw_.setInterval(kRedrawMs);
        connect(&redraw_, &QTimer::timeout, this, &TimelinePanel::show_run);
        connect(&workbench.engine(), &EngineBridge::logged, this, &TimelinePanel::take);
        connect(&workbench.engine(), &EngineBridge::device_changed, this, [this] { measured_ = false; });
        connect(table_, &QTreeWidget::activated, this, [this](const QModelIndex& index) {
            open_inspector(workbench_, bars_->lanes.at(index.row()).records.front());
        });
    }

    QLayout* make_controls() {
        auto* row = new QHBoxLayout;
        row->addWidget(summary_, 1);
        const auto add_button = [&](const char* icon_name, const QString& text, const std::function<void()>& run) {
            auto* action = new QAction(icon(icon_name), text, this);
            connect(action, &QAction::triggered, this, run);
            row->addWidget(text_button(action));
        };
        add_button("play", tr("Run the recipe again"), [this] { run_again(); });
        add_button("export", tr("Chrome trace…"),
                   [this] { save(tr("Chrome trace (*.json)"), "/trace.json", chrome_trace); });
        add_button("table", tr("Timeline CSV…"), [this] {
            export_table(workbench_, tr("Export the timeline"), last_folder() + "/timeline.csv",
                         timeline_table(run_, bandwidth_));
        });
        return row;
    }

protected:
    void showEvent(QShowEvent* /*event*/) override { show_run(); }

private:
    static constexpr int kBars = 5;
    static constexpr int kRedrawMs = 200;

    void take(std::vector<LogRecord> records) {
        std::erase_if(records, [](const LogRecord& record) { return record.step == kBandwidthLabel; });
        extend_last_run(run_, records);
        if (isVisible() && !redraw_.isActive()) redraw_.start();
    }

    void measure() {
        if (std::exchange(measured_, true)) return;
        bandwidth_ = 0;
        const auto work = [](Session& session) { return measure_copy_bandwidth(session.device()); };
        workbench_.engine().submit(this, "bandwidth", Succession::Wait, work, [this](const Outcome<double>& outcome) {
            if (const auto* measured = std::get_if<double>(&outcome)) bandwidth_ = *measured;
            if (const auto* failure = std::get_if<Failure>(&outcome); failure != nullptr && failure->cancelled)
                measured_ = false;
            show_run();
        });
    }

    void show_run() {
        measure();
        table_->clear();
        bars_->run = run_;
        bars_->lanes = lanes_of(run_);
        const auto speed = [](double value, const char* unit = "") {
            return value > 0 ? speed_text(value) + unit : QString();
        };
        for (const auto& [records, sum] : bars_->lanes) {
            auto* item = new QTreeWidgetItem(
                table_, {to_qt(sum.name), QString::number(records.size()),
                         sum.device_ms > 0 ? QString::number(sum.device_ms, 'f', 3) : QString(),
                         speed(sum.gigabytes_per_second()), speed(share_of_copy(sum, bandwidth_), " %")});
            for (int column = 1; column < kBars; ++column)
                item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
        table_->headerItem()->setText(kBars, tr("0 to %1 ms").arg(duration_of(run_), 0, 'f', 1));
        summary_->setText(
            bandwidth_ > 0 ? tr("The last run. A plain copy moves %1 GB/s on this device.").arg(speed_text(bandwidth_))
                           : tr("The last run."));
    }

    void run_again() {
        const DocumentModel* model = workbench_.current_document();
        if (model == nullptr) return;
        // Under a new identity nothing is found in the cache.
        Document document = model->document();
        document.source = document.source.calibrated({});
        const auto work = [document](Session& session) {
            const double start_ms = log_clock_ms();
            session.evaluate(document);
            session.forget(document.source);
            return start_ms;
        };
        workbench_.engine().submit(this, "again", Succession::Interrupt, work, [this](const Outcome<double>& outcome) {
            if (const auto* start_ms = std::get_if<double>(&outcome)) {
                std::erase_if(run_, [&](const LogRecord& record) { return record.start_ms < *start_ms; });
                return show_run();
            }
            report_failure(workbench_, std::get<Failure>(outcome));
        });
    }

    void save(const QString& filter, const char* name, std::string (*format)(const std::vector<LogRecord>&, double)) {
        export_text(workbench_, tr("Export the timeline"), filter, last_folder() + name,
                    [format, run = run_, bandwidth = bandwidth_] { return format(run, bandwidth); });
    }

    Workbench& workbench_;
    std::vector<LogRecord> run_;
    double bandwidth_ = 0;
    bool measured_ = false;
    QTimer redraw_;
    QLabel* summary_ = quiet_label();
    QTreeWidget* table_ = new QTreeWidget;
    LanePainter* bars_ = new LanePainter(this);
};

void install_timeline(Workbench& workbench) {
    auto* panel = new TimelinePanel(workbench);
    add_to_title_bar(
        workbench.add_panel("timeline panel", TimelinePanel::tr("Timeline"), panel, Qt::BottomDockWidgetArea),
        panel->make_controls());
}

const Registered<Extension> kTimeline([] { return Extension{.order = 71, .install = install_timeline}; });

}  // namespace
}  // namespace wavelens
