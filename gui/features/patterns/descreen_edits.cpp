#include "gui/features/patterns/descreen_edits.hpp"

#include <algorithm>

#include "engine/ops/restore/descreen.hpp"
#include "gui/model/document_model.hpp"

namespace wavelens {
namespace {

void set_frequencies(Step& step, std::string_view parameter, const std::vector<Point>& frequencies) {
    if (frequencies.empty()) return step.unset(parameter);
    step.set(parameter, frequencies_text(frequencies));
}

/// Whether the step removes a pattern that it is told nothing about. Only the step knows of a removal that it undid.
bool goes_unasked(const DocumentModel& model, const PatternSet& found, int pattern) {
    const std::optional<int> index = descreen_step(model);
    const auto finding = result_of(model.outcome().reports, index.value_or(-1), kFoundPatterns);
    const bool reported = finding != nullptr && finding->patterns.size() == found.patterns.size();
    const Pattern& judged = (reported ? *finding : found).patterns[pattern];
    return judged.added || !judged.is_content();
}

}  // namespace

std::vector<Point> listed_frequencies(const Step& step, std::string_view parameter) {
    try {
        return step.is_set(parameter) ? parse_frequencies(step.text(parameter)) : std::vector<Point>{};
    } catch (const UsageError&) {
        return {};  // The step fails with this error, and the window shows it.
    }
}

bool removes_pattern(const DocumentModel& model, const PatternSet& found, int pattern) {
    const std::optional<int> index = descreen_step(model);
    if (!index || !model.recipe()[*index].enabled) return false;
    const auto listed_in = [&](std::string_view parameter) {
        return std::ranges::any_of(listed_frequencies(model.recipe()[*index], parameter),
                                   [&](Point named) { return found.pattern_at(named) == pattern; });
    };
    return !listed_in("keep") && (listed_in("remove") || goes_unasked(model, found, pattern));
}

void set_pattern_removed(DocumentModel& model, const PatternSet& found, int pattern, bool removed) {
    std::vector<Point> kept;
    std::vector<Point> forced;
    for (int other = 0; other < std::ssize(found.patterns); ++other) {
        const bool goes = other == pattern ? removed : removes_pattern(model, found, other);
        if (goes == goes_unasked(model, found, other)) continue;
        (goes ? forced : kept).push_back(found.patterns[other].fundamentals.front());
    }
    const std::optional<int> index = descreen_step(model);
    Step step = index ? model.recipe()[*index] : Step(find_operation("descreen"));
    step.enabled = true;
    set_frequencies(step, "keep", kept);
    set_frequencies(step, "remove", forced);
    if (index) return model.replace_step(*index, std::move(step));
    model.add_step(std::move(step));
}

void add_missed_peak(DocumentModel& model, Point frequency) {
    const int index = descreen_step(model).value();
    Step step = model.recipe()[index];
    std::vector<Point> added = listed_frequencies(step, "add");
    added.push_back(frequency);
    set_frequencies(step, "add", added);
    step.enabled = true;
    model.replace_step(index, std::move(step));
}

PatternSurvey survey_of(const DocumentModel& model) {
    if (const std::optional<int> step = descreen_step(model))
        return {model.document(), *step, listed_frequencies(model.recipe()[*step], "add")};
    const std::vector<Step>& steps = model.recipe().steps();
    // A Bragg filter draws its own lattice, and a strain map has none.
    const auto hiding = std::ranges::find_if(steps, [](const Step& step) {
        return step.enabled && (step.is_a("strain") || (step.is_a("lattice") && step.text("mode") == "keep"));
    });
    const int place = place_for(model.recipe(), Step(find_operation("descreen")));
    return {model.document(), std::min(place, static_cast<int>(hiding - steps.begin())), {}};
}

}  // namespace wavelens
