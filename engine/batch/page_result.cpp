#include "engine/batch/page_result.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace wavelens {
namespace {

constexpr std::string_view kReportHeader = "input,page,output,status,flags,ink_percent,screen,seconds,error,notes";

const char* status_word(PageState state) {
    switch (state) {
        case PageState::Done: return "done";
        case PageState::Skipped: return "skipped";
        case PageState::Failed: return "failed";
        case PageState::Abandoned: return "abandoned";
        case PageState::Waiting:
        case PageState::Held: break;
    }
    return "stopped";
}

std::string report_row(const PlannedPage& page, const PageResult& result, const std::vector<Flag>& flags) {
    std::vector<std::string> kinds;
    std::vector<std::string> notes;
    for (const Flag& flag : flags) {
        kinds.emplace_back(name_of(flag.kind));
        notes.push_back(flag.reason);
    }
    notes.insert(notes.end(), result.notes.begin(), result.notes.end());
    notes.insert(notes.end(), result.output_notes.begin(), result.output_notes.end());
    const PageTraits traits = result.traits.value_or(PageTraits());
    return fmt::format("{},{},{},{},{},{},{},{:.3f},{},{}\n", csv_text(page.input.path.string()), page.input.page,
                       csv_text(page.output.string()), status_word(result.state), join(kinds, " "),
                       traits.ink ? fmt::format("{:.1f}", 100 * *traits.ink) : "",
                       csv_text(traits.screen ? traits.screen->name : ""), result.seconds, csv_text(result.error),
                       csv_text(join(notes, " | ")));
}

}  // namespace

int count_in_state(const std::vector<PageResult>& results, PageState state) {
    return static_cast<int>(std::ranges::count(results, state, &PageResult::state));
}

std::vector<std::vector<Flag>> flag_results(const std::vector<PageResult>& results) {
    std::vector<const PageTraits*> traits(results.size());
    std::ranges::transform(results, traits.begin(),
                           [](const PageResult& result) { return result.traits ? &*result.traits : nullptr; });
    return flag_pages(traits);
}

std::string report_csv(const BatchPlan& plan, const std::vector<PageResult>& results) {
    const std::vector<std::vector<Flag>> flags = flag_results(results);
    std::string text = fmt::format("{}\n", kReportHeader);
    for (std::size_t i = 0; i < plan.size(); ++i) text += report_row(plan[i], results[i], flags[i]);
    return text;
}

bool is_report(std::string_view text) { return text.starts_with(kReportHeader); }

}  // namespace wavelens
