#pragma once

#include "engine/pipeline/recipe.hpp"

// Some of a recipe's values answer what one picture showed: where it was protected from `descreen`, and the peaks that
// were added by hand, which are believed however faint they are. Patterns that were switched off are not among them,
// since a page that lacks such a pattern loses nothing by it.
namespace wavelens {

Recipe without_one_picture_edits(Recipe recipe);

/// Whether a step that is switched on has any.
bool has_one_picture_edits(const Recipe& recipe);

}  // namespace wavelens
