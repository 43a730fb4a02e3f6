#include "engine/cli/page_values.hpp"

#include <algorithm>
#include <climits>

#include "engine/base/error.hpp"
#include "engine/project/book.hpp"
#include "engine/project/carry_over.hpp"
#include "engine/project/project_file.hpp"

namespace wavelens {
namespace {

/// The highest number that a page of any input has, also of those that are left out of the run.
int highest_page(const Arguments& arguments, const std::vector<InputPage>& pages) try {
    int highest = 1;
    for (const std::string& input : arguments.all("IN")) {
        if (!is_project_name(input)) continue;
        const Project project = read_project(input);
        if (project.book) highest = std::max(highest, page_count(*project.book));
        if (!project.book && !project.source.raw) highest = std::max(highest, PictureFile(project.source.path).pages());
    }
    for (const InputPage& page : pages) {
        if (!page.problem.empty()) return INT_MAX;
        highest = std::max(highest, page.stack_page());
        const bool may_be_one_of_many = page.last_page == 0 && page.source.empty() && !arguments.has("--raw");
        if (may_be_one_of_many) highest = std::max(highest, PictureFile(page.path).pages());
    }
    return highest;
} catch (const FileError&) {
    return INT_MAX;  // It may have had that page, and the batch says why it cannot be read.
}

}  // namespace

void check_page_values(const Arguments& arguments, const Recipe& recipe, const std::vector<InputPage>& pages) {
    if (std::ranges::all_of(recipe.steps(), [](const Step& step) { return step.own_values().empty(); })) return;
    const int highest = highest_page(arguments, pages);
    // A project's steps come first, and may divide.
    const bool divided = std::ranges::any_of(arguments.all("IN"), is_project_name);
    for (const auto& [index, page] : stray_values(recipe, highest, divided)) {
        if (!recipe[index].enabled) continue;
        throw UsageError("{} has a value for page {}, but {}", recipe[index].operation().name, to_text(page),
                         page.number <= highest
                             ? "no step before it divides pages"
                             : fmt::format("the last page is {}. Each file's pages count from 1", highest));
    }
}

}  // namespace wavelens
