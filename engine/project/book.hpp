#pragma once

#include <functional>

#include "engine/pipeline/document.hpp"
#include "engine/project/project.hpp"

// A book's pages: where each is read from, and in what order they come out.
namespace wavelens {

/// So that a book's project stays within the limits of its JSON.
constexpr int kMaxBookPages = 20'000;

/// Those of its stack, before any is divided or dropped.
int page_count(const Book& book);

/// The file, and the page in it, that has this number in the stack. Throws UsageError where none has.
SourceFile file_of_page(const Book& book, int number);
/// The inverse. 0 for a page that is not in the book.
int number_in_book(const Book& book, const SourceFile& file);

std::shared_ptr<const Stack> stack_of(const Book& book);

/// All pages in their order, the dropped ones too. `parts` tells how many the recipe makes of the page with a number.
/// One that stays whole has part 0.
std::vector<PageId> arranged_pages(const Book& book, const std::function<int(int number)>& parts);

/// `pages` are those of arranged_pages(), in another order.
void arrange_pages(Book& book, const std::vector<PageId>& pages);

bool is_dropped(const Book& book, PageId page);
void set_dropped(Book& book, PageId page, bool dropped);

/// A projection reads the whole stack, so its `without` has to name the dropped pages. This adds them there, and takes
/// out those of `dropped_before` that are back. It does nothing where `without` does not count the book's pages.
void leave_out_dropped_pages(Recipe& recipe, const Book& book, const std::set<PageId>& dropped_before);

/// Whether a step that is switched on would take in a dropped page.
bool gathers_dropped_pages(const Recipe& recipe, const Book& book);

/// What is to be computed, in its order, for a recipe that `divides` or not. Parts that still follow each other are
/// given as their page, since it is not yet known whether there are two. A second part that is given alone may turn
/// out not to exist.
std::vector<PageId> kept_pages(const Book& book, bool divides);

/// As in a project: "1-4 6 5b 5a".
std::string page_list_text(const std::vector<PageId>& pages);
/// Throws UsageError for a page beyond `count`, or one that is there twice.
std::vector<PageId> parse_page_list(std::string_view text, int count);

}  // namespace wavelens
