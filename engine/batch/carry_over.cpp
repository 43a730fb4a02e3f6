#include "engine/batch/carry_over.hpp"

namespace wavelens {

Recipe without_one_picture_edits(Recipe recipe) {
    for (int index = 0; index < recipe.size(); ++index) {
        Step& step = recipe[index];
        if (!step.enabled || step.operation().name != "descreen") continue;
        step.unset("protect");
        step.unset("add");
    }
    return recipe;
}

bool has_one_picture_edits(const Recipe& recipe) { return without_one_picture_edits(recipe) != recipe; }

}  // namespace wavelens
