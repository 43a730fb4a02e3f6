#include "engine/usercode/samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

#include "engine/algorithms/bitmap/packed.hpp"
#include "engine/compute/device.hpp"
#include "engine/usercode/reading/wording.hpp"

namespace wavelens {
namespace {

/// IEEE 754's binary16.
struct HalfFloat {
    std::uint16_t bits;

    static HalfFloat of(double value) {
        const int sign = std::signbit(value) ? 0x8000 : 0;
        if (!std::isfinite(value)) return {std::uint16_t(sign | (std::isnan(value) ? 0x7E00 : 0x7C00))};
        // A mantissa that rounds up carries into the exponent by itself.
        const int exponent = std::clamp(value == 0 ? -14 : std::ilogb(value), -14, 16);
        const double magnitude = (exponent + 14) * 1024.0 + std::rint(std::ldexp(std::abs(value), 10 - exponent));
        return {std::uint16_t(sign | int(std::min<double>(magnitude, 0x7C00)))};
    }

    explicit operator float() const {
        const int exponent = bits >> 10 & 31;
        const int mantissa = bits & 1023;
        const float magnitude = exponent == 31
                                    ? (mantissa == 0 ? INFINITY : NAN)
                                    : std::ldexp(float(exponent == 0 ? 2 * mantissa : 1024 + mantissa), exponent - 25);
        return (bits & 0x8000) != 0 ? -magnitude : magnitude;
    }
};

/// Calls `use` with a value of the scalar's type.
void visit_scalar(Scalar scalar, const auto& use) {
    // In the order of Scalar.
    constexpr std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                         std::int64_t, std::uint64_t, HalfFloat, float, double>
        kSlots{};
    int number = 0;
    std::apply([&](auto... slot) { ((number++ == static_cast<int>(scalar) ? use(slot) : void()), ...); }, kSlots);
}

template <typename Slot>
Slot slot_of(double value) {
    if constexpr (std::is_same_v<Slot, HalfFloat>) {
        return HalfFloat::of(value);
    } else if constexpr (std::is_floating_point_v<Slot>) {
        return static_cast<Slot>(value);
    } else {
        using Limits = std::numeric_limits<Slot>;
        return value >= double(Limits::max()) ? Limits::max()
               : std::isnan(value)            ? 0
                                              : static_cast<Slot>(std::rint(std::max(value, double(Limits::min()))));
    }
}

std::size_t first_slot(const SampleLayout& layout, int channel, int y) {
    if (layout.blue_first && channel < 3) channel = 2 - channel;
    return channel * (layout.arrangement == Arrangement::Planar ? layout.plane_slots() : 1) + y * layout.row_slots();
}

std::byte with_bits_reversed(std::byte byte) {
    std::byte turned{};
    for (int bit = 0; bit < 8; ++bit) turned |= (byte >> bit & std::byte{1}) << (7 - bit);
    return turned;
}

/// Row by row, as far as the shorter rows go.
void copy_packed(const SampleLayout& layout, const std::byte* from, std::size_t from_pitch, std::byte* to,
                 std::size_t to_pitch) {
    for (int y = 0; y < layout.size.height; ++y) {
        const std::span row(from + y * from_pitch, std::min(from_pitch, to_pitch));
        std::ranges::transform(row, to + y * to_pitch,
                               [&](std::byte byte) { return layout.high_first ? with_bits_reversed(byte) : byte; });
    }
}

void store_packed(Device& device, const LaunchPlan& plan, const BoundArgument& argument, std::span<std::byte> bytes) {
    const auto& bitmap = std::get<DeviceBitmap>(argument.input->picture);
    const BoundArgument* lead = plan.argument_of_a();
    const auto* first = lead == nullptr ? nullptr : std::get_if<DeviceBitmap>(&lead->input->picture);
    if (first != nullptr && first->layout.depth != bitmap.layout.depth) {
        throw CodeError(Diagnosis{true, plan.place,
                                  fmt::format("the input {} has {} bits a pixel, and a has {}", argument.input->name,
                                              bitmap.layout.depth, first->layout.depth),
                                  "Packed inputs must be of one depth."});
    }
    const bool same_polarity = first == nullptr || first->foreground == bitmap.foreground;
    const auto words = device.download<std::byte>(same_polarity ? bitmap.words : inverted(device, bitmap).words);
    const SampleLayout& layout = argument.layout;
    copy_packed(layout, words.data(), std::size_t{4} * bitmap.layout.words_per_row(), bytes.data(),
                layout.row_slots() * bytes_of(layout.scalar));
}

/// A plane of a picture, or without planes a constant.
struct ChannelSource {
    Planes planes;
    int plane = 0;
    float constant = 0;
};

std::vector<ChannelSource> sources_for(Device& device, const LaunchPlan& plan, const BoundArgument& argument,
                                       const DeviceImage& image, int run) {
    const Planes& planes = image.planes;
    const SampleLayout& layout = argument.layout;
    const bool in_pairs = layout.arrangement == Arrangement::Complex && (image.format.complex || planes.count == 2);
    const int channels = in_pairs ? planes.count / 2 : planes.count;
    const int own = channels == plan.runs ? run : 0;
    const auto refuse = [&](int wanted) {
        throw CodeError(Diagnosis{true, plan.place,
                                  fmt::format("the input {} has {} channels, and {} takes {}", argument.input->name,
                                              channels, argument.shown.name, wanted),
                                  "Put a grey step before this one, or say with bind how the buffer is laid out."});
    };
    if (in_pairs && channels != 1 && channels != plan.runs) refuse(plan.runs);
    if (in_pairs) return {{planes, 2 * own}, {planes, 2 * own + 1}};
    std::vector<ChannelSource> sources(layout.channels);
    if (argument.colour >= 0) {
        if (channels == 2) refuse(3);
        sources[0] = {planes, channels == 1 ? 0 : argument.colour};
        return sources;
    }
    if (layout.arrangement == Arrangement::Plane || layout.arrangement == Arrangement::Complex) {
        sources[0] = channels == 1 || channels == plan.runs ? ChannelSource{planes, own}
                                                            : ChannelSource{luminance(device, image)};
        return sources;
    }
    const bool has_colours = layout.arrangement == Arrangement::Colours;
    const bool fills_colours = has_colours && (channels < layout.channels || image.format.is_colour());
    if (channels != 1 && channels != layout.channels && !fills_colours) refuse(layout.channels);
    for (int lane = 0; lane < layout.channels; ++lane) {
        if (has_colours && lane == 3 && channels != 4) {
            sources[lane] = {image.format.alpha ? image.alpha : Planes(), 0, integer_white(image).value_or(1)};
        } else if (channels == 1 || lane < channels) {
            sources[lane] = {planes, channels == 1 ? 0 : lane};
        }
    }
    return sources;
}

/// An integer picture's values are rounded and clamped, as they would be in a file. Any other's must fit as they are.
template <typename Slot>
void check_fit(const LaunchPlan& plan, const BoundArgument& argument, const DeviceImage& image,
               const std::vector<float>& values) {
    if constexpr (std::is_integral_v<Slot>) {
        const std::optional<float> white = integer_white(image);
        if (white && *white <= float(std::numeric_limits<Slot>::max())) return;
        const auto misfit = std::ranges::find_if(values, [&](float value) {
            return float(slot_of<Slot>(value)) != (white ? std::rint(std::max(value, 0.0F)) : value);
        });
        if (misfit == values.end()) return;
        throw CodeError(Diagnosis{
            true, plan.place,
            fmt::format("{} holds {}, and the input {} is {}, with values such as {}", argument.shown.name,
                        name_of(argument.layout.scalar), argument.input->name, image.format.describe(), *misfit),
            fmt::format("Scale the picture in a step before this one, such as {} for floats up to 1.",
                        worded("expr:code=a*255,depth=8", "the Expression a*255 with a Depth of 8"))});
    }
}

}  // namespace

void store_numbers(Scalar scalar, std::span<const double> numbers, std::byte* bytes) {
    visit_scalar(scalar, [&]<typename Slot>(Slot) {
        std::ranges::transform(numbers, reinterpret_cast<Slot*>(bytes), slot_of<Slot>);
    });
}

std::optional<float> integer_white(const DeviceImage& image) {
    if (image.format.type != SampleType::F32) return image.format.white();
    if (image.metadata.stored_type != StoredType::Unsigned) return std::nullopt;
    return std::ldexp(1.0F, image.metadata.stored_bits) - 1;
}

bool is_like_planes(const SampleLayout& layout) {
    return layout.scalar == Scalar::Float && layout.scale == 1 && layout.pixel_slots == 1 &&
           layout.row_slots() == std::size_t(layout.size.width);
}

void store_input(Device& device, const LaunchPlan& plan, const BoundArgument& argument, int run,
                 std::span<std::byte> bytes) {
    const SampleLayout& layout = argument.layout;
    if (layout.arrangement == Arrangement::Packed) return store_packed(device, plan, argument, bytes);
    const DeviceImage image = as_image(device, argument.input->picture);
    const std::size_t plane_bytes = layout.size.area() * sizeof(float);
    int channel = 0;
    for (const ChannelSource& source : sources_for(device, plan, argument, image, run)) {
        if (is_like_planes(layout) && source.planes.buffer) {
            device.download_bytes(source.planes.buffer, bytes.subspan(channel++ * plane_bytes, plane_bytes),
                                  source.plane * plane_bytes);
            continue;
        }
        std::vector<float> values(layout.size.area(), source.constant);
        if (source.planes.buffer)
            device.download_bytes(source.planes.buffer, std::as_writable_bytes(std::span(values)),
                                  source.plane * plane_bytes);
        visit_scalar(layout.scalar, [&]<typename Slot>(Slot) {
            check_fit<Slot>(plan, argument, image, values);
            const float* value = values.data();
            for (int y = 0; y < layout.size.height; ++y) {
                Slot* row = reinterpret_cast<Slot*>(bytes.data()) + first_slot(layout, channel, y);
                for (int x = 0; x < layout.size.width; ++x)
                    row[x * layout.pixel_slots] = slot_of<Slot>(*value++ / layout.scale);
            }
        });
        ++channel;
    }
}

void load_planes(const SampleLayout& layout, const std::byte* bytes, std::vector<float>& planes) {
    planes.resize(planes.size() + layout.channels * layout.size.area());
    float* value = planes.data() + planes.size() - layout.channels * layout.size.area();
    visit_scalar(layout.scalar, [&]<typename Slot>(Slot) {
        for (int channel = 0; channel < layout.channels; ++channel) {
            for (int y = 0; y < layout.size.height; ++y) {
                const Slot* row = reinterpret_cast<const Slot*>(bytes) + first_slot(layout, channel, y);
                for (int x = 0; x < layout.size.width; ++x)
                    *value++ = static_cast<float>(row[x * layout.pixel_slots]) * layout.scale;
            }
        }
    });
}

std::vector<std::uint32_t> load_packed(const SampleLayout& layout, const std::byte* bytes) {
    const BitmapLayout packed{layout.size, layout.bits};
    const std::size_t row = packed.words_per_row();
    std::vector<std::uint32_t> words(packed.word_count());
    copy_packed(layout, bytes, layout.row_slots() * bytes_of(layout.scalar), reinterpret_cast<std::byte*>(words.data()),
                4 * row);
    if (const int last_bits = layout.size.width * layout.bits % 32; last_bits != 0) {
        for (std::size_t last = row - 1; last < words.size(); last += row) words[last] &= (1U << last_bits) - 1;
    }
    return words;
}

}  // namespace wavelens
