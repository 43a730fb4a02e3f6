#pragma once

#include <optional>
#include <vector>

#include "engine/algorithms/patterns/pattern.hpp"
#include "engine/pipeline/recipe.hpp"
#include "engine/queries/pattern_survey.hpp"
#include "gui/model/document_model.hpp"

// What the pattern panel, the tools and the step's form do to a recipe's `descreen` step.
namespace wavelens {

inline std::optional<int> descreen_step(const DocumentModel& model) { return step_named(model, "descreen"); }

/// The frequencies in `keep`, `remove` or `add`. Text that the step will refuse gives none.
std::vector<Point> listed_frequencies(const Step& step, std::string_view parameter);

bool removes_pattern(const DocumentModel& model, const PatternSet& found, int pattern);

/// Switches one pattern's removal on or off, adding the step if need be. Throws UsageError when the recipe is full.
void set_pattern_removed(DocumentModel& model, const PatternSet& found, int pattern, bool removed);

/// The recipe must have the step.
void add_missed_peak(DocumentModel& model, Point frequency);

/// Of the input of the `descreen` step, or of one that would be added.
PatternSurvey survey_of(const DocumentModel& model);

}  // namespace wavelens
