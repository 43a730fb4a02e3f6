// Whether the code's constants and casts suit the inputs that it is given.
#include <algorithm>
#include <cmath>

#include "engine/usercode/binding/draft.hpp"
#include "engine/usercode/reading/wording.hpp"

namespace wavelens {
namespace {

/// Where a table is read by loops of a fixed length, it must have that many values.
void check_table(const LaunchDraft& draft, int index) {
    const BoundArgument& argument = draft.plan.arguments[index];
    const Indexing& reading = draft.notes[index].reading;
    if (reading.type != Indexing::Type::Shared || argument.type != BoundArgument::Type::Buffer) return;
    const std::optional<double> last = reading.index.value([&](Quantity each) -> std::optional<double> {
        if (each.type != Quantity::Type::Counter || draft.usage.loops[each.number].step != 1) return std::nullopt;
        return draft.usage.loops[each.number].range.value_or(0).constant().value_or(0) - 1;
    });
    if (last >= double(argument.layout.elements())) {
        draft.refuse_argument(
            index, fmt::format("is read as {} values, and is given {}", *last + 1, argument.layout.elements()), {});
    }
}

/// Rows of another length would shear the picture.
void check_pitch(const LaunchDraft& draft, int index) {
    const BoundArgument& argument = draft.plan.arguments[index];
    const Indexing& reading = draft.notes[index].reading;
    const bool is_constant = reading.pitch.constant().has_value();
    // Any other stride may cut a list into pieces, and a fraction comes of `y / 2 * width`.
    const bool is_whole = std::ranges::all_of(reading.pitch.terms(),
                                              [](const auto& term) { return term.second == std::floor(term.second); });
    const bool is_side =
        is_whole && reading.type == Indexing::Type::Pixels && reading.column && reading.pitch.has([&](Quantity each) {
            if (each.type != Quantity::Type::Argument) return false;
            const NameSense& sense = draft.notes[each.number / 2].sense;
            return sense.says(NameSense::Measure::Width) || sense.says(NameSense::Measure::Height);
        });
    const double pitch = std::floor(draft.value(reading.pitch).value_or(0) + 1e-6) * argument.layout.element_slots;
    const auto row =
        double(reading.row_multiple() > 1 ? argument.layout.used_row_slots() : argument.layout.row_slots());
    if (pitch <= 0 || (reading.row_multiple() > 1 && argument.layout.arrangement == Arrangement::Packed) ||
        (is_constant ? pitch == row : !is_side || std::fmod(pitch, row) == 0))
        return;
    draft.refuse_argument(
        index,
        fmt::format("has rows of {} in the code, and the input {} is {} wide", pitch / argument.layout.pixel_slots,
                    argument.input->name, argument.layout.size.width),
        is_constant ? "Change that constant, or put a crop or resize step before this one."
                    : "Check what the index multiplies by, or crop the picture to a size that suits it.");
}

/// Pixels of three values cannot be read or written as vectors, which take the room of four.
void check_cast(const LaunchDraft& draft, int index) {
    const MemoryUse& use = draft.notes[index].use;
    const Indexing& reading = draft.notes[index].reading;
    const bool steps_by_four = use.is_widened && reading.column && reading.column->step == 4;
    if (draft.plan.arguments[index].layout.pixel_slots != 3 || (!steps_by_four && !use.is_written_as_three)) return;
    draft.refuse_argument(index, "has 3 values a pixel, and is cast to a vector that takes 4",
                          "In OpenCL a vector of 3 takes the room of 4. Use vload3 and vstore3, or declare the "
                          "argument as that vector.");
}

/// The place along a walk that constants keep all of a buffer's accesses before. Infinite if they do not.
double fixed_end(const LaunchDraft& draft, const MemoryUse& use, Quantity by) {
    double end = 0;
    for (const MemoryAccess& access : use.accesses) {
        double own = INFINITY;
        for (const Comparison& limit : access.limits) {
            const std::optional<double> step = draft.reader.step_of(limit.value, by).value_or(Quantity()).constant();
            const bool rises = draft.value(limit.value.coefficient(by)).value_or(1) > 0;
            if (step && rises && walker_of(limit.value) == by && !limit.value.has(Quantity::Type::Argument))
                own = std::min(own, std::ceil(limit.bound.constant_term() / *step));
        }
        end = std::max(end, own);
    }
    return end;
}

/// Code for a list or picture of a fixed size, as `if (i < 1024)`, would do only part of a larger one. Code that is
/// given the width may mean to, and gets a warning where nothing else would show it.
void check_fixed_end(LaunchDraft& draft, int index, const Walk& walk, const char* units) {
    // What a stencil may leave out on purpose, as in `i < N - 2`.
    constexpr double kWidestBorder = 8;
    const ArgumentNotes& noted = draft.notes[index];
    const Indexing& reading = noted.reading;
    if (reading.index.has(Quantity::Type::Varying) || (!walk.by.is_id() && draft.usage.dimensions() > 0)) return;
    const double end = fixed_end(draft, noted.use, walk.by);
    const double extent = extent_in(draft, index, reading, walk.by).value_or(end);
    const bool is_fixed = reading.pitch.constant().has_value();
    const bool goes_past = draft.usage.strides || walk.by.type != Quantity::Type::GroupId ||
                           double(draft.plan.global.at(walk.by.number)) > extent;
    if (std::isinf(end) || end == extent || (end > extent && !(is_fixed && goes_past))) return;
    const double each = reading.row ? 1 : draft.value(walk.step).value_or(1);
    const std::string text = fmt::format("the code stops at a fixed {} {}, and {} has {}", std::round(end * each),
                                         units, draft.plan.arguments[index].shown.name, std::round(extent * each));
    std::string advice = "Change that constant, or make it an argument such as n, width or height.";
    if (!is_fixed || (end < extent && end >= extent - kWidestBorder)) {
        if (noted.is_written) draft.plan.warnings.push_back({false, draft.plan.place, text, advice});
        return;
    }
    if (end < extent && !reading.row) {
        advice += fmt::format(" If no more are meant, {}{}.",
                              worded("give the step global=", "set the step's Global to "), end);
    }
    draft.refuse(text, advice);
}

}  // namespace

void check_inputs_fit(LaunchDraft& draft) {
    const std::vector<int> inputs = draft.inputs();
    for (int index = 0; index < draft.count(); ++index) check_cast(draft, index);
    for (const int index : inputs) {
        check_table(draft, index);
        if (draft.plan.arguments[index].input != nullptr) check_pitch(draft, index);
    }
    if (inputs.empty() || draft.setting("global") != nullptr) return;
    const Indexing& reading = draft.notes[inputs[0]].reading;
    if (reading.row) check_fixed_end(draft, inputs[0], *reading.row, "rows");
    if (reading.column) check_fixed_end(draft, inputs[0], *reading.column, reading.row ? "columns" : "elements");
}

}  // namespace wavelens
