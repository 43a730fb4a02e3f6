// How far the work-items must go, and how large what they write is.
#include <algorithm>
#include <cmath>

#include "engine/usercode/binding/draft.hpp"
#include "engine/usercode/reading/wording.hpp"

namespace wavelens {
namespace {

/// Allows for factors such as 1 / 3.
constexpr double kRoundingSlack = 1e-6;
/// The width of a list that is too long for one row of a picture.
constexpr double kFoldedWidth = 4096;

double whole_part(double number) { return std::floor(number + kRoundingSlack); }
double rounded_up(double number) { return std::ceil(number - kRoundingSlack); }

struct TestedBound {
    /// With and without what is taken off a size, as in `x < width - 1`.
    double exact;
    double whole;
};

/// The upper bounds that the code tests a walker against.
std::vector<TestedBound> tested_bounds(const LaunchDraft& draft, Quantity by) {
    std::vector<TestedBound> bounds;
    const auto is_size = [&](Quantity each) {
        return each.type == Quantity::Type::Argument &&
               (draft.notes[each.number / 2].is_size || draft.plan.arguments[each.number / 2].is_memory());
    };
    for (const Comparison& comparison : draft.usage.comparisons) {
        const std::optional<Formula> step = draft.reader.step_of(comparison.value, by);
        if (!comparison.is_test || !step || walker_of(comparison.value) != by || !comparison.bound.has(is_size))
            continue;
        const std::optional<double> factor = draft.value(*step);
        const std::optional<double> exact = draft.value(comparison.bound);
        const std::optional<double> whole = draft.value(comparison.bound - comparison.bound.without(is_size));
        if (!factor || !exact || !whole) continue;
        // A size that C divides is rounded down.
        bounds.push_back({rounded_up(whole_part(*exact) / *factor),
                          rounded_up(whole_part(std::max(*whole, std::min(*exact, *whole + 0.99))) / *factor)});
    }
    return bounds;
}

/// What a window's loops add to an input's index along a walk, in its steps.
double window_reach(const LaunchDraft& draft, Quantity by) {
    const std::vector<int> inputs = draft.inputs();
    const auto limits = [&](const Comparison& comparison) { return comparison.value.has(by); };
    if (inputs.empty() || std::ranges::any_of(draft.usage.comparisons, limits)) return 0;
    const Formula& index = draft.notes[inputs[0]].reading.index;
    const std::optional<Formula> step = draft.reader.step_of(index, by);
    double reach = 0;
    for (int loop = 0; loop < std::ssize(draft.usage.loops) && step && index.without(&Quantity::moves) == 0; ++loop) {
        const std::optional<Formula>& range = draft.usage.loops[loop].range;
        const Formula own = index.coefficient({Quantity::Type::Counter, loop});
        if (range && own == *step && !draft.notes[draft.plan.result].writing.index.has({Quantity::Type::Counter, loop}))
            reach += draft.value(*range).value_or(1) - 1;
    }
    return reach;
}

std::optional<double> extent_of_walker(const LaunchDraft& draft, Quantity by) {
    if (by.type == Quantity::Type::Counter && draft.usage.loops[by.number].range) {
        if (const auto range = draft.value(*draft.usage.loops[by.number].range)) return range;
    }
    const std::vector<TestedBound> bounds = tested_bounds(draft, by);
    if (!bounds.empty()) return std::ranges::max(bounds, {}, &TestedBound::whole).whole;
    if (const auto extent = extent_by_inputs(draft, by))
        return *extent - (draft.usage.has_barrier ? 0 : window_reach(draft, by));
    if (by.type == Quantity::Type::Column) return draft.call.size.width;
    return by.type == Quantity::Type::Row ? std::optional<double>(draft.call.size.height) : std::nullopt;
}

/// One more than the largest index. Empty if that cannot be told.
std::optional<double> length_for(const LaunchDraft& draft, const Formula& index) {
    std::optional<double> tested;
    for (const Comparison& comparison : draft.usage.comparisons) {
        const std::optional<double> bound = comparison.value == index ? draft.value(comparison.bound) : std::nullopt;
        if (bound && *bound > 1) tested = std::max(tested.value_or(0), *bound);
    }
    if (tested) return tested;
    const auto* image = std::get_if<DeviceImage>(&draft.call.inputs.front().picture);
    const double white = image != nullptr && image->format.type == SampleType::U16 ? image->format.white() : 255;
    const std::optional<double> last = index.value([&](Quantity each) -> std::optional<double> {
        using enum Quantity::Type;
        if (each.type == Loaded) return white;
        if (each.type != LocalId && each.type != GroupId && each.type != Counter) return draft.value(each);
        std::optional<double> count =
            each.type == Counter ? extent_of_walker(draft, each)
                                 : draft.value(Quantity{each.type == LocalId ? LocalSize : GroupCount, each.number});
        if (each.type == LocalId && index != each && !index.has(LocalSize)) count = length_for(draft, each);
        return count ? std::optional(*count - 1) : std::nullopt;
    });
    return last ? std::optional(whole_part(*last) + 1) : std::nullopt;
}

/// Sides that are yet to be checked.
using Sides = std::pair<double, double>;

Sides sides_of_list(double length) {
    return length <= kMaxImageSide ? Sides(length, 1) : Sides(kFoldedWidth, std::ceil(length / kFoldedWidth));
}

bool walks_rows(const LaunchDraft& draft, Quantity by) {
    const std::vector<int> inputs = draft.inputs();
    return !inputs.empty() && draft.notes[inputs[0]].reading.row && draft.notes[inputs[0]].reading.row->by == by;
}

Sides sides_of_summary(const LaunchDraft& draft, int argument) {
    constexpr double kBinsByDefault = 256;
    const ArgumentNotes& noted = draft.notes[argument];
    const SampleLayout& layout = draft.plan.arguments[argument].layout;
    const bool by_value = noted.writing.type == Indexing::Type::ByValue;
    double length = 1;
    for (const MemoryAccess& access : noted.use.accesses) {
        const std::optional<double> own = length_for(draft, access.index);
        if (!own && !access.index.has(Quantity::Type::Loaded)) return {draft.call.size.width, draft.call.size.height};
        length = std::max(length, own.value_or(kBinsByDefault));
    }
    for (int index = 0; index < draft.count() && by_value; ++index) {
        if (draft.notes[index].sense.measure == NameSense::Measure::Bins)
            length = draft.value(Quantity::argument(index)).value_or(length);
    }
    if (layout.arrangement == Arrangement::Plane) length *= layout.element_slots;
    const std::optional<Quantity> by = walker_of(noted.writing.index);
    if (by && walks_rows(draft, *by) && length <= kMaxImageSide) return {1, length};
    // Each group's own histogram is a row.
    const double of_group = noted.writing.index.coefficient({Quantity::Type::GroupId}).constant().value_or(1);
    return of_group > 1 ? Sides(of_group, rounded_up(length / of_group)) : sides_of_list(length);
}

Sides sides_of_flat_output(const LaunchDraft& draft, const SampleLayout& layout, const Walk& walk) {
    const Sides whole(draft.call.size.width, draft.call.size.height);
    const std::optional<double> extent = extent_of_walker(draft, walk.by);
    if (!extent || layout.arrangement == Arrangement::Packed || layout.arrangement == Arrangement::Planar) return whole;
    const double each = draft.value(walk.step).value_or(1) * layout.element_slots / layout.pixel_slots;
    const double pixels = rounded_up(*extent * each);
    const double area = whole.first * whole.second;
    if (walks_rows(draft, walk.by) && pixels < area) return {rounded_up(each), *extent};
    // The last vector may be only partly inside.
    if (pixels >= area && pixels < area + std::max(each, 1.0)) return whole;
    const bool keeps_rows =
        pixels != whole.first && std::fmod(pixels, whole.second) == 0 && pixels / whole.second <= kMaxImageSide;
    return keeps_rows ? Sides(pixels / whole.second, whole.second) : sides_of_list(pixels);
}

Sides sides_of_picture(const LaunchDraft& draft, int argument) {
    const Indexing& writing = draft.notes[argument].writing;
    const BoundArgument& output = draft.plan.arguments[argument];
    const SampleLayout& layout = output.layout;
    const Sides whole(draft.call.size.width, draft.call.size.height);
    if (!writing.row)
        return writing.column && draft.usage.dimensions() < 2 ? sides_of_flat_output(draft, layout, *writing.column)
                                                              : whole;
    for (const int input : draft.inputs()) {
        const Size size = draft.plan.arguments[input].layout.size;
        const Indexing& reading = draft.notes[input].reading;
        if (reading.row == writing.row && reading.column == writing.column &&
            (reading.pitch == writing.pitch || !draft.value(writing.pitch)))
            return {size.width, size.height};
    }
    if (layout.arrangement == Arrangement::Packed) return whole;
    const double pixels_in_element = double(layout.element_slots) / layout.pixel_slots;
    const std::optional<double> pitch =
        output.type == BoundArgument::Type::Image ? std::nullopt : draft.value(writing.pitch);
    const std::optional<double> columns = writing.column ? extent_of_walker(draft, writing.column->by) : std::nullopt;
    const double width = pitch ? whole_part(*pitch) * pixels_in_element
                         : columns
                             ? whole_part(*columns * draft.value(writing.column->step).value_or(1) * pixels_in_element)
                             : whole.first;
    std::optional<double> rows = extent_of_walker(draft, writing.row->by);
    const std::vector<TestedBound> bounds = tested_bounds(draft, writing.row->by);
    if (!bounds.empty() && width != whole.first && width != whole.second)
        rows = std::ranges::min(bounds, {}, &TestedBound::exact).exact;
    for (const Comparison& comparison : draft.usage.comparisons) {
        // A picture of a fixed size.
        if (!rows && writing.pitch.constant() && walker_of(comparison.value) == writing.row->by &&
            comparison.bound.constant_term() > 1)
            rows = comparison.bound.constant();
    }
    if (!rows) return {width, writing.pitch.constant() ? width : whole.second};
    // A picture that is written into a wider one gets the same border below as above.
    if (pitch && width > whole.first)
        *rows +=
            2 * whole_part(std::max(draft.value(writing.index.without(&Quantity::moves)).value_or(0), 0.0) / *pitch);
    return {width, *rows * writing.row->step.over(writing.pitch).value_or(1).constant().value_or(1)};
}

}  // namespace

std::optional<double> extent_in(const LaunchDraft& draft, int argument, const Indexing& indexing, Quantity by) {
    const SampleLayout& layout = draft.plan.arguments[argument].layout;
    const double row = double(layout.row_slots()) / layout.element_slots;
    if (indexing.type != Indexing::Type::Pixels) return std::nullopt;
    if (indexing.row && indexing.row->by == by) {
        const std::optional<double> step = draft.value(indexing.row->step);
        const bool is_plain = !step || indexing.row->step.terms().size() > 1 ||
                              layout.arrangement == Arrangement::Packed || indexing.row->step.constant();
        return is_plain ? layout.size.height : whole_part(row * layout.size.height / *step);
    }
    if (!indexing.column || indexing.column->by != by) return std::nullopt;
    const double step = draft.value(indexing.column->step).value_or(1);
    if (layout.arrangement == Arrangement::Packed && step < 1)
        return indexing.row ? layout.size.width : double(layout.size.area());
    if (indexing.row) return whole_part(row / step);
    return rounded_up((indexing.is_planar ? double(layout.plane_slots()) : double(layout.elements())) / step);
}

std::optional<double> extent_by_inputs(const LaunchDraft& draft, Quantity by) {
    for (const int input : draft.inputs()) {
        if (const auto extent = extent_in(draft, input, draft.notes[input].reading, by)) return extent;
    }
    return std::nullopt;
}

bool is_guarded(const LaunchDraft& draft, int axis) {
    return std::ranges::any_of(draft.usage.comparisons,
                               [&](const Comparison& comparison) {
                                   return comparison.value.has({Quantity::Type::GroupId, axis}) &&
                                          comparison.bound.constant().value_or(3) > 2;
                               }) ||
           std::ranges::any_of(draft.usage.comparisons, [](const Comparison& comparison) {
               return comparison.is_test && comparison.value.has(Quantity::Type::Row);
           });
}

std::size_t extent_of_axis(const LaunchDraft& draft, int axis) {
    constexpr double kLongestAxis = 1 << 30;
    const int result = draft.plan.result;
    const SampleLayout& made = draft.plan.output().layout;
    const std::vector<int> inputs = draft.inputs();
    const Quantity by{draft.usage.asks_group_id[axis] ? Quantity::Type::GroupId : Quantity::Type::LocalId, axis};
    const std::optional<double> by_result = extent_in(draft, result, draft.notes[result].writing, by);
    std::optional<double> extent = extent_of_walker(draft, by);
    if (!extent || (by_result && draft.setting("size") != nullptr && tested_bounds(draft, by).empty()))
        extent = by_result;
    // What is added to a size counts as far as the result goes: `x < width + 2 * border`.
    for (const TestedBound& bound : tested_bounds(draft, by))
        extent = std::max(extent.value_or(0), std::min(bound.exact, by_result.value_or(0)));
    const Size size = draft.plan.result_is_summary ? draft.call.size : made.size;
    const int channels = inputs.empty() ? made.channels : draft.plan.arguments[inputs[0]].layout.channels;
    const double by_default = axis == 2                       ? channels
                              : draft.usage.dimensions() == 1 ? double(size.area())
                              : axis == 0                     ? size.width
                                                              : size.height;
    return static_cast<std::size_t>(std::clamp(extent.value_or(by_default), 1.0, kLongestAxis));
}

Size size_of_output(const LaunchDraft& draft, int argument) {
    const ArgumentNotes& noted = draft.notes[argument];
    const Setting* given = argument == draft.plan.result ? draft.setting("size") : nullptr;
    Sides sides(draft.call.size.width, draft.call.size.height);
    if (given != nullptr) {
        const std::vector<std::size_t> sizes = evaluate_sizes(*given, draft.size_names());
        if (sizes.size() != 2)
            throw CodeError(Diagnosis{true, given->place, "the output's size must be a width and a height"});
        sides = {sizes[0], sizes[1]};
        if (draft.call.by_columns) std::swap(sides.first, sides.second);
    } else if (draft.plan.conventional) {
        return draft.call.size;
    } else if (noted.writing.type == Indexing::Type::Pixels) {
        sides = sides_of_picture(draft, argument);
    } else if (noted.writing.type == Indexing::Type::Shared || noted.use.accumulates) {
        sides = sides_of_summary(draft, argument);
    }
    try {
        constexpr double kBeyondAnySide = 1e12;
        return checked_size(std::int64_t(std::clamp(sides.first, 0.0, kBeyondAnySide)),
                            std::int64_t(std::clamp(sides.second, 0.0, kBeyondAnySide)));
    } catch (const Error& error) {
        if (given != nullptr) throw CodeError(Diagnosis{true, given->place, error.what()});
        draft.refuse_argument(
            argument, fmt::format("has no possible size: {}", error.what()),
            "Check the values, or " + worded("give the step size=WIDTH x HEIGHT.", "set the step's Size."));
    }
}

}  // namespace wavelens
