// How each buffer lies in memory, from its type and from how it is indexed.
#include <algorithm>
#include <cmath>

#include "engine/usercode/binding/draft.hpp"

namespace wavelens {
namespace {

/// The picture that a buffer holds, or that an output is like.
const DevicePicture& picture_for(const LaunchDraft& draft, int index) {
    const CodeInput* input = draft.plan.arguments[index].input;
    return (input != nullptr ? *input : draft.call.inputs.front()).picture;
}

PixelFormat format_for(const LaunchDraft& draft, int index) {
    const auto* image = std::get_if<DeviceImage>(&picture_for(draft, index));
    return image != nullptr ? image->format : PixelFormat();
}

const Indexing& indexing_for(const LaunchDraft& draft, int index) {
    return draft.notes[index].is_written ? draft.notes[index].writing : draft.notes[index].reading;
}

/// The 3 of `i % 3`, by which code that takes one value at a time tells its colour. Else 0.
int lanes_by_remainder(const LaunchDraft& draft, const Indexing& indexing) {
    if (indexing.row || !indexing.column || indexing.column->step != 1 || draft.usage.dimensions() != 1) return 0;
    for (const Comparison& comparison : draft.usage.comparisons) {
        if (!comparison.is_test && comparison.value == global_id(0) && (comparison.bound == 3 || comparison.bound == 4))
            return int(comparison.bound.constant_term());
    }
    return 0;
}

/// The elements from one pixel to the next: the 3 of (y * width + x) * 3.
double elements_of_pixel(const LaunchDraft& draft, const Indexing& indexing) {
    if (const int lanes = lanes_by_remainder(draft, indexing); lanes > 0) return lanes;
    if (indexing.row && indexing.row->step != indexing.pitch) return 1;
    if (indexing.pitch.terms().size() == 1) {
        const auto& [product, factor] = *indexing.pitch.terms().begin();
        const bool is_argument = product.size() == 1 && product[0].type == Quantity::Type::Argument;
        const auto measure = is_argument ? draft.notes[product[0].number / 2].sense.measure : NameSense::Measure::None;
        if (measure == NameSense::Measure::Width || measure == NameSense::Measure::Height) return factor;
    }
    if (const double step = indexing.index.coefficient({Quantity::Type::Varying}).constant_term();
        step > 1 && !(indexing.column && indexing.column->by.is_id()))
        return step;
    return indexing.column ? indexing.column->step.constant().value_or(1) : 1;
}

/// Whether a is read, and the result written, with that many elements a pixel. Such code scales nothing.
bool keeps_step(const LaunchDraft& draft, double step) {
    const std::vector<int> inputs = draft.inputs();
    return !inputs.empty() && elements_of_pixel(draft, draft.notes[inputs[0]].reading) == step &&
           elements_of_pixel(draft, draft.notes[draft.plan.result].writing) == step;
}

bool is_packed(const LaunchDraft& draft, int index) {
    const BoundArgument& argument = draft.plan.arguments[index];
    if (!draft.usage.works_on_bits || is_real(argument.element.scalar) || draft.notes[index].use.holds_bytes ||
        !std::holds_alternative<DeviceBitmap>(picture_for(draft, index)))
        return false;
    if (argument.input != nullptr) return true;
    const std::vector<int> inputs = draft.inputs();
    if (inputs.empty() || draft.plan.arguments[inputs[0]].layout.arrangement != Arrangement::Packed) return false;
    const auto step = [](const Indexing& indexing) { return indexing.column ? indexing.column->step : Formula(1); };
    return draft.plan.arguments[inputs[0]].element == argument.element &&
           step(draft.notes[inputs[0]].reading) == step(draft.notes[index].writing);
}

/// With the lanes of a pixel, for Colours.
std::pair<Arrangement, int> arrangement_for(const LaunchDraft& draft, int index) {
    if (const LayoutWord* told = draft.told_layout(index)) return {told->arrangement, told->lanes};
    const BoundArgument& argument = draft.plan.arguments[index];
    const ArgumentNotes& noted = draft.notes[index];
    const Indexing& indexing = indexing_for(draft, index);
    const PixelFormat format = format_for(draft, index);
    const ElementType& element = argument.element;
    const bool is_picture = indexing.type == Indexing::Type::Pixels || indexing.type == Indexing::Type::Unused ||
                            (indexing.type == Indexing::Type::ByValue && !noted.use.accumulates &&
                             noted.sense.subject != NameSense::Subject::Table);
    if (!argument.numbers.empty()) return {Arrangement::Plane, 1};
    if (is_picture && is_packed(draft, index)) return {Arrangement::Packed, 1};
    if (element.lanes == 2 && is_real(element.scalar)) return {Arrangement::Complex, 2};
    if (!is_picture)
        return {element.lanes == 3 || element.lanes == 4 ? Arrangement::Colours : Arrangement::Plane, element.lanes};
    // Sums over vectors are sums over all values, where colours would count a grey picture three times.
    const bool sums_values = draft.plan.result_is_summary && bytes_of(element.scalar) > 1 && !indexing.row;
    const double step = elements_of_pixel(draft, indexing);
    if (element.lanes == 3 || (element.lanes == 4 && step >= 1 && !sums_values))
        return {Arrangement::Colours, element.lanes};
    if (element.lanes > 1) return {Arrangement::Plane, 1};
    if (noted.use.holds_bytes && bytes_of(element.scalar) == 4 && !is_real(element.scalar) &&
        format.type == SampleType::U8)
        return {Arrangement::Colours, 4};
    if (indexing.is_planar) return {Arrangement::Planar, 1};
    if (indexing.by_channels) return {Arrangement::Channels, 1};
    if (step == 2 && format.complex) return {Arrangement::Complex, 2};
    // Every fourth value is one colour, unless the code makes a smaller picture.
    const bool resizes = std::ranges::any_of(draft.notes, [](const ArgumentNotes& other) {
        return other.sense.subject == NameSense::Subject::Output && other.sense.measure == NameSense::Measure::Width;
    });
    const bool takes_lanes = indexing.takes_lanes || lanes_by_remainder(draft, indexing) > 0 || keeps_step(draft, step);
    if ((step == 3 || step == 4) && !sums_values && (takes_lanes || (format.is_colour() && !resizes)))
        return {Arrangement::Colours, int(step)};
    // An id that counts all samples is taken apart as they lie: i % channels, or i % width.
    const bool counts_samples =
        draft.channels && std::ranges::any_of(draft.usage.comparisons, [&](const Comparison& comparison) {
            return comparison.value == global_id(0) && comparison.bound.has(*draft.channels);
        });
    if (counts_samples && draft.usage.dimensions() == 1 && draft.usage.row_length != 0)
        return {draft.usage.row_length.has(*draft.channels) ? Arrangement::Channels : Arrangement::Planar, 1};
    // With an argument for the channels, an index that could not be followed covers them all.
    const bool covers_all =
        draft.channels && !indexing.row && std::ranges::none_of(draft.notes, [](const ArgumentNotes& other) {
            return other.reading.by_channels || other.writing.by_channels || other.reading.is_planar;
        });
    return {covers_all ? Arrangement::Channels : Arrangement::Plane, 1};
}

/// Unless it is told, one order holds for all buffers, so that a copy is a copy.
bool has_blue_first(const LaunchDraft& draft, int index) {
    if (const LayoutWord* told = draft.told_layout(index)) return told->blue_first;
    return draft.usage.blue_first || names_blue_first(draft.call.name) ||
           std::ranges::any_of(draft.inputs(),
                               [&](int input) { return names_blue_first(draft.call.parameter_names[input]); });
}

/// Whether floats hold an integer picture with a white of 1: in an image, as with CL_UNORM_INT8, and where the code
/// takes them so. An output follows a's buffer.
bool is_normalized(const LaunchDraft& draft, int index) {
    const BoundArgument& argument = draft.plan.arguments[index];
    const ArgumentNotes& noted = draft.notes[index];
    if (!is_real(argument.layout.scalar) || draft.is_told(index, "raw")) return false;
    if (draft.is_told(index, "normalized") || argument.type == BoundArgument::Type::Image) return true;
    if (!argument.numbers.empty() || argument.layout.arrangement == Arrangement::Complex) return false;
    const bool makes_levels = noted.is_written && draft.usage.has_255;
    if (argument.input != nullptr) return noted.use.ends_at_one && !noted.use.passes_one && !makes_levels;
    const BoundArgument* a = draft.plan.argument_of_a();
    return a != nullptr && a->type == BoundArgument::Type::Buffer && a->layout.scale != 1 && !makes_levels &&
           !draft.plan.result_is_summary;
}

/// An image's texels have four channels.
SampleLayout image_layout(const LaunchDraft& draft, int index, Size size) {
    return {.arrangement = Arrangement::Colours,
            .scalar = draft.notes[index].use.texel,
            .size = size,
            .channels = 4,
            .pixel_slots = 4,
            .element_slots = 4};
}

/// A typed table is square if the code gives it rows.
Size size_of_table(const LaunchDraft& draft, int index) {
    const auto count = static_cast<int>(draft.plan.arguments[index].numbers.size());
    const auto side = static_cast<int>(std::lround(std::sqrt(count)));
    const Indexing& indexing = draft.notes[index].reading;
    const auto is_square = [](const Comparison& comparison) {
        return comparison.bound.has([&](Quantity each) { return comparison.bound.coefficient(each).has(each); });
    };
    const bool has_rows = std::ranges::any_of(draft.usage.comparisons, is_square) || indexing.row || !indexing.column ||
                          draft.plan.arguments[index].type == BoundArgument::Type::Image;
    return has_rows && side * side == count ? Size{side, side} : Size{count, 1};
}

/// `in[i * channels + 2]`, which needs colours whatever the argument says.
bool takes_third_channel(const LaunchDraft& draft) {
    return std::ranges::any_of(draft.notes, [](const ArgumentNotes& noted) {
        return (noted.reading.by_channels || noted.writing.by_channels) &&
               std::ranges::any_of(noted.use.accesses,
                                   [](const MemoryAccess& access) { return access.index.constant_term() == 2; });
    });
}

SampleLayout layout_for(const LaunchDraft& draft, int index) {
    const BoundArgument& argument = draft.plan.arguments[index];
    const DevicePicture& picture = picture_for(draft, index);
    const Size size = argument.numbers.empty() ? size_of(picture) : size_of_table(draft, index);
    if (argument.type == BoundArgument::Type::Image) return image_layout(draft, index, size);
    const auto [arrangement, lanes] = arrangement_for(draft, index);
    const ElementType& element = argument.element;
    SampleLayout layout{
        .arrangement = arrangement, .scalar = element.scalar, .size = size, .element_slots = element.room};
    // Programs keep bytes in chars as often as in unsigned ones.
    if (element.scalar == Scalar::Char && format_for(draft, index).type == SampleType::U8 && argument.numbers.empty())
        layout.scalar = Scalar::UChar;
    const bool in_one_word = arrangement == Arrangement::Colours && element.lanes == 1 && element.bytes() == 4 &&
                             !is_real(element.scalar) && elements_of_pixel(draft, indexing_for(draft, index)) == 1;
    if (in_one_word) layout = {.arrangement = arrangement, .scalar = Scalar::UChar, .size = size, .element_slots = 4};
    const int channels = planes_of(draft.call.inputs.front().picture);
    switch (arrangement) {
        // Code that is not told the channels has three.
        case Arrangement::Planar:
            layout.channels = draft.channels || draft.usage.dimensions() == 3 || draft.is_told(index, "planar")
                                  ? channels
                                  : std::max(channels, 3);
            break;
        case Arrangement::Channels:
            layout.channels = layout.pixel_slots = channels == 1 && takes_third_channel(draft) ? 3 : channels;
            break;
        case Arrangement::Complex: layout.channels = layout.pixel_slots = 2; break;
        case Arrangement::Colours:
            layout.channels = lanes;
            layout.blue_first = has_blue_first(draft, index);
            layout.pixel_slots = layout.element_slots > 1 ? std::max(lanes, layout.element_slots) : lanes;
            break;
        case Arrangement::Packed: {
            const auto* bitmap = std::get_if<DeviceBitmap>(&picture);
            if (bitmap == nullptr && argument.input != nullptr)
                draft.refuse_argument(
                    index, fmt::format("takes a packed bitmap, and the input {} is an image", argument.input->name),
                    "Put a threshold step before this one.");
            layout.bits = bitmap != nullptr ? bitmap->layout.depth : 1;
            layout.high_first = draft.usage.counts_bits_down && layout.bits == 1;
            [[fallthrough]];
        }
        case Arrangement::Plane:
            if (indexing_for(draft, index).row) layout.row_alignment = element.room;
    }
    if (const int multiple = indexing_for(draft, index).row_multiple(); multiple > 1)
        layout.row_alignment = multiple * layout.element_slots;
    return layout;
}

/// A kernel that takes one channel runs on each, unless it makes colours itself.
int runs_for(const LaunchDraft& draft) {
    const std::vector<int> inputs = draft.inputs();
    const Arrangement made = draft.plan.output().layout.arrangement;
    if (inputs.empty() || draft.plan.arguments[inputs[0]].input == nullptr ||
        (made != Arrangement::Plane && made != Arrangement::Complex))
        return 1;
    if (draft.plan.output().colour >= 0 || draft.plan.arguments[inputs[0]].colour >= 0) return 1;
    const PixelFormat format = format_for(draft, inputs[0]);
    const Arrangement taken = draft.plan.arguments[inputs[0]].layout.arrangement;
    return taken == Arrangement::Plane                             ? format.channels
           : taken == Arrangement::Complex && format.channels != 2 ? format.values_per_pixel()
                                                                   : 1;
}

/// Two inputs that are walked alike must be alike.
void check_sizes(const LaunchDraft& draft) {
    const std::vector<int> inputs = draft.inputs();
    for (const int index : inputs) {
        const BoundArgument& argument = draft.plan.arguments[index];
        const BoundArgument& first = draft.plan.arguments[inputs[0]];
        const Indexing& reading = draft.notes[index].reading;
        const Size size = argument.layout.size;
        const Size own = first.layout.size;
        if (argument.input == nullptr || reading.type != Indexing::Type::Pixels || size == own ||
            reading.pitch != draft.notes[inputs[0]].reading.pitch)
            continue;
        draft.refuse(fmt::format("the input {} is {} x {}, and {} is {} x {}", argument.input->name, size.width,
                                 size.height, first.input->name, own.width, own.height),
                     fmt::format("The code indexes {} and {} alike, so they must be of one size.", argument.shown.name,
                                 first.shown.name));
    }
}

}  // namespace

void lay_out_buffers(LaunchDraft& draft) {
    // An output may follow its input.
    for (const bool inputs : {true, false}) {
        for (int index = 0; index < draft.count(); ++index) {
            BoundArgument& argument = draft.plan.arguments[index];
            if (!argument.is_memory() || (argument.input != nullptr) != inputs) continue;
            argument.layout = layout_for(draft, index);
            if (is_normalized(draft, index)) argument.layout.scale = format_for(draft, index).white();
        }
    }
    check_sizes(draft);
    draft.plan.runs = runs_for(draft);
}

}  // namespace wavelens
