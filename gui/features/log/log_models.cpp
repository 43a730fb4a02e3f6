#include "gui/features/log/log_models.hpp"

#include <QPalette>
#include <algorithm>

#include <fmt/ranges.h>

#include "engine/base/text.hpp"
#include "gui/features/lab/lab.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

constexpr auto kNumberAlignment = (Qt::AlignRight | Qt::AlignVCenter).toInt();
constexpr auto kTextAlignment = (Qt::AlignLeft | Qt::AlignVCenter).toInt();

/// Nothing for zero, which means "does not apply".
QString decimal(double value, int places) { return value > 0 ? QString::number(value, 'f', places) : QString(); }
QString speed_cell(double speed) { return speed > 0 ? speed_text(speed) : QString(); }
QString byte_count(std::size_t bytes) { return bytes > 0 ? to_qt(format_bytes(bytes)) : QString(); }

QString work_size(const std::vector<std::size_t>& sizes) { return to_qt(fmt::to_string(fmt::join(sizes, "×"))); }

QString cell_text(const LogRecord& record, int column) {
    switch (column) {
        case LogModel::Time: return decimal(record.start_ms / 1000, 3);
        case LogModel::Type: return name_of(record.type);
        case LogModel::Name: return to_qt(record.name);
        case LogModel::StepName: return to_qt(record.step);
        case LogModel::Global: return work_size(record.global);
        case LogModel::Local: return work_size(record.local);
        case LogModel::DeviceMs: return decimal(record.device_ms, 3);
        case LogModel::WallMs: return decimal(record.wall_ms, 3);
        case LogModel::Bytes: return byte_count(record.bytes);
        case LogModel::Speed: return speed_cell(record.gigabytes_per_second());
        default: return to_qt(std::string_view(record.text).substr(0, record.text.find('\n')));
    }
}

bool is_log_number(int column) {
    return column == LogModel::Time || (column >= LogModel::Global && column != LogModel::Text);
}

QVariant colour_of_type(LogType type) {
    switch (type) {
        case LogType::Error: return problem_colour();
        case LogType::Build: return blend(accent_colour(), QPalette().color(QPalette::Text), 0.3);
        case LogType::Transfer: return quiet_colour();
        default: return {};
    }
}

}  // namespace

LogModel::LogModel(int capacity, QObject* parent) : QAbstractTableModel(parent), capacity_(capacity) {}

void LogModel::append(const std::vector<LogRecord>& records) {
    held_.insert(held_.end(), records.begin(), records.end());
    if (held_back() > capacity_) held_.erase(held_.begin(), held_.end() - capacity_);
    if (!paused_) show_held();
}

void LogModel::show_held() {
    if (held_.empty()) return;
    if (const int excess = rowCount() + held_back() - capacity_; excess > 0) {
        beginRemoveRows({}, 0, excess - 1);
        records_.erase(records_.begin(), records_.begin() + excess);
        endRemoveRows();
    }
    beginInsertRows({}, rowCount(), rowCount() + held_back() - 1);
    std::ranges::move(held_, std::back_inserter(records_));
    held_.clear();
    endInsertRows();
}

void LogModel::clear() {
    beginResetModel();
    records_.clear();
    held_.clear();
    endResetModel();
}

void LogModel::set_paused(bool paused) {
    paused_ = paused;
    if (!paused) show_held();
}

int LogModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(records_.size());
}
int LogModel::columnCount(const QModelIndex& parent) const { return parent.isValid() ? 0 : ColumnCount; }

QVariant LogModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    switch (role) {
        case Qt::DisplayRole: return cell_text(record(index.row()), index.column());
        case Qt::TextAlignmentRole: return is_log_number(index.column()) ? kNumberAlignment : kTextAlignment;
        case Qt::ForegroundRole: return colour_of_type(record(index.row()).type);
        default: return {};
    }
}

QVariant LogModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole) return is_log_number(section) ? kNumberAlignment : kTextAlignment;
    if (role == Qt::ToolTipRole && section == WallMs) {
        return tr("Includes what the device's clock misses, such as compiling at a kernel's first launch");
    }
    if (role != Qt::DisplayRole) return {};
    return QStringList{tr("Time, s"),    tr("Type"),     tr("Name"),  tr("Step"), tr("Global"), tr("Local"),
                       tr("Device, ms"), tr("Wall, ms"), tr("Moved"), tr("GB/s"), tr("Message")}
        .value(section);
}

QString LogModel::details(const LogRecord& record) {
    QStringList lines = {QString("%1 %2").arg(name_of(record.type), to_qt(record.name))};
    if (!record.step.empty()) lines << tr("Step: %1").arg(to_qt(record.step));
    if (!record.file.empty() && record.file != record.name) lines << tr("File: %1").arg(to_qt(record.file));
    if (!record.options.empty()) lines << tr("Options: %1").arg(to_qt(record.options));
    if (!record.text.empty()) {
        lines << "" << to_qt(record.text);
    } else if (record.type == LogType::Build) {
        lines << "" << tr("The compiler had nothing to say.");
    }
    return lines.join('\n');
}

LogFilter::LogFilter(LogModel& log, QObject* parent) : QSortFilterProxyModel(parent), log_(log) {
    setSourceModel(&log);
}

void LogFilter::set_filter(const QString& text, std::optional<LogType> type) {
    words_ = text.split(' ', Qt::SkipEmptyParts);
    type_ = type;
    // Not invalidateFilter(), which would announce each of thousands of gaps by itself.
    invalidate();
}

bool LogFilter::filterAcceptsRow(int row, const QModelIndex& /*parent*/) const {
    const LogRecord& record = log_.record(row);
    if (type_ && record.type != *type_) return false;
    if (words_.empty()) return true;
    const QString text = to_qt(join({name_of(record.type), record.name, record.step, record.file, record.text}, " "));
    return std::ranges::all_of(words_, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

void LogTotals::add(const std::vector<LogRecord>& records) {
    for (const LogRecord& record : records) {
        if (record.type == LogType::Message || record.type == LogType::Error) continue;
        auto total = std::ranges::find_if(totals_, [&](const Total& other) {
            return other.sum.type == record.type && other.sum.name == record.name;
        });
        if (total == totals_.end()) {
            beginInsertRows({}, rowCount(), rowCount());
            total = totals_.insert(total, {{.type = record.type, .name = record.name}});
            endInsertRows();
        }
        ++total->count;
        total->sum.device_ms += record.device_ms;
        total->sum.wall_ms += record.wall_ms;
        total->sum.bytes += record.bytes;
        device_ms_ += record.device_ms;
    }
    if (!totals_.empty()) emit dataChanged(index(0, Count), index(rowCount() - 1, ColumnCount - 1));
}

void LogTotals::clear() {
    beginResetModel();
    totals_.clear();
    device_ms_ = 0;
    endResetModel();
}

int LogTotals::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(totals_.size());
}
int LogTotals::columnCount(const QModelIndex& parent) const { return parent.isValid() ? 0 : ColumnCount; }

QVariant LogTotals::value(const Total& total, int column) const {
    switch (column) {
        case Name: return to_qt(total.sum.name);
        case Type: return name_of(total.sum.type);
        case Count: return total.count;
        case DeviceMs: return total.sum.device_ms;
        case MeanMs: return total.sum.device_ms / std::max(total.count, 1);
        case Share: return device_ms_ > 0 ? 100 * total.sum.device_ms / device_ms_ : 0;
        case WallMs: return total.sum.wall_ms;
        case Bytes: return static_cast<double>(total.sum.bytes);
        default: return total.sum.gigabytes_per_second();
    }
}

QVariant LogTotals::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Total& total = totals_.at(index.row());
    const int column = index.column();
    if (role == Qt::UserRole) return value(total, column);
    if (role == Qt::TextAlignmentRole) return column >= Count ? kNumberAlignment : kTextAlignment;
    if (role == Qt::ForegroundRole) return colour_of_type(total.sum.type);
    if (role != Qt::DisplayRole) return {};
    if (column <= Count) return value(total, column).toString();
    if (column == Bytes) return byte_count(total.sum.bytes);
    if (column == Speed) return speed_cell(total.sum.gigabytes_per_second());
    return decimal(value(total, column).toDouble(), column == Share ? 1 : 3);
}

QVariant LogTotals::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole) return section >= Count ? kNumberAlignment : kTextAlignment;
    if (role != Qt::DisplayRole) return {};
    return QStringList{tr("Name"),     tr("Type"),     tr("Count"), tr("Device, ms"), tr("Mean, ms"),
                       tr("Share, %"), tr("Wall, ms"), tr("Moved"), tr("GB/s")}
        .value(section);
}

QString tabulated(const QAbstractItemModel& model, const std::vector<int>& rows) {
    QString text;
    const auto add_line = [&](const auto& cell) {
        for (int column = 0; column < model.columnCount(); ++column) {
            text += cell(column).toString().replace('\t', ' ') + (column + 1 < model.columnCount() ? '\t' : '\n');
        }
    };
    add_line([&](int column) { return model.headerData(column, Qt::Horizontal); });
    for (const int row : rows) add_line([&](int column) { return model.index(row, column).data(); });
    return text;
}

}  // namespace wavelens
