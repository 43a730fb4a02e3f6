// The arguments that are plain values.
#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/usercode/binding/draft.hpp"

namespace wavelens {
namespace {

constexpr double kUsualBins = 256;

/// Why an argument cannot take its numbers. Empty if it can.
std::string misfit_of(const BoundArgument& argument) {
    if (std::ssize(argument.numbers) != argument.element.lanes)
        return fmt::format("cannot hold {} numbers", argument.numbers.size());
    const Scalar scalar = argument.element.scalar;
    const bool is_unsigned = name_of(scalar)[0] == 'u';
    const double beyond = std::exp2(8 * bytes_of(scalar) - (is_unsigned ? 0 : 1));
    for (const double number : argument.numbers) {
        if (!is_real(scalar) &&
            (number != std::floor(number) || number >= beyond || number < (is_unsigned ? 0 : -beyond)))
            return fmt::format("cannot hold {}", number);
    }
    return {};
}

class NumberFinder {
public:
    explicit NumberFinder(LaunchDraft& draft) : draft_(draft), names_(draft.size_names()), inputs_(draft.inputs()) {}

    void run() {
        for (int index = 0; index < draft_.count(); ++index) by_name(index);
        for (const int input : inputs_) by_pitch(input, draft_.notes[input].reading);
        for (const int input : inputs_) by_use(input, draft_.notes[input].reading);
        for (int index = 0; index < draft_.count(); ++index) by_vague_name(index);
        for (int index = 0; index < draft_.count(); ++index) {
            BoundArgument& argument = draft_.plan.arguments[index];
            if (!draft_.notes[index].is_written || argument.input != nullptr) continue;
            argument.layout.size = size_of_output(draft_, index);
            const Indexing& writing = draft_.notes[index].writing;
            if (writing.type != Indexing::Type::Pixels || is_free(writing)) continue;
            by_pitch(index, writing);
            by_use(index, writing);
        }
        for (int index = 0; index < draft_.count(); ++index) at_last(index);
    }

private:
    using Measure = NameSense::Measure;
    using Subject = NameSense::Subject;

    const SampleLayout& layout(int argument) const { return draft_.plan.arguments[argument].layout; }
    /// a's, or where no input is read the result's.
    int lead() const { return inputs_.empty() ? draft_.plan.result : inputs_.front(); }
    double row_elements(int argument) const {
        return double(layout(argument).row_slots()) / layout(argument).element_slots;
    }

    bool has_named(Measure measure) const {
        for (int index = 0; index < draft_.count(); ++index) {
            if (draft_.plan.arguments[index].type == BoundArgument::Type::Number &&
                draft_.notes[index].sense.says(measure))
                return true;
        }
        return false;
    }

    /// `what` is a word of size_names() where there is one.
    void give(int index, double value, const std::string& what) {
        BoundArgument& argument = draft_.plan.arguments[index];
        argument.numbers = {value};
        const bool has_word = names_.contains(what) && names_.at(what) == value;
        argument.shown.choice = has_word ? what : format_number(value);
        argument.shown.detail = has_word ? "" : names_.contains(what) ? "from " + what : what;
        draft_.notes[index].is_size = true;
        if (const std::string misfit = misfit_of(argument); !misfit.empty()) draft_.refuse_argument(index, misfit, {});
    }

    /// "width", "b.height" or "the width of dst".
    std::string word_for(int argument, std::string measure) const {
        if (draft_.call.by_columns) measure = measure == "width" ? "height" : "width";
        const BoundArgument& bound = draft_.plan.arguments[argument];
        if (bound.input != nullptr && bound.input->name != "a") return fmt::format("{}.{}", bound.input->name, measure);
        return layout(argument).size == draft_.call.size ? measure
                                                         : fmt::format("the {} of {}", measure, bound.shown.name);
    }

    /// The one argument in it that is still open.
    std::optional<int> open_in(const Formula& formula) const {
        std::optional<int> found;
        for (int index = 0; index < draft_.count(); ++index) {
            if (!draft_.is_open(index) || !formula.has(Quantity::argument(index))) continue;
            if (found || draft_.plan.arguments[index].element.lanes > 1) return std::nullopt;
            found = index;
        }
        return found;
    }

    /// The zoom of `width * zoom`, which any value suits, where both sides have been named.
    bool scales_size(int open, const Formula& formula) const {
        const NameSense& sense = draft_.notes[open].sense;
        return sense.measure == Measure::None && has_named(Measure::Width) && has_named(Measure::Height) &&
               formula.coefficient(Quantity::argument(open)).has([&](Quantity each) {
                   return each.type == Quantity::Type::Argument && each != draft_.channels;
               });
    }

    /// Gives the formula's open argument the whole value that makes it `target`.
    bool solve(const Formula& formula, double target, const std::string& what) {
        const std::optional<int> open = open_in(formula);
        if (!open) return false;
        const Quantity unknown = Quantity::argument(*open);
        if (scales_size(*open, formula)) return false;
        const std::optional<double> factor = draft_.value(formula.coefficient(unknown));
        const std::optional<double> rest =
            draft_.value(formula.without([&](Quantity each) { return each == unknown; }));
        if (!factor || !rest || *factor <= 0) return false;
        const double value = (target - *rest) / *factor;
        if (value < 0 || std::abs(value - std::round(value)) > 1e-6) return false;
        give(*open, std::round(value), what);
        return true;
    }

    /// Whether the first input's index is flat, and that argument alone is its bound.
    bool bounds_flat_index(int index) const {
        const Indexing& reading = draft_.notes[lead()].reading;
        return !reading.row && reading.column && !has_named(Measure::Height) &&
               std::ranges::any_of(draft_.usage.comparisons, [&](const Comparison& comparison) {
                   return comparison.is_test && walker_of(comparison.value) == reading.column->by &&
                          comparison.bound.has(Quantity::argument(index));
               });
    }

    void by_name(int index) {
        BoundArgument& argument = draft_.plan.arguments[index];
        const NameSense& sense = draft_.notes[index].sense;
        if (argument.type != BoundArgument::Type::Number || !argument.numbers.empty()) return;
        const SampleLayout& first = layout(lead());
        const Size size = inputs_.empty() ? size_of_output(draft_, lead()) : first.size;
        const std::string name = lower_case(argument.shown.name);
        if (argument.element.lanes == 2 &&
            (sense.says(Measure::Count) || Token{name}.is_one_of({"dim", "dims", "resolution", "extent", "shape"}))) {
            argument.numbers = {double(size.width), double(size.height)};
            argument.shown.choice = "width x height";
            draft_.notes[index].is_size = true;
        }
        // A float called h is a step size.
        if (argument.element.lanes > 1 || (is_real(argument.element.scalar) && name != "width" && name != "height"))
            return;
        const bool is_packed = first.arrangement == Arrangement::Packed;
        const auto* image = std::get_if<DeviceImage>(&draft_.call.inputs.front().picture);
        if (draft_.channels == Quantity::argument(index)) {
            give(index, first.channels, "channels");
        } else if ((sense.says(Measure::Bits) && (is_packed || !name.ends_with("bits"))) ||
                   (is_packed && (name == "depth" || name == "bpp"))) {
            give(index, is_packed ? first.bits : image != nullptr ? image->format.bits() : 8, "the bits of a pixel");
        } else if (sense.says(Measure::Width) && !bounds_flat_index(index)) {
            // As a packed row's pitch, it counts elements.
            const bool is_pitch =
                draft_.notes[lead()].reading.pitch == Quantity::argument(index) && first.pixel_slots == 1;
            give(index, is_pitch ? row_elements(lead()) : size.width, word_for(lead(), "width"));
        } else if (sense.says(Measure::Height)) {
            give(index, size.height, word_for(lead(), "height"));
        } else if (sense.measure == Measure::Bins && draft_.plan.result_is_summary) {
            give(index, kUsualBins, "a bin for each 8-bit value");
        }
    }

    /// Whether a bound of that walker could be the size along it, and no border or radius.
    bool may_be_size(int open, Quantity by, Measure measure, const Indexing& indexing) const {
        const NameSense& sense = draft_.notes[open].sense;
        const Quantity unknown = Quantity::argument(open);
        if (measure == Measure::Count && sense.is_of_picture() &&
            (sense.measure == Measure::Count || sense.measure == Measure::Pixels || sense.measure == Measure::Width))
            return true;
        // A window at an offset is not the whole picture.
        const auto is_offset = [&](Quantity each) {
            return each.type == Quantity::Type::Argument && !draft_.notes[each.number / 2].is_size;
        };
        const bool is_second = has_named(measure) || (sense.measure == measure && sense.subject == Subject::Other);
        if (is_second && indexing.index.without(&Quantity::moves).has(is_offset)) return false;
        if (sense.measure == Measure::Width || sense.measure == Measure::Height) return true;
        if (indexing.type == Indexing::Type::Pixels && has_named(measure) && by.type != Quantity::Type::Counter)
            return false;
        return std::ranges::none_of(draft_.usage.comparisons, [&](const Comparison& other) {
            const bool is_known = by.type != Quantity::Type::Counter && walker_of(other.value) == by &&
                                  !other.bound.constant() && draft_.value(other.bound);
            return is_known || other.bound.coefficient(unknown).constant().value_or(0) < 0;
        });
    }

    /// `length` is the buffer's, in steps of the walk.
    void by_bounds(int argument, const Indexing& indexing, const Walk& walk, double length, Measure measure) {
        const char* word = measure == Measure::Width ? "width" : "height";
        // The result's sizes are its own, though they also bound the walk over an input.
        const auto open_here = [&](const Formula& bound) {
            const std::optional<int> open = open_in(bound);
            return open && draft_.notes[*open].sense.subject == Subject::Output && !draft_.notes[argument].is_written
                       ? std::nullopt
                       : open;
        };
        const std::string what = measure != Measure::Count ? word_for(argument, word)
                                 : layout(argument).size == draft_.call.size && length == names_.at("pixels")
                                     ? "pixels"
                                     : "the elements of " + draft_.plan.arguments[argument].shown.name;
        if (walk.by.type == Quantity::Type::Counter) {
            const std::optional<Formula>& range = draft_.usage.loops[walk.by.number].range;
            const std::optional<int> open = range ? open_here(*range) : std::nullopt;
            if (open && may_be_size(*open, walk.by, measure, indexing)) solve(*range, length, what);
        }
        for (const Comparison& comparison : draft_.usage.comparisons) {
            const std::optional<int> open = open_here(comparison.bound);
            const std::optional<Formula> step = draft_.reader.step_of(comparison.value, walk.by);
            if (!open || !step || walker_of(comparison.value) != walk.by ||
                !may_be_size(*open, walk.by, measure, indexing))
                continue;
            const std::optional<double> factor = draft_.value(*step);
            if (factor && (walk.by.type != Quantity::Type::Counter || indexing.type == Indexing::Type::Pixels))
                solve(comparison.bound - comparison.bound.constant_term(), std::ceil(length * *factor - 1e-6), what);
        }
    }

    /// One argument may be the width here and the height there, as a square matrix's side is.
    void check_rows(int argument, const Indexing& indexing) const {
        const Size size = layout(argument).size;
        if (!indexing.row || indexing.row->step != indexing.pitch || indexing.type != Indexing::Type::Pixels ||
            !draft_.questions.empty())
            return;
        std::vector<Formula> bounds;
        for (const Comparison& comparison : draft_.usage.comparisons) {
            if (comparison.is_test && walker_of(comparison.value) == indexing.row->by &&
                draft_.reader.step_of(comparison.value, indexing.row->by) == Formula(1))
                bounds.push_back(comparison.bound);
        }
        for (int index = 0; index < draft_.count(); ++index) {
            const std::optional<double> rows = draft_.value(Quantity::argument(index));
            const bool is_ours = draft_.notes[index].is_size && draft_.notes[index].told.empty() &&
                                 !draft_.call.values.contains(draft_.call.parameter_names[index]);
            if (bounds.empty() || !is_ours || rows == size.height ||
                (has_named(Measure::Height) && indexing.row->by.is_id()) ||
                std::ranges::count(bounds, Formula(Quantity::argument(index))) != std::ssize(bounds))
                continue;
            const BoundArgument& buffer = draft_.plan.arguments[argument];
            draft_.refuse_argument(index,
                                   fmt::format("is {}, and also counts the rows of {}, which has {}", rows.value_or(0),
                                               buffer.shown.name, size.height),
                                   indexing.pitch == Quantity::argument(index)
                                       ? "The code is for a square. Put a crop or resize step before it."
                                       : "The sizes of the inputs do not fit each other.");
        }
    }

    /// A crop's or a thumbnail's width is the user's to say.
    bool is_free(const Indexing& writing) const {
        const std::optional<int> open = open_in(writing.pitch);
        const Indexing& reading = draft_.notes[lead()].reading;
        return open && has_named(Measure::Width) && draft_.notes[*open].sense.subject == Subject::Other &&
               draft_.notes[*open].sense.measure != Measure::Pitch && draft_.setting("size") == nullptr &&
               reading.row != writing.row && reading.index.without(&Quantity::moves).has(Quantity::Type::Argument);
    }

    /// The width, and for an input the height that is named like it.
    void by_pitch(int argument, const Indexing& indexing) {
        const BoundArgument& buffer = draft_.plan.arguments[argument];
        const std::optional<int> open = open_in(indexing.pitch);
        if (!open || scales_size(*open, indexing.index)) return;
        const bool is_named_pitch = draft_.notes[*open].sense.measure == Measure::Pitch;
        const double row = indexing.row_multiple() > 1
                               ? double(buffer.layout.used_row_slots()) / buffer.layout.element_slots
                               : row_elements(argument);
        if (!solve(indexing.pitch, row, is_named_pitch ? "a row of " + buffer.shown.name : word_for(argument, "width")))
            return;
        const std::vector<std::string>& names = draft_.call.parameter_names;
        for (int index = 0; index < draft_.count() && buffer.input != nullptr; ++index) {
            if (draft_.is_open(index) && is_height_to(names[index], names[*open]))
                give(index, buffer.layout.size.height, word_for(argument, "height"));
        }
    }

    void by_use(int argument, const Indexing& indexing) {
        const BoundArgument& buffer = draft_.plan.arguments[argument];
        const SampleLayout& held = buffer.layout;
        const bool is_output = buffer.input == nullptr && buffer.numbers.empty();
        if (indexing.type != Indexing::Type::Pixels) {
            for (int index = 0; index < draft_.count(); ++index) by_name_of_table(index, argument);
        }
        const double step = indexing.column ? draft_.value(indexing.column->step).value_or(0) : 0;
        if (indexing.row) {
            by_bounds(argument, indexing, *indexing.row,
                      extent_in(draft_, argument, indexing, indexing.row->by).value_or(held.size.height),
                      Measure::Height);
            if (step > 0)
                by_bounds(argument, indexing, *indexing.column,
                          held.arrangement == Arrangement::Packed && step < 1
                              ? held.size.width
                              : std::floor(row_elements(argument) / step + 1e-6),
                          Measure::Width);
            if (!is_output || inputs_.empty()) check_rows(argument, indexing);
        } else if (step > 0 && indexing.type != Indexing::Type::ByValue) {
            const double elements = indexing.is_planar ? double(held.plane_slots()) : double(held.elements());
            by_bounds(argument, indexing, *indexing.column, elements / step, Measure::Count);
        }
    }

    /// maskWidth, filter_size.
    void by_name_of_table(int index, int table) {
        const NameSense& sense = draft_.notes[index].sense;
        const Size size = layout(table).size;
        if (!draft_.is_open(index) || sense.subject != Subject::Table) return;
        if (sense.measure == Measure::Height) give(index, size.height, word_for(table, "height"));
        if (sense.measure == Measure::Width || sense.measure == Measure::Count)
            give(index, size.width == 1 ? size.height : size.width,
                 word_for(table, size.width == 1 ? "height" : "width"));
    }

    /// Where use has not told. Beside a width, `size` or `n` is as often a window's.
    void by_vague_name(int index) {
        const ArgumentNotes& noted = draft_.notes[index];
        if (!draft_.is_open(index) || !noted.sense.is_of_picture()) return;
        const SampleLayout& first = layout(lead());
        const Indexing& indexing = inputs_.empty() ? draft_.notes[lead()].writing : draft_.notes[lead()].reading;
        const bool bounds_whole_index =
            std::ranges::any_of(draft_.usage.comparisons, [&](const Comparison& comparison) {
                return comparison.bound == Quantity::argument(index) && comparison.value.varies() &&
                       !walker_of(comparison.value) && !comparison.value.has(Quantity::Type::Loaded);
            });
        const bool bounds_flat_id =
            indexing.index.has(Quantity::Type::Row) &&
            std::ranges::any_of(draft_.usage.comparisons, [&](const Comparison& comparison) {
                return comparison.bound == Quantity::argument(index) && comparison.value == global_id(0);
            });
        // An n that never meets an index is a power or an addend.
        const bool is_alone = !has_named(Measure::Width) && !indexing.row;
        const bool is_borne_out = !noted.sense.is_vague || bounds_whole_index || (is_alone && noted.use.meets_place);
        if ((noted.sense.measure == Measure::Pixels && (is_borne_out || is_alone)) || bounds_flat_id) {
            give(index, double(first.size.area()), "pixels");
        } else if (noted.sense.measure == Measure::Count && is_borne_out) {
            give(index, double(first.elements()),
                 first.elements() == first.size.area() ? "pixels"
                                                       : "the elements of " + draft_.plan.arguments[lead()].shown.name);
        } else if (noted.sense.measure == Measure::Width) {
            give(index, first.size.width, word_for(lead(), "width"));
        }
    }

    void at_last(int index) {
        BoundArgument& argument = draft_.plan.arguments[index];
        const ArgumentNotes& noted = draft_.notes[index];
        if (argument.type != BoundArgument::Type::Number || !argument.numbers.empty()) return;
        const int subject = noted.sense.subject == Subject::Output ? draft_.plan.result : lead();
        const bool is_ours =
            draft_.is_open(index) && (noted.sense.is_of_picture() || noted.sense.subject == Subject::Output);
        if (is_ours && noted.sense.measure == Measure::Width) {
            give(index, layout(subject).size.width, word_for(subject, "width"));
        } else if (is_ours && noted.sense.measure == Measure::Height) {
            give(index, layout(subject).size.height, word_for(subject, "height"));
        } else if (!noted.use.is_mentioned) {
            argument.numbers.assign(argument.element.lanes, 0);
            argument.shown.detail = "not used";
        }
    }

    LaunchDraft& draft_;
    const NamedNumbers names_;
    const std::vector<int> inputs_;
};

/// Numbers, or sizes such as `width / 2`. Empty where they are rejected.
std::vector<double> told_numbers(LaunchDraft& draft, int index) {
    std::vector<double> numbers;
    for (const std::string& word : draft.notes[index].told) {
        if (const std::optional<double> number = parse_number(word)) numbers.push_back(*number);
    }
    if (numbers.size() == draft.notes[index].told.size()) return numbers;
    const std::vector<std::size_t> sizes = draft.told_sizes(index);
    return {sizes.begin(), sizes.end()};
}

}  // namespace

void take_given_numbers(LaunchDraft& draft) {
    for (int index = 0; index < draft.count(); ++index) {
        BoundArgument& argument = draft.plan.arguments[index];
        ArgumentNotes& noted = draft.notes[index];
        if (argument.type != BoundArgument::Type::Number || !argument.numbers.empty()) continue;
        if (const auto given = draft.call.values.find(argument.shown.name); given != draft.call.values.end())
            argument.numbers = {given->second};
        if (!noted.told.empty()) {
            argument.numbers = told_numbers(draft, index);
            argument.shown.choice = join(noted.told, " ");
        }
        if (argument.numbers.empty()) continue;
        if (argument.numbers.size() == 1) argument.numbers.resize(argument.element.lanes, argument.numbers.front());
        if (const std::string misfit = misfit_of(argument); !misfit.empty()) {
            draft.reject_binding(index, misfit, {});
            argument.numbers.clear();
            continue;
        }
        const NameSense::Measure measure = noted.sense.measure;
        noted.is_size = measure != NameSense::Measure::None && measure <= NameSense::Measure::Pixels &&
                        noted.sense.subject != NameSense::Subject::Table;
    }
}

void work_out_numbers(LaunchDraft& draft) { NumberFinder(draft).run(); }

}  // namespace wavelens
