#include "engine/project/carry_over.hpp"

namespace wavelens {

Recipe without_one_picture_edits(Recipe recipe) {
    recipe.turn_to(0);
    for (int index = 0; index < recipe.size(); ++index) {
        Step& step = recipe[index];
        for (const Parameter& parameter : step.operation().parameters) {
            if (step.enabled && parameter.per_picture) step.unset(parameter.name);
        }
    }
    return recipe;
}

bool has_one_picture_edits(const Recipe& recipe) { return without_one_picture_edits(recipe) != recipe; }

Recipe without_own_values(Recipe recipe) {
    for (int index = 0; index < recipe.size(); ++index) {
        Step& step = recipe[index];
        while (!step.own_values().empty()) step.set_own_values(step.own_values().begin()->first, false);
    }
    return recipe;
}

std::vector<StrayValues> stray_values(const Recipe& recipe, int last_page, bool divided) {
    std::vector<StrayValues> strays;
    for (int index = 0; index < recipe.size(); ++index) {
        for (const auto& [page, values] : recipe[index].own_values()) {
            if (page.number > last_page || (page.part != 0 && !divided)) strays.push_back({index, page});
        }
        divided |= recipe[index].operation().most_parts > 1;
    }
    return strays;
}

}  // namespace wavelens
