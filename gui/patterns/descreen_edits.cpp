#include "gui/patterns/descreen_edits.hpp"

#include <algorithm>

#include "engine/ops/restore/descreen.hpp"
#include "gui/model/document_model.hpp"

namespace wavelens {
namespace {

void set_frequencies(Step& step, std::string_view parameter, const std::vector<Point>& frequencies) {
    if (frequencies.empty()) return step.unset(parameter);
    step.set(parameter, frequencies_text(frequencies));
}

}  // namespace

std::optional<int> step_named(const DocumentModel& model, std::string_view operation) {
    const Recipe& recipe = model.recipe();
    const int selected = model.selected_step();
    if (selected >= 0 && recipe[selected].operation().name == operation) return selected;
    for (int index = 0; index < recipe.size(); ++index) {
        if (recipe[index].operation().name == operation) return index;
    }
    return std::nullopt;
}

std::vector<Point> listed_frequencies(const Step& step, std::string_view parameter) {
    try {
        return step.is_set(parameter) ? parse_frequencies(step.text(parameter)) : std::vector<Point>{};
    } catch (const UsageError&) {
        return {};  // The step fails with this error, and the window shows it.
    }
}

bool removes_pattern(const DocumentModel& model, const PatternSet& found, int pattern) {
    const std::optional<int> index = descreen_step(model);
    if (!index || !model.recipe()[*index].enabled || !found.patterns[pattern].removable()) return false;
    return std::ranges::none_of(listed_frequencies(model.recipe()[*index], "keep"),
                                [&](Point kept) { return found.pattern_at(kept) == pattern; });
}

void set_pattern_removed(DocumentModel& model, const PatternSet& found, int pattern, bool removed) {
    std::vector<Point> kept;
    for (int other = 0; other < std::ssize(found.patterns); ++other) {
        const bool goes = other == pattern ? removed : removes_pattern(model, found, other);
        if (!goes && found.patterns[other].removable()) kept.push_back(found.patterns[other].fundamentals.front());
    }
    const std::optional<int> index = descreen_step(model);
    Step step = index ? model.recipe()[*index] : Step(find_operation("descreen"));
    step.enabled = true;
    set_frequencies(step, "keep", kept);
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

const Step* later_turn(const Recipe& recipe, int step) {
    for (int index = step + 1; index < recipe.size(); ++index) {
        if (recipe[index].enabled && recipe[index].operation().family == Family::Geometry) return &recipe[index];
    }
    return nullptr;
}

}  // namespace wavelens
