// process(out, a, width, height, channels, ...), over planar channels.
#include <algorithm>

#include "engine/usercode/binding/draft.hpp"
#include "engine/usercode/reading/wording.hpp"

namespace wavelens {
namespace {

bool is_conventional_input(const BoundArgument& argument) {
    const ElementType& element = argument.element;
    return argument.type == BoundArgument::Type::Buffer && element.lanes == 1 &&
           (element.scalar == Scalar::Float || element.scalar == Scalar::UChar || element.scalar == Scalar::UShort ||
            element.scalar == Scalar::UInt);
}

/// Whether the fifth argument, by whatever name, counts the planes that are written, or nothing.
bool stands_for_channels(const LaunchDraft& draft) {
    const ArgumentNotes& noted = draft.notes[4];
    if (noted.sense.measure == NameSense::Measure::Channels || !noted.use.is_mentioned) return true;
    const Formula& written = draft.notes[0].writing.index;
    return std::ranges::any_of(draft.usage.comparisons, [&](const Comparison& comparison) {
        const std::optional<Quantity> by = walker_of(comparison.value);
        if (!by || !written.has(*by) || !comparison.bound.has(Quantity::argument(4))) return false;
        return by->type == Quantity::Type::Counter || by->number == 2 ||
               comparison.bound.coefficient(Quantity::argument(4)).has(Quantity::argument(2));
    });
}

void check_conventional_input(const LaunchDraft& draft, int index, int depth) {
    const BoundArgument& argument = draft.plan.arguments[index];
    const auto& [name, picture] = *argument.input;
    const Size own = draft.call.size;
    if (const Size size = size_of(picture); size != own) {
        draft.refuse(fmt::format("the input {} is {} x {}, and a is {} x {}", name, size.width, size.height, own.width,
                                 own.height),
                     "All inputs must be of one size.");
    }
    if (const int channels = planes_of(draft.call.inputs.front().picture);
        planes_of(picture) != 1 && planes_of(picture) != channels) {
        draft.refuse(fmt::format("the input {} has {} channels, and a has {}", name, planes_of(picture), channels),
                     "A further input is grey, or has the channels of a. Start from the picture with more channels.");
    }
    const auto* bitmap = std::get_if<DeviceBitmap>(&picture);
    const Scalar scalar = argument.element.scalar;
    if (scalar == Scalar::UInt && bitmap == nullptr) {
        draft.refuse_argument(index, fmt::format("takes a packed bitmap, and the input {} is an image", name),
                              "Put a threshold step before this one, or take float*.");
    }
    if (scalar == Scalar::UInt && bitmap->layout.depth != depth) {
        draft.refuse_argument(index,
                              fmt::format("gets {} bits a pixel, and the output has {}", bitmap->layout.depth, depth),
                              "Packed inputs must be of one depth.");
    }
    const PixelFormat format = bitmap != nullptr ? PixelFormat() : std::get<DeviceImage>(picture).format;
    if (bytes_of(scalar) < 4 && format.type != (scalar == Scalar::UChar ? SampleType::U8 : SampleType::U16)) {
        draft.refuse_argument(
            index,
            fmt::format("takes {}-bit samples, and the input {} is {}", 8 * bytes_of(scalar), name, format.describe()),
            "float* takes any picture.");
    }
}

}  // namespace

bool follows_convention(const LaunchDraft& draft) {
    using Measure = NameSense::Measure;
    const KernelCall& call = draft.call;
    if (call.convention != KernelCall::Convention::WhereItFits)
        return call.convention == KernelCall::Convention::Always;
    const std::vector<std::string>& types = call.parameter_types;
    const auto is_int = [](const std::string& type) { return type == "int" || type == "uint"; };
    if (draft.count() < 5 || (types[0] != "global float*" && types[0] != "global uint*") ||
        !is_conventional_input(draft.plan.arguments[1]) || !std::all_of(&types[2], &types[4] + 1, is_int))
        return false;
    for (int index = 5; index < draft.count(); ++index) {
        const BoundArgument& argument = draft.plan.arguments[index];
        if (argument.type != BoundArgument::Type::Number && !is_conventional_input(argument)) return false;
    }
    const auto may_be = [&](int index, Measure measure) {
        const Measure named = draft.notes[index].sense.measure;
        return named == measure || named == Measure::None || draft.notes[index].sense.is_vague;
    };
    const bool is_reversed = !draft.notes[0].use.is_written() && draft.notes[1].use.is_written();
    const bool is_told =
        std::ranges::any_of(draft.notes, [](const ArgumentNotes& noted) { return !noted.told.empty(); });
    if (is_reversed || is_told || !may_be(2, Measure::Width) || !may_be(3, Measure::Height) ||
        !stands_for_channels(draft))
        return false;
    return call.name == "process" || (!draft.notes[0].writing.by_channels &&
                                      (draft.usage.dimensions() > 1 || draft.setting("global") != nullptr));
}

void bind_by_convention(LaunchDraft& draft) {
    const KernelCall& call = draft.call;
    const int first_size = call.inputs.empty() ? 1 : 2;
    const int channels = call.inputs.empty() ? 1 : planes_of(call.inputs.front().picture);
    const auto* bitmap = call.inputs.empty() ? nullptr : std::get_if<DeviceBitmap>(&call.inputs.front().picture);
    const int depth = bitmap != nullptr ? bitmap->layout.depth : 1;
    draft.plan.result = 0;
    draft.notes[0].is_written = true;
    draft.plan.arguments[0].start = BoundArgument::Start::Marked;
    std::size_t taken = 0;
    for (int index = 0; index < draft.count(); ++index) {
        BoundArgument& argument = draft.plan.arguments[index];
        if (const int size = index - first_size; size >= 0 && size < 3) {
            argument.numbers = {double(std::array{call.size.width, call.size.height, channels}[size])};
            argument.shown.choice = std::array{"width", "height", "channels"}[size];
        }
        if (!argument.is_memory()) continue;
        const bool packed = argument.element.scalar == Scalar::UInt;
        argument.layout = {.arrangement = packed ? Arrangement::Packed : Arrangement::Planar,
                           .scalar = argument.element.scalar,
                           .size = call.size,
                           .channels = packed ? 1 : channels,
                           .bits = depth};
        if (index == 0) continue;
        if (taken >= call.inputs.size()) {
            const char letter = char('a' + taken++);
            draft.ask_for(index, "has no input",
                          worded(fmt::format("Give the step another picture: {}=FILE.", letter),
                                 fmt::format("Choose another picture as Input {}.", letter)));
            continue;
        }
        argument.input = &call.inputs[taken++];
        check_conventional_input(draft, index, depth);
    }
}

}  // namespace wavelens
