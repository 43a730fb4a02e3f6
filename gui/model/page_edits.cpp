#include "gui/model/page_edits.hpp"

#include <algorithm>
#include <cmath>

#include "engine/project/book.hpp"
#include "gui/model/document_model.hpp"

namespace wavelens {
namespace {

std::optional<int> first_step_that(const Recipe& recipe, const std::function<bool(const Step&)>& fits) {
    const auto found =
        std::ranges::find_if(recipe.steps(), [&](const Step& step) { return step.enabled && fits(step); });
    return found == recipe.steps().end() ? std::nullopt : std::optional<int>(found - recipe.steps().begin());
}

/// As a step is turned to it: a page that stays whole is its first part.
PageId as_part(PageId page) { return {page.number, std::max(page.part, 1)}; }

bool is_place(const Step& step, const Parameter& parameter) {
    const bool frames = plan_of(step).frames_page;
    return parameter.type == ParameterType::Strokes || (step.operation().most_parts > 1 && parameter.name != "order") ||
           (frames && parameter.type == ParameterType::Integer);
}

/// Forgets the places that the page has of its own in the steps after `index`.
void forget_places(Recipe& recipe, int index) {
    for (int later = index + 1; later < recipe.size(); ++later) {
        Step& step = recipe[later];
        const auto own = step.own_values().find(step.page());
        if (own == step.own_values().end()) continue;
        Step::OwnValues kept = own->second;
        std::erase_if(kept, [&](const auto& value) { return is_place(step, step.operation().parameter(value.first)); });
        step.set_own_values(step.page(), false);
        if (!kept.empty()) step.set_own_values(step.page(), true);
        for (const auto& [name, value] : kept) value ? step.set(name, *value) : step.unset(name);
    }
}

/// As far as the step that frames the page, after which places count from the frame.
void shift_places(Recipe& recipe, int index, Point way) {
    for (int later = index + 1; later < recipe.size(); ++later) {
        Step& step = recipe[later];
        const auto found = step.own_values().find(step.page());
        const Step::OwnValues own = found == step.own_values().end() ? Step::OwnValues() : found->second;
        const bool frames = step.enabled && plan_of(step).frames_page;
        for (const auto& [name, value] : own) {
            if (const auto* strokes = value ? std::get_if<Strokes>(&*value) : nullptr) {
                Strokes shifted = *strokes;
                for (Stroke& stroke : shifted) {
                    for (Point& point : stroke.points) point = {point.x + way.x, point.y + way.y};
                }
                step.set(name, shifted);
            } else if (frames && value && (name == "x" || name == "y")) {
                step.set(name, std::max(0.0, std::round(std::get<double>(*value) + (name == "x" ? way.x : way.y))));
            }
        }
        if (frames) return;
    }
}

/// `recipe` has the changed step, and `before` is that step as it ran.
void carry_places(Recipe& recipe, int index, Step before, const Layout& input, PageId shown) {
    const bool whole_page = index <= recipe.dividing_step() && recipe.divides();
    for (int part = whole_page ? 1 : shown.part; part <= (whole_page ? kMostParts : shown.part); ++part) {
        recipe.turn_to({shown.number, part});
        before.turn_to(recipe[index].turned_to());
        const Placement former = before.enabled ? plan_of(before, input).placement : Placement();
        const Placement now = plan_of(recipe[index], input).placement;
        if (former.type == Placement::Type::Unknown || now.type == Placement::Type::Unknown) continue;
        const Placement change = now.inverse().then(former);
        if (std::abs(change.matrix[0] - 1) > 0.1) {
            forget_places(recipe, index);
        } else {
            // A slight turn counts as the shift of the picture's middle.
            const Point middle = former.inverse().source_of({input.size.width / 2.0, input.size.height / 2.0});
            const Point moved = change.source_of(middle);
            shift_places(recipe, index, {std::round(moved.x - middle.x), std::round(moved.y - middle.y)});
        }
    }
}

}  // namespace

std::optional<int> page_step(const DocumentModel& model, std::string_view name) {
    return first_step_that(model.recipe(), [name](const Step& step) { return step.is_a(name); });
}

std::optional<int> framing_step(const DocumentModel& model) {
    return first_step_that(model.recipe(), [](const Step& step) { return plan_of(step).frames_page; });
}

void correct_page(DocumentModel& model, int index, const QString& text, const std::function<void(Step&)>& change) {
    const Reports& reports = model.outcome().reports;
    const Layout input =
        index == 0 ? layout_of(model.source().picture()) : settled_plans(model.document(), reports)[index - 1].output;
    const Step before = settled_step(model.recipe().steps(), index, reports);
    model.edit(text, [&](Document& document) {
        Step& step = document.recipe[index];
        if (document.source.pages() > 1 || step.page().part != 0) step.set_own_values(step.page(), true);
        change(step);
        carry_places(document.recipe, index, before, input, document.source.page_id());
    });
}

void turn_pages(DocumentModel& model, std::span<const PageId> pages, int degrees) {
    model.edit(DocumentModel::tr("turn pages"), [&](Document& document) {
        Recipe& recipe = document.recipe;
        const auto is_quarter_turn = [](const Step& step) {
            return step.enabled && step.is_a("rotate") && step.is_set("angle") &&
                   std::remainder(step.number("angle"), 90) == 0;
        };
        if (recipe.empty() || !is_quarter_turn(recipe.steps().back())) recipe.append(parse_step("rotate:angle=0"));
        Step& step = recipe[recipe.size() - 1];
        for (const PageId page : pages) {
            recipe.turn_to(as_part(page));
            const double angle = std::remainder(step.number("angle") + degrees, 360);
            step.set_own_values(step.page(), false);
            if (std::remainder(angle - step.number("angle"), 360) == 0) continue;
            step.set_own_values(step.page(), true);
            step.set("angle", angle);
        }
    });
}

bool turn_shown_page(DocumentModel& model, double degrees) {
    if (!model.book() || !framing_step(model)) return false;
    if (std::remainder(degrees, 90) == 0) {
        turn_pages(model, std::vector{model.source().page_id()}, static_cast<int>(std::remainder(degrees, 360)));
        return true;
    }
    const std::optional<int> index = page_step(model, "deskew");
    if (!index) return false;
    const Step& found = settled_step(model.recipe().steps(), *index, model.outcome().reports);
    const double skew = (found.enabled && found.is_set("angle") ? found.number("angle") : 0) - degrees;
    correct_page(model, *index, DocumentModel::tr("level the page"),
                 [skew](Step& step) { step.set("angle", std::round(100 * skew) / 100); });
    model.select_step(*index);
    return true;
}

void move_pages(DocumentModel& model, std::vector<PageId> all, std::span<const PageId> pages,
                std::optional<PageId> place) {
    const std::set<PageId> moved(pages.begin(), pages.end());
    const auto gap = place ? std::ranges::find(all, *place) : all.end();
    std::stable_partition(all.begin(), gap, [&](PageId page) { return !moved.contains(page); });
    std::stable_partition(gap, all.end(), [&](PageId page) { return moved.contains(page); });
    model.edit_book(DocumentModel::tr("move pages"), [&](Book& book) { arrange_pages(book, all); });
}

void drop_pages(DocumentModel& model, std::span<const PageId> pages) {
    const std::shared_ptr<const Book> before = model.book();
    const bool drops = !std::ranges::all_of(pages, [&](PageId page) { return is_dropped(*before, page); });
    model.edit_book(drops ? DocumentModel::tr("drop pages") : DocumentModel::tr("bring pages back"), [&](Book& book) {
        for (const PageId page : pages) set_dropped(book, page, drops);
    });
}

void share_own_values(DocumentModel& model, std::span<const PageId> pages) {
    const Recipe shown = model.recipe();
    model.edit(DocumentModel::tr("copy values to pages"), [&](Document& document) {
        for (const PageId page : pages) {
            document.recipe.turn_to(as_part(page));
            for (int index = 0; index < shown.size(); ++index) {
                const auto own = shown[index].own_values().find(shown[index].page());
                if (own == shown[index].own_values().end()) continue;
                Step& step = document.recipe[index];
                for (const auto& [name, value] : own->second) {
                    if (step.operation().parameter(name).type == ParameterType::Strokes) continue;
                    step.set_own_values(step.page(), true);
                    value ? step.set(name, *value) : step.unset(name);
                }
            }
        }
    });
}

void reset_own_values(DocumentModel& model, std::span<const PageId> pages) {
    model.edit(DocumentModel::tr("reset pages"), [&](Document& document) {
        for (int index = 0; index < document.recipe.size(); ++index) {
            for (const PageId page : pages) {
                for (const PageId id : {page.whole(), as_part(page)}) document.recipe[index].set_own_values(id, false);
            }
        }
    });
}

}  // namespace wavelens
