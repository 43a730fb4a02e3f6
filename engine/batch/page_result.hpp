#pragma once

#include <string>
#include <vector>

#include "engine/batch/page_traits.hpp"
#include "engine/batch/plan.hpp"

namespace wavelens {

enum class PageState {
    Waiting,
    /// In a book that is not yet whole.
    Held,
    Done,
    /// Its output was there already.
    Skipped,
    Failed,
    /// Another page of its book failed, so the book was not written.
    Abandoned,
};

struct PageResult {
    PageState state = PageState::Waiting;
    /// Where it failed. Names the file.
    std::string error;
    /// Sentences about the input and from the steps, and about the output.
    std::vector<std::string> notes;
    std::vector<std::string> output_notes;
    /// Once the page has been computed.
    std::optional<PageTraits> traits;
    /// Spent on reading, computing and writing it, some of them while other pages were at work too.
    double seconds = 0;
};

int count_in_state(const std::vector<PageResult>& results, PageState state);

std::vector<std::vector<Flag>> flag_results(const std::vector<PageResult>& results);

/// A header, and a row for each page.
std::string report_csv(const BatchPlan& plan, const std::vector<PageResult>& results);

/// Whether `text` starts as report_csv() does.
bool is_report(std::string_view text);

}  // namespace wavelens
