#pragma once

#include <string>
#include <vector>

#include "engine/compute/device_info.hpp"
#include "engine/compute/device_picture.hpp"
#include "engine/usercode/reading/declarations.hpp"
#include "engine/usercode/reading/usage.hpp"

// Matches a built kernel's parameters with the step's inputs and values, and settles its sizes. Nothing runs here.
namespace wavelens {

struct CodeInput {
    /// "a", "b".
    std::string name;
    DevicePicture picture;
};

/// A built kernel, and all that it could be given.
struct KernelCall {
    /// Whether the arguments are taken as (out, a, width, height, channels, ...), over planar channels.
    enum class Convention { Never, WhereItFits, Always };

    std::string name;
    /// Of its definition.
    Place place;
    Convention convention = Convention::Never;
    /// Whether it is our kernel round a plain function, any of whose numbers could come from a picture.
    bool is_mapping = false;
    /// From the driver. The types are as LoggedArgument::type.
    std::vector<std::string> parameter_names;
    std::vector<std::string> parameter_types;
    std::size_t max_work_group = 1;
    std::size_t local_bytes = 0;
    std::vector<std::size_t> required_group;
    DeviceInfo device;

    KernelUsage usage;
    /// The first is a, of `size`. With none, the result is one float plane.
    std::vector<CodeInput> inputs;
    Size size;
    /// Whether those are transposed, for code that keeps_columns(). The result then is too.
    bool by_columns = false;
    NamedNumbers values;
    /// Macros that are a plain number.
    NamedNumbers macros;
    /// What the host code passes, by the argument's index.
    std::map<int, double> launch_literals;
    /// size, global and local; and what `bind` says, by the argument's name.
    Settings settings;
    Settings bindings;
};

enum class Arrangement {
    /// One channel. The kernel runs once for each.
    Plane,
    /// All channels, one after the other.
    Planar,
    /// A pixel's channels side by side: red, green, blue and alpha, or all of the picture's own.
    Colours,
    Channels,
    /// A real and an imaginary part. The kernel runs once for each channel.
    Complex,
    /// A bitmap's bits, with each row a whole number of elements.
    Packed,
};

/// How a picture lies in a buffer. A slot is the room for one scalar.
struct SampleLayout {
    Arrangement arrangement = Arrangement::Plane;
    Scalar scalar = Scalar::Float;
    Size size{1, 1};
    /// The channels that the buffer holds, and the slots from one pixel to the next.
    int channels = 1;
    int pixel_slots = 1;
    /// The slots of one of the kernel's elements, and what a row's are rounded up to.
    int element_slots = 1;
    int row_alignment = 1;
    /// For colours: whether blue and red change places.
    bool blue_first = false;
    /// For packed pixels: the bits of each, and whether a byte's first is in its highest.
    int bits = 1;
    bool high_first = false;
    /// A slot's value times this is the picture's.
    float scale = 1;

    /// Without and with the padding.
    std::size_t used_row_slots() const;
    std::size_t row_slots() const;
    std::size_t plane_slots() const { return row_slots() * size.height; }
    std::size_t slot_count() const { return plane_slots() * (arrangement == Arrangement::Planar ? channels : 1); }
    std::size_t elements() const { return (slot_count() + element_slots - 1) / element_slots; }
    int element_bytes() const { return element_slots * bytes_of(scalar); }
};

struct BoundArgument {
    enum class Type { Number, Buffer, Image, Local, Sampler };
    /// What a buffer holds at first, where it is no input. `Marked` shows afterwards what was left unwritten.
    enum class Start { Marked, Zero, Largest };

    ShownBinding shown;
    Type type = Type::Number;
    ElementType element;
    /// What fills a buffer: a picture, or `numbers`.
    const CodeInput* input = nullptr;
    /// Where red, green and blue each have a buffer: which this one is.
    int colour = -1;
    /// A value's lanes, a table that was typed, or a sampler's flags: see kSamplerWords.
    std::vector<double> numbers;
    Start start = Start::Zero;
    SampleLayout layout;
    /// Of a buffer, which may go on past the picture, an image, or local memory.
    std::uint64_t bytes = 0;

    bool is_memory() const { return type == Type::Buffer || type == Type::Image; }
};

/// The words of `bind` for a sampler. Bit N of its number is set for word N.
inline const std::vector<std::string> kSamplerWords = {"linear", "normalized", "border", "repeat", "mirror"};

struct LaunchPlan {
    std::vector<BoundArgument> arguments;
    /// The argument that becomes the step's picture.
    int result = -1;
    /// Where that is red: the arguments for green and blue.
    std::vector<int> further_colours;
    /// Whether that is a histogram, sums or the like, and no picture.
    bool result_is_summary = false;
    /// Whether the code reads no picture, and its output could be a. If it then leaves gaps, it is meant to draw on a.
    bool may_draw_on_a = false;
    bool conventional = false;
    bool by_columns = false;
    /// Once for each channel, or once.
    int runs = 1;
    std::vector<std::size_t> global;
    std::vector<std::size_t> local;
    /// Of the kernel's definition.
    Place place;
    std::vector<Diagnosis> warnings;
    /// What to say first if output goes unwritten or a buffer is overrun. Empty where no cause is in sight.
    std::string likely_cause;
    /// Whether the code has a tile, and the driver chooses its work-group.
    bool lacks_group = false;
    ShownLaunch shown;

    const BoundArgument& output() const { return arguments[result]; }
    /// Null if the code does not read a.
    const BoundArgument* argument_of_a() const;
};

/// The small whole numbers that the user gave for arguments which are not named as sizes. It needs no usage.
KnownArguments given_factors(const KernelCall& call);

/// Keeps MemoryUse::cast_to only where the bytes hold that type, and makes the indices count it.
void settle_casts(KernelCall& call);

/// Whether the code keeps pictures column by column, as MATLAB does: `x * height + y`.
bool keeps_columns(const KernelCall& call);

/// `call` must outlive the result. Throws CodeError, whose report shows what had been bound.
LaunchPlan plan_launch(const KernelCall& call);

/// Planes, without alpha; 1 for a bitmap.
int planes_of(const DevicePicture& picture);

}  // namespace wavelens
