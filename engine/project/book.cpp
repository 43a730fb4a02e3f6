#include "engine/project/book.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"
#include "engine/ops/page_run.hpp"
#include "engine/ops/region.hpp"

namespace wavelens {
namespace {

class BookStack : public Stack {
public:
    explicit BookStack(const Book& book) : book_{book.files}, pages_(page_count(book)) {}

    int pages() const override { return pages_; }

    Axes axes() const override { return book_.files.size() == 1 ? opened(book_.files.front().path).axes() : Axes(); }

    Picture read(int page, std::vector<std::string>& notes) const override {
        const SourceFile file = file_of_page(book_, page);
        LoadedPicture loaded = opened(file.path).read(file.page);
        notes.insert(notes.end(), loaded.notes.begin(), loaded.notes.end());
        return std::move(loaded.picture);
    }

private:
    /// Only a file of many pages is kept open, and only the last, since a process may open only so many.
    PictureFile opened(const std::filesystem::path& path) const {
        const std::lock_guard lock(mutex_);
        if (last_ && last_->first == path) return last_->second;
        PictureFile file(path);
        if (file.pages() > 1) last_ = {path, file};
        return file;
    }

    Book book_;
    int pages_;
    mutable std::mutex mutex_;
    mutable std::optional<std::pair<std::filesystem::path, PictureFile>> last_;
};

/// Each page has a slot for every part that it could have. They are counted from 0, in the stack's order.
int slot_of(PageId page) { return (page.number - 1) * kMostParts + std::max(page.part, 1) - 1; }
int slots_in(PageId page) { return page.part == 0 ? kMostParts : 1; }
PageId part_in_slot(int slot) { return {slot / kMostParts + 1, slot % kMostParts + 1}; }

/// Every slot, in the book's order.
std::vector<PageId> ordered_parts(const Book& book) {
    const int count = page_count(book) * kMostParts;
    std::vector<bool> listed(count);
    for (const PageId page : book.order) std::fill_n(listed.begin() + slot_of(page), slots_in(page), true);
    std::vector<PageId> parts;
    const auto add_unlisted_from = [&](int slot) {
        for (; slot < count && !listed[slot]; ++slot) parts.push_back(part_in_slot(slot));
    };
    add_unlisted_from(0);
    for (const PageId page : book.order) {
        for (int i = 0; i < slots_in(page); ++i) parts.push_back(part_in_slot(slot_of(page) + i));
        add_unlisted_from(slot_of(page) + slots_in(page));
    }
    return parts;
}

/// "3a 3b" becomes "3".
std::vector<PageId> with_parts_joined(const std::vector<PageId>& parts) {
    static_assert(kMostParts == 2);
    std::vector<PageId> joined;
    for (const PageId page : parts) {
        if (page.part == 2 && !joined.empty() && joined.back() == PageId(page.number, 1)) {
            joined.back() = page.whole();
        } else {
            joined.push_back(page);
        }
    }
    return joined;
}

/// The pages of the book that a step which gathers leaves out. None where it counts along an axis or for some pages
/// only, or where it will fail and say why.
std::optional<std::set<PageId>> pages_left_out(const Step& step, const Book& book) try {
    if (!step.own_values().empty() || !BookStack(book).axes().empty()) return std::nullopt;
    std::set<PageId> pages;
    for (const std::string& word : words_in(step, "without")) {
        const auto [first, last] = parse_page_run(word);
        if (last.part != 0 || last.number > page_count(book)) return std::nullopt;
        for (int number = first.number; number <= last.number; ++number) pages.insert(number);
    }
    return pages;
} catch (const Error&) {
    return std::nullopt;
}

}  // namespace

int page_count(const Book& book) {
    return std::accumulate(book.files.begin(), book.files.end(), 0,
                           [](int sum, const BookFile& file) { return sum + file.pages; });
}

SourceFile file_of_page(const Book& book, int number) {
    int page = number;
    for (const BookFile& file : book.files) {
        if (page >= 1 && page <= file.pages) return {.path = file.path, .page = page};
        page -= file.pages;
    }
    throw UsageError("there is no page {}: the book has {}", number, page_count(book));
}

int number_in_book(const Book& book, const SourceFile& file) {
    int before = 0;
    for (const BookFile& own : book.files) {
        if (own.path == file.path && file.page <= own.pages) return before + file.page;
        before += own.pages;
    }
    return 0;
}

std::shared_ptr<const Stack> stack_of(const Book& book) { return std::make_shared<BookStack>(book); }

std::vector<PageId> arranged_pages(const Book& book, const std::function<int(int number)>& parts) {
    std::vector<PageId> pages;
    for (const PageId page : ordered_parts(book)) {
        const int count = parts(page.number);
        if (page.part <= count) pages.push_back(count == 1 ? page.whole() : page);
    }
    return pages;
}

void arrange_pages(Book& book, const std::vector<PageId>& pages) {
    book.order = with_parts_joined(pages);
    if (std::ranges::is_sorted(book.order)) book.order.clear();
}

bool is_dropped(const Book& book, PageId page) {
    return book.dropped.contains(page.whole()) || book.dropped.contains(part_in_slot(slot_of(page)));
}

void set_dropped(Book& book, PageId page, bool dropped) {
    std::vector<PageId> parts;
    for (int part = 1; part <= kMostParts; ++part) {
        const PageId one(page.number, part);
        if (page.part == 0 || page.part == part ? dropped : is_dropped(book, one)) parts.push_back(one);
    }
    std::erase_if(book.dropped, [&](PageId other) { return other.number == page.number; });
    for (const PageId one : with_parts_joined(parts)) book.dropped.insert(one);
}

void leave_out_dropped_pages(Recipe& recipe, const Book& book, const std::set<PageId>& dropped_before) {
    const auto found = std::ranges::find_if(recipe.steps(), [](const Step& step) { return step.operation().gathers; });
    if (found == recipe.steps().end() || (book.dropped.empty() && dropped_before.empty())) return;
    Step& step = recipe[static_cast<int>(found - recipe.steps().begin())];
    const std::optional<std::set<PageId>> named = pages_left_out(step, book);
    if (!named) return;
    std::set<PageId> pages = *named;
    for (const PageId page : dropped_before) pages.erase(page);
    std::ranges::copy_if(book.dropped, std::inserter(pages, pages.end()), [](PageId page) { return page.part == 0; });
    if (pages == *named) return;
    pages.empty() ? step.unset("without") : step.set("without", page_list_text({pages.begin(), pages.end()}));
}

bool gathers_dropped_pages(const Recipe& recipe, const Book& book) {
    const auto found =
        std::ranges::find_if(recipe.steps(), [](const Step& step) { return step.enabled && step.operation().gathers; });
    if (found == recipe.steps().end() || book.dropped.empty()) return false;
    const std::optional<std::set<PageId>> named = pages_left_out(*found, book);
    return !named || !std::ranges::includes(*named, book.dropped);
}

std::vector<PageId> kept_pages(const Book& book, bool divides) {
    std::vector<PageId> pages = arranged_pages(book, [&](int /*number*/) { return divides ? kMostParts : 1; });
    std::erase_if(pages, [&](PageId page) { return is_dropped(book, page); });
    return with_parts_joined(pages);
}

std::string page_list_text(const std::vector<PageId>& pages) {
    std::vector<std::string> words;
    for (std::size_t first = 0, last = 0; first < pages.size(); first = ++last) {
        while (pages[last].part == 0 && last + 1 < pages.size() && pages[last + 1] == pages[last].number + 1) ++last;
        words.push_back(to_text(pages[first]) + (last > first ? "-" + to_text(pages[last]) : ""));
    }
    return join(words, " ");
}

std::vector<PageId> parse_page_list(std::string_view text, int count) {
    std::vector<PageId> pages;
    std::vector<bool> taken(std::size_t{kMostParts} * count);
    for (const std::string_view word : split(text, ' ')) {
        if (word.empty()) continue;
        const auto [first, last] = parse_page_run(word);
        if (last.number > count) throw UsageError("there is no page {}: the book has {}", last.number, count);
        for (PageId page = first; page.number <= last.number; ++page.number) {
            for (int slot = slot_of(page); slot < slot_of(page) + slots_in(page); ++slot) {
                if (taken[slot]) throw UsageError("page {} is given twice", to_text(page));
                taken[slot] = true;
            }
            pages.push_back(page);
        }
    }
    return pages;
}

}  // namespace wavelens
