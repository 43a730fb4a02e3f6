#include "engine/usercode/binding/launch.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "engine/base/text.hpp"
#include "engine/usercode/binding/draft.hpp"
#include "engine/usercode/reading/wording.hpp"

namespace wavelens {
namespace {

/// What `local` arguments share, unless `bind` sizes them: the least that OpenCL promises.
constexpr std::uint64_t kLocalArgumentBytes = 32 << 10;

void check_types(const LaunchDraft& draft) {
    for (int index = 0; index < draft.count(); ++index) {
        const BoundArgument::Type type = draft.plan.arguments[index].type;
        if (draft.notes[index].use.element ||
            (type != BoundArgument::Type::Number && type != BoundArgument::Type::Buffer))
            continue;
        draft.refuse_argument(index, "cannot be given",
                              "An argument is a scalar, a vector, a struct of like scalars, a pointer to one of those, "
                              "an image2d_t or a sampler_t.");
    }
}

std::string advice_for_number(const LaunchDraft& draft, int index) {
    const BoundArgument& argument = draft.plan.arguments[index];
    const std::string& name = argument.shown.name;
    if (draft.call.is_mapping) {
        const char letter = char('a' + draft.call.inputs.size());
        return worded(
            fmt::format("If it is a picture, give the step {}=FILE. If it is a number, values={}=1.", letter, name),
            fmt::format("If it is a picture, choose it as Input {}. If it is a number, type it in its field.", letter));
    }
    if (const int lanes = argument.element.lanes; lanes > 1) {
        return worded(fmt::format("Give the step its {} numbers: bind=\"{}=1 0 ...\".", lanes, name),
                      fmt::format("Type its {} numbers in its field, with spaces between.", lanes));
    }
    const std::string give = worded(fmt::format("Give it one, as values={}=1 does.", name), "Type one in its field.");
    if (draft.notes[index].sense.says(NameSense::Measure::Count))
        return give + " If it counts the pixels, " + worded("bind=" + name + "=pixels.", "choose pixels.");
    return fmt::format("{} Or declare it, for a slider: // @parameter {} {} = 1 from 0 to 10", give,
                       is_real(argument.element.scalar) ? "float" : "int", name);
}

void ask_for_numbers(LaunchDraft& draft) {
    for (int index = 0; index < draft.count(); ++index) {
        BoundArgument& argument = draft.plan.arguments[index];
        // A table's size comes with the table.
        const bool follows_table =
            draft.notes[index].sense.subject == NameSense::Subject::Table && !draft.questions.empty();
        if (argument.type != BoundArgument::Type::Number || !argument.numbers.empty() || follows_table ||
            draft.notes[index].is_rejected)
            continue;
        const auto literal = draft.call.launch_literals.find(index);
        const bool is_launched = literal != draft.call.launch_literals.end() && argument.element.lanes == 1;
        // A whole number may count something of the host's own data, so it is only offered.
        if (is_launched && is_real(argument.element.scalar)) {
            argument.numbers = {literal->second};
            argument.shown.detail = "as launched";
            continue;
        }
        const std::string offer = is_launched ? fmt::format("The host code passes {}. ", literal->second) : "";
        draft.ask_for(index, "has no value", offer + advice_for_number(draft, index));
    }
    if (!draft.questions.empty()) draft.refuse({}, {});
}

/// Whether an image is read at places that were divided by a size.
bool samples_by_shares(const LaunchDraft& draft) {
    const auto is_size = [&](Quantity each) {
        return each.type == Quantity::Type::GroupCount ||
               (each.type == Quantity::Type::Argument &&
                (draft.notes[each.number / 2].is_size || draft.plan.arguments[each.number / 2].is_memory()));
    };
    return std::ranges::any_of(draft.notes, [&](const ArgumentNotes& noted) { return noted.use.divisor.has(is_size); });
}

void bind_sampler(LaunchDraft& draft, int index) {
    std::vector<std::string> words = draft.notes[index].told;
    if (words.empty() && samples_by_shares(draft)) words = {"nearest", "edge", "normalized"};
    int flags = 0;
    for (const std::string& word : words) {
        const auto bit = std::ranges::find(kSamplerWords, word) - kSamplerWords.begin();
        if (bit < std::ssize(kSamplerWords)) {
            flags |= 1 << bit;
        } else if (word != "nearest" && word != "edge") {
            draft.reject_binding(index, fmt::format("cannot be bound to \"{}\"", word),
                                 "Say any of nearest, edge, " + join(kSamplerWords, ", ") + ".");
        }
    }
    BoundArgument& argument = draft.plan.arguments[index];
    argument.numbers = {double(flags)};
    argument.shown.choice = flags == 0 ? "nearest edge" : join(words, " ");
}

void size_local_arguments(LaunchDraft& draft) {
    const KernelCall& call = draft.call;
    const auto count = std::ranges::count(draft.plan.arguments, BoundArgument::Type::Local, &BoundArgument::type);
    const std::uint64_t free =
        call.device.local_memory_bytes - std::min<std::uint64_t>(call.local_bytes, call.device.local_memory_bytes);
    std::uint64_t taken = 0;
    for (int index = 0; index < draft.count(); ++index) {
        BoundArgument& argument = draft.plan.arguments[index];
        if (argument.type != BoundArgument::Type::Local) continue;
        // Drivers keep a little of it for themselves.
        std::uint64_t elements = std::min(kLocalArgumentBytes, free / 4 * 3) / count / argument.element.bytes();
        if (const std::vector<std::size_t> told = draft.told_sizes(index); !told.empty()) elements = told.front();
        argument.bytes = std::max<std::uint64_t>(elements, 1) * argument.element.bytes();
        argument.shown.choice = std::to_string(elements);
        argument.shown.detail = "local elements";
        if ((taken += argument.bytes) > free) {
            draft.refuse_argument(index,
                                  fmt::format("takes {}, and the device has {} of local memory left",
                                              format_bytes(argument.bytes), format_bytes(free)),
                                  "Make it only as large as a group's tile.");
        }
    }
}

/// A flat buffer goes on, in zeros, to the end of the last vector and of a last work-group that tests no bound.
std::uint64_t padded_elements(LaunchDraft& draft, int index) {
    const BoundArgument& argument = draft.plan.arguments[index];
    const ArgumentNotes& noted = draft.notes[index];
    const Indexing& indexing = noted.is_written ? noted.writing : noted.reading;
    const std::uint64_t elements = argument.layout.elements();
    const double step = indexing.column ? draft.value(indexing.column->step).value_or(1) : 1;
    if (draft.plan.conventional || indexing.type != Indexing::Type::Pixels || indexing.row || step < 1 ||
        step > double(elements))
        return elements;
    const GroupSpan& span = draft.reader.spans()[0];
    if (draft.plan.local.size() != 1 || is_guarded(draft, 0) || span.fixed + span.sides == 0)
        return round_up(elements, std::uint64_t(step));
    const double places = span.fixed > 0 ? span.fixed : span.sides * double(draft.plan.local[0]);
    const std::uint64_t padded = round_up(elements, std::uint64_t(places * step));
    if (padded > elements && argument.input != nullptr) {
        draft.plan.warnings.push_back(
            {false, draft.plan.place,
             fmt::format("the code tests no bound, so {} zeros follow {}, to fill the last work-group",
                         padded - elements, argument.shown.name)});
    }
    return padded;
}

void size_buffers(LaunchDraft& draft) {
    for (int index = 0; index < draft.count(); ++index) {
        BoundArgument& argument = draft.plan.arguments[index];
        const ArgumentNotes& noted = draft.notes[index];
        if (!argument.is_memory()) continue;
        if (noted.is_written && argument.input == nullptr && argument.numbers.empty())
            argument.layout.size = size_of_output(draft, index);
        argument.bytes = padded_elements(draft, index) * argument.layout.element_bytes();
        if (argument.bytes > draft.call.device.max_buffer_bytes) {
            draft.refuse(fmt::format("{} takes {}, and the device allows {}",
                                     index == draft.plan.result ? "the output" : argument.shown.name,
                                     format_bytes(argument.bytes), format_bytes(draft.call.device.max_buffer_bytes)),
                         {});
        }
    }
}

const char* word_for(const SampleLayout& layout) {
    return std::ranges::find_if(kLayoutWords,
                                [&](const LayoutWord& each) {
                                    return each.arrangement == layout.arrangement &&
                                           each.blue_first == layout.blue_first &&
                                           (each.arrangement != Arrangement::Colours || each.lanes == layout.channels);
                                })
        ->word;
}

void describe_memory(const LaunchDraft& draft, int index, bool is_whole, ShownBinding& shown) {
    const BoundArgument& argument = draft.plan.arguments[index];
    const SampleLayout& layout = argument.layout;
    const bool is_result = index == draft.plan.result || std::ranges::count(draft.plan.further_colours, index) > 0;
    std::vector<std::string> words;
    std::vector<std::string> details;
    if (argument.input != nullptr) words.push_back(argument.input->name);
    for (const double number : argument.numbers) words.push_back(format_number(number));
    if (is_result) words.emplace_back("result");
    if (words.empty() &&
        (draft.notes[index].is_written || !draft.notes[index].use.is_mentioned || draft.is_told(index, "scratch")))
        words.emplace_back("scratch");
    const std::string source = join(words, " ");
    if (!words.empty() && layout.arrangement != Arrangement::Plane && argument.type == BoundArgument::Type::Buffer)
        words.emplace_back(word_for(layout));
    const Size size = draft.call.by_columns ? layout.size.transposed() : layout.size;
    if (layout.size != draft.call.size && (is_whole || argument.input != nullptr))
        details.push_back(fmt::format("{} x {}", size.width, size.height));
    if (argument.input != nullptr && is_whole && layout.arrangement == Arrangement::Plane &&
        planes_of(argument.input->picture) > 1 && planes_of(argument.input->picture) != draft.plan.runs)
        details.emplace_back("its luminance");
    if (argument.colour >= 0) details = {std::array{"red", "green", "blue"}[argument.colour]};
    if (layout.scale != 1) details.emplace_back("white is 1");
    if (layout.arrangement == Arrangement::Packed)
        details.push_back(
            fmt::format("{}-bit, from the {} bits", layout.bits, layout.high_first ? "highest" : "lowest"));
    if (is_result && argument.input == nullptr && argument.start != BoundArgument::Start::Marked)
        details.emplace_back(argument.start == BoundArgument::Start::Zero ? "starts at 0" : "starts at its largest");
    shown.choice = join(words, " ");
    shown.detail = join(details, ", ");
    shown.choices = {"a", "b", "c", "result", "scratch"};
    for (const LayoutWord& each : kLayoutWords) {
        if (!source.empty() && argument.numbers.empty() && argument.type == BoundArgument::Type::Buffer)
            shown.choices.push_back(source + " " + each.word);
    }
    if (!source.empty() && argument.numbers.empty() && is_real(layout.scalar))
        shown.choices.push_back(source + (layout.scale == 1 ? " normalized" : " raw"));
}

void describe_number(const BoundArgument& argument, ShownBinding& shown) {
    const std::string numbers = fmt::format("{}", fmt::join(argument.numbers, " "));
    if (shown.choice.empty()) shown.choice = numbers;
    if (shown.detail.empty() && !parse_number(words_of(shown.choice + " 0").front())) shown.detail = numbers;
    shown.choices = {"width", "height", "pixels", "channels"};
}

ShownLaunch describe(const LaunchDraft& draft, bool is_whole) {
    const LaunchPlan& plan = draft.plan;
    ShownLaunch launch{.kernel = draft.call.name, .conventional = plan.conventional};
    for (int index = 0; index < draft.count(); ++index) {
        const BoundArgument& argument = plan.arguments[index];
        ShownBinding& shown = launch.arguments.emplace_back(argument.shown);
        if (argument.is_memory()) describe_memory(draft, index, is_whole, shown);
        if (argument.type == BoundArgument::Type::Sampler)
            shown.choices = {"nearest edge", "nearest border", "linear edge", "linear normalized repeat"};
        if (argument.type == BoundArgument::Type::Number) describe_number(argument, shown);
        if (const auto told = draft.call.bindings.find(shown.name);
            draft.notes[index].is_rejected && told != draft.call.bindings.end()) {
            shown.choice = told->second.text;
            shown.detail = "refused";
        }
    }
    if (!is_whole) return launch;
    launch.range = fmt::format("{}", fmt::join(plan.global, " x "));
    if (!plan.local.empty()) launch.range += fmt::format(" in groups of {}", fmt::join(plan.local, " x "));
    if (plan.by_columns) launch.range += ", with the pictures kept column by column";
    if (plan.runs > 1) launch.range += fmt::format(", for each of {} channels", plan.runs);
    return launch;
}

void work_out(LaunchDraft& draft) {
    check_types(draft);
    draft.plan.conventional = follows_convention(draft);
    if (draft.plan.conventional) {
        bind_by_convention(draft);
        take_given_numbers(draft);
    } else {
        take_given_numbers(draft);
        turn_names(draft);
        assign_buffers(draft);
        drop_unfounded_claims(draft);
        lay_out_buffers(draft);
        work_out_numbers(draft);
    }
    for (int index = 0; index < draft.count(); ++index) {
        if (draft.plan.arguments[index].type == BoundArgument::Type::Sampler) bind_sampler(draft, index);
    }
    size_local_arguments(draft);
    ask_for_numbers(draft);
    settle_range(draft);
    size_buffers(draft);
    if (!draft.plan.conventional) check_inputs_fit(draft);
    for (const int index : draft.plan.further_colours) {
        const SampleLayout& own = draft.plan.arguments[index].layout;
        const SampleLayout& red = draft.plan.output().layout;
        if (own.size != red.size || own.arrangement != Arrangement::Plane || red.arrangement != Arrangement::Plane)
            draft.refuse_argument(index, "is named for a colour, and is not a plane like red's",
                                  worded("Say which buffer is the result: bind=NAME=result.",
                                         "Choose result in the field of the buffer that is the result."));
    }
    const BoundArgument& output = draft.plan.output();
    const ArgumentNotes& noted = draft.notes[draft.plan.result];
    draft.plan.may_draw_on_a = !draft.plan.conventional && draft.inputs().empty() &&
                               output.type == BoundArgument::Type::Buffer && !draft.plan.result_is_summary &&
                               output.layout.size == draft.call.size && noted.told.empty() &&
                               noted.sense.subject != NameSense::Subject::Output;
}

}  // namespace

std::size_t SampleLayout::used_row_slots() const {
    return arrangement == Arrangement::Packed ? divide_up(size.width * bits, 8 * bytes_of(scalar))
                                              : std::size_t(size.width) * pixel_slots;
}

std::size_t SampleLayout::row_slots() const { return round_up(used_row_slots(), std::size_t(row_alignment)); }

const BoundArgument* LaunchPlan::argument_of_a() const {
    const auto found = std::ranges::find_if(
        arguments, [](const BoundArgument& each) { return each.input != nullptr && each.input->name == "a"; });
    return found == arguments.end() ? nullptr : &*found;
}

int planes_of(const DevicePicture& picture) {
    const auto* image = std::get_if<DeviceImage>(&picture);
    return image != nullptr ? image->planes.count : 1;
}

LaunchPlan plan_launch(const KernelCall& call) {
    LaunchDraft draft(call);
    try {
        work_out(draft);
    } catch (const CodeError& error) {
        CodeReport report = error.report;
        report.launches = {describe(draft, false)};
        throw CodeError(std::move(report));
    }
    draft.plan.shown = describe(draft, true);
    return std::move(draft.plan);
}

}  // namespace wavelens
