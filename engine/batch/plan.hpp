#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/formats/picture_file.hpp"
#include "engine/image/stack.hpp"
#include "engine/pipeline/recipe.hpp"
#include "engine/project/project.hpp"

// Which pages a batch has, and where each goes. Both are settled before any work is done.
namespace wavelens {

struct InputPage {
    std::filesystem::path path;
    /// Counted from 1.
    int page = 1;
    /// The number of the file's last page, where it gives the batch more than one; else 0.
    int last_page = 0;
    /// Why the file cannot be read, where that is known already.
    std::string problem;
    /// Where `path` is a project, the file that it takes its picture from.
    std::filesystem::path source;
    /// Whether that project has a step that can divide its page.
    bool project_divides = false;
    /// The one part to take, where a step divides the page; 0 for all.
    int part = 0;
    /// Its number in the stack of a Book, which its own values go by; else 0.
    int number = 0;

    int stack_page() const { return number == 0 ? page : number; }
    const std::filesystem::path& picture_file() const { return source.empty() ? path : source; }
    /// "scans/a.png", "book.tif, page 3". With a part, "scans/a.png, page 1b".
    std::string name(int of_part = 0) const;
};

struct ListingOptions {
    /// The one page to take from each file. By default, all.
    std::optional<PageId> page;
    /// Files hold bare pixels, so every file of a folder counts.
    bool raw = false;
};

struct Listing {
    std::vector<InputPage> pages;
    /// A sentence for each folder that holds more than images, after the folder's name.
    std::vector<std::string> notes;
};

/// A folder stands for the images directly in it, in the order of their names, with 2 before 10. Reads the head of each
/// file. Throws FileError for a folder that cannot be read or has no image.
Listing list_inputs(const std::vector<std::filesystem::path>& inputs, const ListingOptions& options = {});

/// The pages that are kept, in the book's order. Reads no file.
std::vector<InputPage> list_book(const Book& book, const Recipe& recipe);

/// Of all the pages of some files, also those that cannot be read. Throws FileError where there is none, or too many.
Book book_of(const std::vector<InputPage>& pages);

/// Whether any step that is switched on does: see Plan::reads_stack.
bool reads_stack(const Recipe& recipe);

/// Whether any is switched on.
bool runs_a_step(const Recipe& recipe);

/// For a recipe that reads a whole stack: numbers files of one picture each as the pages of one. Null for any others.
std::shared_ptr<const Stack> join_as_stack(std::vector<InputPage>& pages, const Recipe& recipe);

/// Whether the first has the earlier name, with 2 before 10.
bool in_natural_order(const std::filesystem::path& first, const std::filesystem::path& second);

struct Destination {
    /// Empty where the pages are only measured.
    std::filesystem::path path;
    /// Whether `path` is a folder, in which each result is named after its input. Else all pages go into that one file.
    bool folder = false;
    /// For a folder: the format of all files, such as "tif". By default each input's own, or TIFF where that
    /// cannot be written, or would be JPEG for a bitmap.
    std::string suffix;
    /// For a folder: a file for each page, even where the format could keep a file's pages together.
    bool split_pages = false;
    /// For a folder: each name starts with the page's place in the batch, so that the files keep that order.
    bool numbered = false;
};

/// Gives a PDF the book's title and author where it has none, and a folder names that keep the book's order.
void take_from_book(const Book& book, Destination& destination, WriteOptions& options);

struct PlannedPage {
    InputPage input;
    /// Neighbouring pages that share it make a book.
    std::filesystem::path output;
    /// Whether the output's format was left to follow the input's.
    bool default_format = false;
    /// Whether the parts of a divided page get a file each, and none is written under the output's own name.
    bool file_per_part = false;

    /// With file_per_part, "scan-a.tif" for part 1. Part 0 is a page that stays whole.
    std::filesystem::path output_for(int part) const;
};

using BatchPlan = std::vector<PlannedPage>;

/// Pages that `recipe` gathers into one come once.
/// Throws UsageError where one output would replace another, another's input or a file that `recipe` reads for the
/// other pages, or cannot be written with `options`.
BatchPlan plan_outputs(const std::vector<InputPage>& listed, const Destination& destination,
                       const WriteOptions& options, const Recipe& recipe = {});

/// Whether a step makes a bitmap, or may where it is left to choose.
bool may_make_bitmap(const Recipe& recipe);

bool names_jpeg(const std::filesystem::path& path);

/// Whether the result would take the place of the file that it is made from.
bool replaces_input(const PlannedPage& page);

}  // namespace wavelens
