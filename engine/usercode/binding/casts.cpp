// Bytes that the code casts to a wider type: either they hold that type, or it takes several of them at once.
#include <algorithm>

#include "engine/usercode/binding/indexing.hpp"
#include "engine/usercode/binding/launch.hpp"
#include "engine/usercode/binding/names.hpp"

namespace wavelens {
namespace {

/// Whether a walk that ends at the picture's width takes one of that type at each place.
bool is_one_pixel(const KernelCall& call, int argument, const ElementType& type) {
    const IndexReader reader(call.usage, std::nullopt);
    const Indexing indexing = reader.read(argument, call.usage.memories[argument].is_written());
    if (!indexing.row || !indexing.column || indexing.column->step != type.bytes()) return false;
    return std::ranges::any_of(call.usage.comparisons, [&](const Comparison& comparison) {
        bool is_width = false;
        for (int index = 0; index < call.usage.arguments; ++index) {
            const NameSense sense = sense_of(call.parameter_names[index]);
            is_width |= sense.measure == NameSense::Measure::Width && sense.subject != NameSense::Subject::Other &&
                        comparison.bound.coefficient(Quantity::argument(index)) == 1;
        }
        return is_width && reader.step_of(comparison.value, indexing.column->by) == Formula(1);
    });
}

bool holds_type(const KernelCall& call, int argument, const ElementType& type) {
    if (is_real(type.scalar)) return true;
    if (bytes_of(type.scalar) == 1 || call.inputs.empty()) return false;
    const auto* image = std::get_if<DeviceImage>(&call.inputs.front().picture);
    return image != nullptr && (image->format.type != SampleType::U8 || is_one_pixel(call, argument, type));
}

}  // namespace

void settle_casts(KernelCall& call) {
    for (int index = 0; index < call.usage.arguments; ++index) {
        MemoryUse& memory = call.usage.memories[index];
        if (memory.cast_to && !holds_type(call, index, *memory.cast_to)) memory.cast_to.reset();
        if (!memory.cast_to) continue;
        for (MemoryAccess& access : memory.accesses) access.index = access.index * (1.0 / memory.cast_to->bytes());
        memory.is_widened = memory.is_written_as_three = false;
    }
}

}  // namespace wavelens
