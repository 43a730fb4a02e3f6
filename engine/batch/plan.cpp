#include "engine/batch/plan.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"
#include "engine/formats/file_access.hpp"
#include "engine/ops/stack_view.hpp"
#include "engine/project/book.hpp"
#include "engine/project/operand_files.hpp"
#include "engine/project/project_file.hpp"

namespace wavelens {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLeastPageDigits = 4;

std::vector<fs::path> files_in(const fs::path& folder, bool any_file, std::vector<std::string>& notes) {
    std::error_code error;
    std::vector<fs::path> files;
    std::vector<std::string> skipped;
    for (const fs::path& path : fs::directory_iterator(folder, error)) {
        if (path.filename().string().starts_with('.')) continue;
        // A file that is named as an image is always tried, so that a damaged one is reported.
        if (!is_folder(path) && (any_file || format_with_suffix(path) != nullptr || holds_picture(path))) {
            files.push_back(path);
        } else {
            skipped.push_back(path.filename().string());
        }
    }
    if (error) throw FileError("{}: the folder cannot be read: {}", folder.string(), error.message());
    if (files.empty()) throw FileError("{}: there is no image directly in this folder", folder.string());
    std::ranges::sort(files, in_natural_order);
    std::ranges::sort(skipped);
    if (!skipped.empty())
        notes.push_back(fmt::format("{}: Skipped what is not an image: {}.", folder.string(), join(skipped, ", ")));
    return files;
}

void add_pages_of(const fs::path& file, const ListingOptions& options, std::vector<InputPage>& pages) {
    try {
        if (is_project_name(file)) {
            const Project project = read_project(file);
            return pages.push_back(
                {.path = file, .source = project.source.path, .project_divides = project.recipe.divides()});
        }
        if (const PageId page = options.page.value_or(1); options.page || options.raw)
            return pages.push_back({.path = file, .page = page.number, .part = page.part});
        const int count = PictureFile(file).pages();
        for (int page = 1; page <= count; ++page) pages.push_back({file, page, count > 1 ? count : 0});
    } catch (const FileError& error) {
        pages.push_back({.path = file, .problem = error.what()});
    }
}

std::string padded_number(int number, int most) {
    return fmt::format("{:0{}}", number, std::max(kLeastPageDigits, std::to_string(most).size()));
}

bool keeps_pages_together(const InputPage& page, const fs::path& name, const Destination& destination) {
    return page.last_page != 0 && names_book(name) && !destination.split_pages;
}

fs::path output_name(const InputPage& page, const Destination& destination, bool bitmap) {
    fs::path name = page.path.filename();
    const FileFormat* format = format_with_suffix(name);
    if (!destination.suffix.empty()) {
        name.replace_extension(destination.suffix);
    } else if (format == nullptr || !format->writable || (bitmap && names_jpeg(name))) {
        name.replace_extension(".tif");  // TIFF holds whatever can be read.
    }
    if (page.last_page == 0 || keeps_pages_together(page, name, destination)) return name;
    return fmt::format("{}-{}{}", name.stem().string(), padded_number(page.page, page.last_page),
                       name.extension().string());
}

std::vector<fs::path> files_read_by(const Recipe& recipe) {
    std::vector<fs::path> files;
    for (const Step& step : recipe.steps()) {
        if (step.enabled) with_operand_files(step, {}, [&](const fs::path& file) { return files.emplace_back(file); });
    }
    return files;
}

void check_collisions(const BatchPlan& plan, bool one_file, const Recipe& recipe) {
    // The first page of each output, and whether another file has pages in it too.
    struct Claim {
        const PlannedPage* first;
        bool shared = false;
    };
    std::map<fs::path, Claim> writers;
    const auto claim = [&](const PlannedPage& page, const fs::path& output) {
        const auto [entry, is_new] = writers.emplace(file_identity_of(output), Claim{&page});
        if (is_new) return;
        const PlannedPage& before = *(&page - 1);
        if (before.output == page.output && before.input.path == page.input.path && before.input.page < page.input.page)
            return;
        entry->second.shared = true;
        if (one_file) return;
        throw UsageError("{} and {} would both be written to {}. Rename one, or run them apart",
                         entry->second.first->input.name(), page.input.name(), output.string());
    };
    for (const PlannedPage& page : plan) {
        for (int part = 0; part <= (page.file_per_part ? kMostParts : 0); ++part) claim(page, page.output_for(part));
    }
    for (const PlannedPage& page : plan) {
        const auto found = writers.find(file_identity_of(page.input.picture_file()));
        if (found == writers.end()) continue;
        const auto [first, shared] = found->second;
        if (!shared && first->input.path == page.input.path) continue;
        throw UsageError("the result of {} would replace the input {}. Choose another {}",
                         shared ? "all the files" : first->input.name(), page.input.picture_file().string(),
                         one_file ? "name" : "folder");
    }
    // A lone output is written after all reading is over.
    if (writers.size() == 1) return;
    for (const fs::path& file : files_read_by(recipe)) {
        const auto found = writers.find(file_identity_of(file));
        if (found == writers.end()) continue;
        throw UsageError(
            "the result of {} would replace {}, which the recipe reads for each page. Choose another folder",
            found->second.first->input.name(), file.string());
    }
}

/// Without those whose result is also an earlier page's.
std::vector<InputPage> without_gathered_pages(const std::vector<InputPage>& pages, const Recipe& recipe) {
    if (!gathers_pages(recipe.steps())) return pages;
    std::vector<InputPage> kept;
    Axes axes;
    for (InputPage page : pages) {
        try {
            if (page.number != 0 && !kept.empty()) continue;
            if (page.number == 0 && page.last_page != 0) {
                if (page.page == 1) axes = PictureFile(page.path).axes();
                if (is_gathered_away(recipe.steps(), page.page, page.last_page, axes)) continue;
            }
        } catch (const Error& error) {
            if (page.page != 1) continue;
            page = {.path = page.path, .problem = fmt::format("{}: {}", page.path.string(), error.what())};
        }
        kept.push_back(std::move(page));
    }
    return kept;
}

}  // namespace

bool runs_a_step(const Recipe& recipe) { return std::ranges::any_of(recipe.steps(), &Step::enabled); }

bool reads_stack(const Recipe& recipe) {
    return std::ranges::any_of(recipe.steps(),
                               [](const Step& step) { return step.enabled && plan_of(step).reads_stack; });
}

std::shared_ptr<const Stack> join_as_stack(std::vector<InputPage>& pages, const Recipe& recipe) {
    const auto is_one_picture = [](const InputPage& page) {
        return page.page == 1 && page.last_page == 0 && page.source.empty();
    };
    if (pages.size() < 2 || !reads_stack(recipe) || !std::ranges::all_of(pages, is_one_picture)) return nullptr;
    for (int number = 0; InputPage & page : pages) page.number = ++number;
    return stack_of(book_of(pages));
}

std::string InputPage::name(int of_part) const {
    if (last_page == 0 && of_part == 0) return path.string();
    return fmt::format("{}, page {}", path.string(), to_text(PageId(page, of_part)));
}

fs::path PlannedPage::output_for(int part) const {
    if (part == 0 || !file_per_part) return output;
    return fs::path(output).replace_filename(
        fmt::format("{}-{}{}", output.stem().string(), part_letter(part), output.extension().string()));
}

bool in_natural_order(const fs::path& first, const fs::path& second) {
    return strverscmp(first.c_str(), second.c_str()) < 0;
}

std::vector<InputPage> list_book(const Book& book, const Recipe& recipe) {
    if (gathers_dropped_pages(recipe, book)) {
        throw UsageError("a projection takes in dropped pages too. Bring them back, and give the step without={}",
                         page_list_text({book.dropped.begin(), book.dropped.end()}));
    }
    std::vector<InputPage> stack;
    for (const BookFile& file : book.files) {
        for (int page = 1; page <= file.pages; ++page)
            stack.push_back({file.path, page, file.pages > 1 ? file.pages : 0});
    }
    std::vector<InputPage> pages;
    for (const PageId id : kept_pages(book, recipe.divides())) {
        InputPage& page = pages.emplace_back(stack[id.number - 1]);
        page.part = id.part;
        page.number = id.number;
    }
    if (pages.empty()) throw UsageError("all pages of the book are dropped");
    return pages;
}

Book book_of(const std::vector<InputPage>& pages) {
    Book book;
    for (const InputPage& page : pages) {
        if (page.page == 1 && page.source.empty()) book.files.push_back({page.path, std::max(page.last_page, 1)});
    }
    if (book.files.empty()) throw FileError("there is no image to make a book of");
    if (const int count = page_count(book); count > kMaxBookPages)
        throw FileError("a book can have at most {} pages, and these are {}. Run them as a batch", kMaxBookPages,
                        count);
    return book;
}

Listing list_inputs(const std::vector<fs::path>& inputs, const ListingOptions& options) {
    Listing listing;
    for (const fs::path& input : inputs) {
        for (const fs::path& file : is_folder(input) ? files_in(input, options.raw, listing.notes) : std::vector{input})
            add_pages_of(file, options, listing.pages);
    }
    return listing;
}

void take_from_book(const Book& book, Destination& destination, WriteOptions& options) {
    if (destination.folder && !book.order.empty()) destination.numbered = destination.split_pages = true;
    const FileFormat* format =
        format_with_suffix(destination.folder ? fs::path("page." + destination.suffix) : destination.path);
    if (format == nullptr || !format->holds_text) return;
    if (options.title.empty()) options.title = book.title;
    if (options.author.empty()) options.author = book.author;
}

BatchPlan plan_outputs(const std::vector<InputPage>& listed, const Destination& destination,
                       const WriteOptions& options, const Recipe& recipe) {
    const std::vector<InputPage> pages = without_gathered_pages(listed, recipe);
    const bool bitmap = may_make_bitmap(recipe);
    BatchPlan plan;
    if (destination.path.empty()) {
        for (const InputPage& page : pages) plan.push_back({page});
        return plan;
    }
    for (const InputPage& page : pages) {
        PlannedPage& planned = plan.emplace_back(PlannedPage{page, destination.path});
        if (destination.folder) {
            // The one result of a whole stack needs no number.
            InputPage named = page;
            if (pages.size() < listed.size() && page.page == 1 && (&page == &pages.back() || (&page)[1].page == 1))
                named.last_page = 0;
            const fs::path name = output_name(named, destination, bitmap);
            const int place = static_cast<int>(plan.size());
            const std::string prefix = destination.numbered ? padded_number(place, std::ssize(pages)) + "-" : "";
            planned.output /= prefix + name.string();
            planned.default_format = destination.suffix.empty();
            planned.file_per_part =
                (recipe.divides() || page.project_divides) && !keeps_pages_together(page, name, destination);
        }
        check_write_options(plan.back().output, options);
    }
    if (!destination.folder && pages.size() > 1) check_book_name(destination.path);
    check_collisions(plan, !destination.folder, recipe);
    return plan;
}

bool may_make_bitmap(const Recipe& recipe) {
    const auto may_choose_one = [](const Step& step) {
        for (const Parameter& parameter : step.operation().parameters) {
            if (!step.enabled || parameter.choices.empty() || step.value(parameter.name) != Value(std::string("auto")))
                continue;
            Step chosen = step;
            for (const std::string& choice : parameter.choices) {
                chosen.set(parameter.name, choice);
                if (plan_of(chosen).turns_tones_into_bitmap()) return true;
            }
        }
        return false;
    };
    return first_bitmap_step(recipe) < recipe.size() || std::ranges::any_of(recipe.steps(), may_choose_one);
}

bool names_jpeg(const fs::path& path) { return format_with_suffix(path) == format_with_suffix("photo.jpg"); }

bool replaces_input(const PlannedPage& page) {
    std::error_code missing;
    return fs::equivalent(page.input.picture_file(), page.output, missing);
}

}  // namespace wavelens
