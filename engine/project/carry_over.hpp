#pragma once

#include "engine/pipeline/recipe.hpp"

// A recipe on other pages than it was made for. Some of its values answer what one picture showed: see
// Parameter::per_picture.
namespace wavelens {

Recipe without_one_picture_edits(Recipe recipe);

/// Whether a step that is switched on has any.
bool has_one_picture_edits(const Recipe& recipe);

/// Without the values that single pages have.
Recipe without_own_values(Recipe recipe);

struct StrayValues {
    int step = 0;
    PageId page;
};

/// The own values that could never act: those of a page beyond `last_page`, and of a part that no earlier step can
/// make. `divided` says that steps before the recipe's may divide pages.
std::vector<StrayValues> stray_values(const Recipe& recipe, int last_page, bool divided = false);

}  // namespace wavelens
