#include "engine/usercode/binding/draft.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace wavelens {
namespace {

/// Whether it multiplies an id in an index, is the range of a loop that steps over whole planes, or ends the third
/// axis.
bool counts_channels(const KernelUsage& usage, Quantity argument) {
    const auto bears_out = [&](const MemoryAccess& access) {
        return access.index.coefficient(argument).has(&Quantity::is_id) || access.index.has([&](Quantity each) {
            return each.type == Quantity::Type::Counter && usage.loops[each.number].range == Formula(argument) &&
                   !access.index.coefficient(each).constant();
        });
    };
    const auto ends_third_axis = [&](const Comparison& comparison) {
        return comparison.bound == argument && walker_of(comparison.value) == Quantity{Quantity::Type::GroupId, 2};
    };
    return std::ranges::any_of(usage.comparisons, ends_third_axis) ||
           std::ranges::any_of(usage.memories, [&](const MemoryUse& memory) {
               return std::ranges::any_of(memory.accesses, bears_out);
           });
}

std::optional<Quantity> channels_argument(const KernelCall& call) {
    for (int index = 0; index < std::ssize(call.parameter_names); ++index) {
        const NameSense sense = sense_of(call.parameter_names[index]);
        const auto type = builtin_type(call.parameter_types[index]);
        if (!sense.says(NameSense::Measure::Channels) || !type || is_real(type->scalar)) continue;
        // A lone C may as well count columns.
        const bool has_width = std::ranges::any_of(call.parameter_names, [](const std::string& name) {
            return sense_of(name).says(NameSense::Measure::Width);
        });
        if (!sense.is_vague || (has_width && counts_channels(call.usage, Quantity::argument(index))))
            return Quantity::argument(index);
    }
    return std::nullopt;
}

BoundArgument::Type type_of_parameter(const std::string& type) {
    if (type.ends_with("image2d_t")) return BoundArgument::Type::Image;
    if (type.ends_with("sampler_t")) return BoundArgument::Type::Sampler;
    if (type.starts_with("local ")) return BoundArgument::Type::Local;
    return type.starts_with("global ") || type.starts_with("constant ") ? BoundArgument::Type::Buffer
                                                                        : BoundArgument::Type::Number;
}

std::string about(const LaunchPlan& plan, int argument, const std::string& why) {
    const ShownBinding& shown = plan.arguments[argument].shown;
    return fmt::format("argument {}, {} {}, {}", argument + 1, shown.type, shown.name, why);
}

}  // namespace

LaunchDraft::LaunchDraft(const KernelCall& kernel_call)
    : call(kernel_call), usage(kernel_call.usage), channels(channels_argument(kernel_call)), reader(usage, channels) {
    plan.place = call.place;
    plan.by_columns = call.by_columns;
    for (int index = 0; index < std::ssize(call.parameter_names); ++index) {
        const std::string& name = call.parameter_names[index];
        const std::string& type = call.parameter_types[index];
        ArgumentNotes& noted = notes.emplace_back(
            ArgumentNotes{.sense = sense_of(name),
                          .use = index < usage.arguments ? usage.memories[index] : MemoryUse{.is_mentioned = true},
                          .reading = reader.read(index, false),
                          .writing = reader.read(index, true)});
        if (const auto told = call.bindings.find(name); told != call.bindings.end())
            noted.told = words_of(told->second.text);
        // The driver has the last word on a built-in type, and does not say what a typedef or a struct is.
        const std::string last_word = type.substr(type.rfind(' ') + 1);
        if (const auto builtin = builtin_type(last_word.substr(0, last_word.find_first_of("*(["))))
            noted.use.element = builtin;
        if (noted.use.cast_to) noted.use.element = noted.use.cast_to;
        plan.arguments.push_back({.shown = {name, type},
                                  .type = type_of_parameter(type),
                                  .element = noted.use.element.value_or(ElementType())});
    }
}

bool LaunchDraft::is_told(int argument, std::string_view word) const {
    return std::ranges::count(notes[argument].told, word) > 0;
}

const LayoutWord* LaunchDraft::told_layout(int argument) const {
    const auto* found =
        std::ranges::find_if(kLayoutWords, [&](const LayoutWord& each) { return is_told(argument, each.word); });
    return found == kLayoutWords.end() ? nullptr : found;
}

bool LaunchDraft::is_open(int argument) const {
    const BoundArgument& bound = plan.arguments[argument];
    return bound.type == BoundArgument::Type::Number && bound.numbers.empty() && !is_real(bound.element.scalar);
}

std::vector<int> LaunchDraft::inputs() const {
    std::vector<int> found;
    for (int index = 0; index < count(); ++index) {
        const BoundArgument& argument = plan.arguments[index];
        if (argument.is_memory() && (argument.input != nullptr || !argument.numbers.empty())) found.push_back(index);
    }
    std::ranges::stable_sort(found, {}, [&](int index) {
        return plan.arguments[index].input != nullptr ? plan.arguments[index].input->name : "z";
    });
    return found;
}

const Setting* LaunchDraft::setting(const char* name) const {
    const auto found = call.settings.find(name);
    return found == call.settings.end() ? nullptr : &found->second;
}

std::optional<double> LaunchDraft::value(const Formula& formula) const {
    return formula.value([&](Quantity quantity) -> std::optional<double> {
        const auto at = static_cast<std::size_t>(quantity.number);
        if (quantity.type == Quantity::Type::Argument) {
            const BoundArgument& argument = plan.arguments.at(at / 2);
            if (argument.type == BoundArgument::Type::Image)
                return at % 2 == 0 ? argument.layout.size.width : argument.layout.size.height;
            return at % 2 < argument.numbers.size() ? std::optional(argument.numbers[at % 2]) : std::nullopt;
        }
        if (quantity.type == Quantity::Type::Padding) return 0;
        if (plan.global.empty()) return std::nullopt;
        // Where the driver chooses the groups, only the product of these two can matter.
        const double side = at < plan.local.size() ? double(plan.local[at]) : 1;
        if (quantity.type == Quantity::Type::LocalSize) return side;
        if (quantity.type == Quantity::Type::GroupCount)
            return at < plan.global.size() ? double(plan.global[at]) / side : 1;
        return std::nullopt;
    });
}

NamedNumbers LaunchDraft::size_names() const {
    NamedNumbers names = call.values;
    const auto* bitmap = call.inputs.empty() ? nullptr : std::get_if<DeviceBitmap>(&call.inputs.front().picture);
    const BitmapLayout packed{call.size, bitmap != nullptr ? bitmap->layout.depth : 1};
    const auto upright = [&](Size size) { return call.by_columns ? size.transposed() : size; };
    names.insert({{"width", upright(call.size).width},
                  {"height", upright(call.size).height},
                  {"channels", call.inputs.empty() ? 1 : planes_of(call.inputs.front().picture)},
                  {"words", packed.words_per_row()}});
    names.insert(call.macros.begin(), call.macros.end());
    names.emplace("pixels", double(call.size.area()));
    for (const CodeInput& input : call.inputs) {
        if (&input == &call.inputs.front()) continue;
        names.emplace(input.name + ".width", upright(size_of(input.picture)).width);
        names.emplace(input.name + ".height", upright(size_of(input.picture)).height);
    }
    return names;
}

std::vector<std::size_t> LaunchDraft::told_sizes(int argument) {
    if (notes[argument].told.empty()) return {};
    const Setting& told = call.bindings.at(call.parameter_names[argument]);
    try {
        return evaluate_sizes(told, size_names());
    } catch (const CodeError&) {
        std::vector<std::string> names;
        for (const auto& entry : size_names()) names.push_back(entry.first);
        reject_binding(argument, fmt::format("cannot be bound to \"{}\"", told.text),
                       "Give a number, or a size from 1 up such as width / 2. That may use " + join(names, ", ") + ".");
        return {};
    }
}

void LaunchDraft::refuse(const std::string& text, const std::string& advice) const {
    CodeReport report{.diagnoses = questions};
    // What is missing may be the cause.
    if (questions.empty()) report.diagnoses.push_back({true, plan.place, text, advice});
    throw CodeError(std::move(report));
}

void LaunchDraft::refuse_argument(int argument, const std::string& why, const std::string& advice) const {
    refuse(about(plan, argument, why), advice);
}

void LaunchDraft::ask_for(int argument, const std::string& why, const std::string& advice) {
    questions.push_back({true, plan.place, about(plan, argument, why), advice});
    plan.arguments[argument].shown.is_needed = true;
}

void LaunchDraft::reject_binding(int argument, const std::string& why, const std::string& advice) {
    ask_for(argument, why, advice);
    notes[argument].is_rejected = true;
    notes[argument].told.clear();
}

}  // namespace wavelens
