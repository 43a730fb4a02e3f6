#include "gui/features/geometry/turning.hpp"

#include <algorithm>
#include <cmath>

#include "engine/ops/reference.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/page_edits.hpp"

namespace wavelens {
namespace {

bool is_quarter_turn(double degrees) { return std::remainder(degrees, 90) == 0; }

/// Edges stay smooth if the turn comes before the threshold. It can pass only steps that leave pixels in place, and
/// have no second picture that would stay unturned.
int place_for_turn(const Recipe& recipe) {
    int place = recipe.size();
    for (int index = recipe.size() - 1; index >= 0; --index) {
        if (!recipe[index].enabled) continue;
        const Plan plan = plan_of(recipe[index]);
        if (plan.placement.moves_pixels() || !operands_of(recipe[index]).empty()) break;
        if (plan.turns_tones_into_bitmap()) place = index;
    }
    return place;
}

}  // namespace

void turn_result(DocumentModel& model, double degrees, const std::string& canvas) {
    if (std::remainder(degrees, 360) == 0 || turn_shown_page(model, degrees)) return;
    const Recipe& recipe = model.recipe();
    const bool exact = is_quarter_turn(degrees);
    const int place = exact ? recipe.size() : place_for_turn(recipe);
    const Step* before = place > 0 ? &recipe[place - 1] : nullptr;
    const bool joins = before != nullptr && before->enabled && before->is_a("rotate") &&
                       (exact || is_quarter_turn(before->number("angle")) || before->text("canvas") == canvas);

    Step step = joins ? *before : Step(find_operation("rotate"));
    // Rounded, so that a sum has no long tail of digits.
    const double angle = std::round(1000 * std::remainder(degrees + (joins ? step.number("angle") : 0), 360)) / 1000;
    step.set("angle", angle);
    if (!exact) step.set("canvas", canvas);
    if (!joins) {
        model.insert_step(place, std::move(step));
    } else {
        model.replace_step(place - 1, std::move(step));
        model.select_step(place - 1);
    }
}

void deskew_result(DocumentModel& model) {
    const std::vector<Step>& steps = model.recipe().steps();
    const auto found = std::ranges::find_if(steps, [](const Step& step) { return step.is_a("deskew"); });
    if (found == steps.end()) {
        model.insert_step(place_for_turn(model.recipe()), Step(find_operation("deskew")));
        return;
    }
    const auto index = static_cast<int>(found - steps.begin());
    model.set_step_enabled(index, true);
    model.select_step(index);
}

}  // namespace wavelens
