#include "gui/features/book/strip_model.hpp"

#include <algorithm>

#include "engine/batch/plan.hpp"
#include "engine/project/book.hpp"
#include "gui/model/qt_text.hpp"

namespace wavelens {
namespace {

/// More than a screen shows; about 50 MB.
constexpr int kMostUnpackedThumbnails = 150;

/// Empty where no step would run.
std::string result_key(const DocumentModel& document, int number) {
    Recipe recipe = document.recipe();
    if (!runs_a_step(recipe)) return {};
    std::string key;
    for (int part = 1; part <= kMostParts; ++part) {
        recipe.turn_to({number, part});
        for (const Step& step : recipe.steps()) {
            // A turn of nothing is there for the pages that have an angle of their own.
            if (!step.enabled || (step.is_a("rotate") && step.value("angle") == Value(0.0))) continue;
            key += fmt::format("{} {}\n", to_text(step.flattened()), step.code_trusted);
        }
    }
    const Calibration scale = document.corrected_calibration().value_or(Calibration());
    for (const auto& pair : {scale.dpi, scale.pixel_size}) key += pair ? fmt::format("{} {};", pair->x, pair->y) : ";";
    return key;
}

}  // namespace

StripModel::StripModel(DocumentModel& document, QObject* parent)
    : QAbstractListModel(parent), document_(document), unpacked_(kMostUnpackedThumbnails) {
    connect(&document, &DocumentModel::changed, this, &StripModel::follow_document);
    connect(&document, &DocumentModel::dragging_changed, this, &StripModel::follow_document);
    follow_document();
}

void StripModel::follow_document() {
    if (document_.dragging()) return;
    book_ = document_.book();
    common_key_ = result_key(document_, 0);
    own_keys_.clear();
    for (const Step& step : document_.recipe().steps()) {
        for (const auto& [page, values] : step.own_values()) {
            if (step.enabled && !values.empty()) own_keys_.try_emplace(page.number);
        }
    }
    for (auto& [number, key] : own_keys_) key = result_key(document_, number);
    // Without steps the strip shows the scans again.
    if (common_key_.empty() &&
        std::erase_if(surveyed_, [](const auto& entry) { return !entry.second.key.empty(); }) > 0)
        unpacked_.clear();
    arrange();
}

const std::string& StripModel::key_of(int number) const {
    const auto own = own_keys_.find(number);
    return own == own_keys_.end() ? common_key_ : own->second;
}

bool StripModel::is_current(int number) const {
    const auto found = surveyed_.find(number);
    return common_key_.empty() || (found != surveyed_.end() && found->second.key == key_of(number));
}

int StripModel::current_count() const {
    int count = 0;
    for (int number = 1; number <= document_.source().pages(); ++number) count += int{is_current(number)};
    return count;
}

void StripModel::take(int number, std::string key, SurveyedPage page) {
    if (key.empty() ? surveyed_.contains(number) : common_key_.empty()) return;
    surveyed_[number] = {std::move(key), std::move(page)};
    for (int part = 0; part <= kMostParts; ++part) unpacked_.remove({number, part});
    arrange();
}

void StripModel::set_flagged_first(bool first) {
    flagged_first_ = first;
    arrange();
}

void StripModel::arrange() {
    if (!book_) {
        pages_.clear();
        return set_rows({});
    }
    // Until it is known, a page is divided if the book speaks of its parts.
    std::set<int> spoken_of;
    const auto note_parts = [&](const auto& pages) {
        for (const PageId page : pages) {
            if (page.part != 0) spoken_of.insert(page.number);
        }
    };
    note_parts(book_->order);
    note_parts(book_->dropped);
    const bool divides = document_.recipe().divides();
    pages_ = arranged_pages(*book_, [&](int number) {
        const auto found = surveyed_.find(number);
        const bool known =
            found != surveyed_.end() && !found->second.key.empty() && found->second.page.problem.isEmpty();
        if (!divides) return 1;
        return known ? static_cast<int>(found->second.page.parts.size()) : spoken_of.contains(number) ? kMostParts : 1;
    });
    find_flags();
    std::vector<PageId> rows = pages_;
    if (flagged_first_) std::ranges::stable_partition(rows, [this](PageId page) { return remarks_.contains(page); });
    set_rows(rows);
}

void StripModel::find_flags() {
    std::vector<const PageTraits*> traits;
    for (const PageId page : pages_) {
        const SurveyedPart* part = is_dropped(*book_, page) ? nullptr : part_of(page);
        traits.push_back(part != nullptr && part->traits ? &*part->traits : nullptr);
    }
    const std::vector<std::vector<Flag>> flags = flag_pages(traits);
    remarks_.clear();
    for (std::size_t i = 0; i < pages_.size(); ++i) {
        for (const Flag& flag : flags[i]) remarks_[pages_[i]] << as_sentence(flag.reason);
        const auto found = surveyed_.find(pages_[i].number);
        if (found != surveyed_.end() && !found->second.page.problem.isEmpty() && !is_dropped(*book_, pages_[i]))
            remarks_[pages_[i]] << found->second.page.problem;
    }
}

/// Only the rows that differ are replaced, so that the view stays where it is.
void StripModel::set_rows(const std::vector<PageId>& rows) {
    const auto first = static_cast<int>(std::ranges::mismatch(rows_, rows).in1 - rows_.begin());
    const auto same_end = static_cast<int>(
        std::mismatch(rows_.rbegin(), rows_.rend() - first, rows.rbegin(), rows.rend() - first).first - rows_.rbegin());
    if (const int end = rowCount() - same_end; end > first) {
        beginRemoveRows({}, first, end - 1);
        rows_.erase(rows_.begin() + first, rows_.begin() + end);
        endRemoveRows();
    }
    if (const int end = static_cast<int>(rows.size()) - same_end; end > first) {
        beginInsertRows({}, first, end - 1);
        rows_ = rows;
        endInsertRows();
    }
    if (!rows_.empty()) emit dataChanged(index(0), index(rowCount() - 1));
}

int StripModel::row_of(PageId page) const {
    const PageId part(page.number, std::max(page.part, 1));
    const auto found = std::ranges::find_if(rows_, [&](PageId row) { return row == part || row == page.whole(); });
    return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

const SurveyedPart* StripModel::part_of(PageId page) const {
    const auto found = surveyed_.find(page.number);
    if (found == surveyed_.end()) return nullptr;
    const std::vector<SurveyedPart>& parts = found->second.page.parts;
    return &parts[std::clamp<int>(page.part, 1, std::ssize(parts)) - 1];
}

QStringList StripModel::remarks_on(PageId page) const {
    const auto found = remarks_.find(page);
    return found == remarks_.end() ? QStringList() : found->second;
}

int StripModel::kept_count() const {
    return static_cast<int>(std::ranges::count_if(pages_, [this](PageId page) { return !is_dropped(*book_, page); }));
}

int StripModel::flagged_count() const { return static_cast<int>(remarks_.size()); }

int StripModel::marks_of(PageId page) const {
    const auto found = surveyed_.find(page.number);
    const bool failed = found != surveyed_.end() && !found->second.page.problem.isEmpty();
    const bool corrected = std::ranges::any_of(document_.recipe().steps(), [page](const Step& step) {
        return step.own_values().contains({page.number, std::max(page.part, 1)}) ||
               step.own_values().contains(page.whole());
    });
    return (is_current(page.number) ? 0 : Waiting) | (book_ && is_dropped(*book_, page) ? Dropped : 0) |
           (remarks_.contains(page) ? Flagged : 0) | (failed ? Failed : 0) | (corrected ? Corrected : 0);
}

int StripModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

QVariant StripModel::data(const QModelIndex& index, int role) const {
    const PageId page = rows_[index.row()];
    const auto description = [&] {
        const int marks = marks_of(page);
        QStringList lines = {tr("Page %1, from %2.").arg(to_qt(to_text(page)), data(index, kFileRole).toString())};
        if ((marks & Dropped) != 0) lines << tr("It is dropped, and will not be exported.");
        if ((marks & Corrected) != 0) lines << tr("It has values of its own.");
        return (lines << remarks_on(page)).join('\n');
    };
    switch (role) {
        case Qt::DisplayRole: return to_qt(to_text(page));
        case Qt::AccessibleTextRole: return description();
        case Qt::ToolTipRole: return plain_tool_tip(description());
        case kMarksRole: return marks_of(page);
        case kFileRole:
            if (!book_ || book_->files.size() == 1) return document_.origin().title;
            return path_text(file_of_page(*book_, page.number).path.filename());
        case Qt::DecorationRole: {
            const SurveyedPart* part = part_of(page);
            if (part == nullptr) return {};
            const std::pair key(page.number, page.part);
            if (!unpacked_.contains(key)) unpacked_.insert(key, new QImage(QImage::fromData(part->thumbnail, "PNG")));
            return *unpacked_.object(key);
        }
        default: return {};
    }
}

Qt::ItemFlags StripModel::flags(const QModelIndex& index) const {
    if (!index.isValid()) return Qt::ItemIsDropEnabled;
    return QAbstractListModel::flags(index) | (flagged_first_ ? Qt::NoItemFlags : Qt::ItemIsDragEnabled);
}

}  // namespace wavelens
