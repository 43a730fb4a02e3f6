#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/usercode/reading/formula.hpp"
#include "engine/usercode/reading/outline.hpp"

// What a kernel does with its arguments, found by going through it once with formulas in place of numbers. Each loop's
// body and both sides of each `if` are read once, and so is each function that it calls, at each call.
namespace wavelens {

/// `value < bound`, where the value moves and the bound does not.
struct Comparison {
    Formula value;
    Formula bound;
    /// False for a min, clamp or %, which keeps no work-item from running.
    bool is_test = true;
};

struct MemoryAccess {
    /// In elements. For an image it is x + y * its width.
    Formula index;
    bool writes = false;
    /// The tests against constants that have held where the code gets to it.
    std::vector<Comparison> limits;
};

/// An argument, or an array in local memory.
struct MemoryUse {
    /// Empty for an image, a sampler, and a struct of unlike members.
    std::optional<ElementType> element;
    bool is_mentioned = false;
    /// For a number: whether it is ever compared or computed with a work-item's place, as a size is.
    bool meets_place = false;
    /// For bytes that are cast to a wider type: that type.
    std::optional<ElementType> cast_to;
    bool is_write_only_image = false;
    /// For an image: Float, Int or UInt, by the function that reads or writes it.
    Scalar texel = Scalar::Float;
    /// For an image: what the places that are read have been divided by, or 0.
    Formula divisor;
    /// In the order of the text.
    std::vector<MemoryAccess> accesses;
    /// Whether a value is read before any is written, other than to add to it.
    bool reads_first = false;
    /// Whether what is written builds on what was there: +=, an atomic, or a value from the same memory.
    bool accumulates = false;
    bool takes_minimum = false;
    /// Whether an access takes several elements at once: vload4, or a cast to a wider type.
    bool is_widened = false;
    /// Whether its scalars are written through a cast to a vector of 3, which writes a fourth.
    bool is_written_as_three = false;
    /// Whether an element is taken apart into bytes, or put together from them.
    bool holds_bytes = false;
    /// Whether its values are taken to end at 1, as in `1 - v`, and to go beyond, as in `v > 128`.
    bool ends_at_one = false;
    bool passes_one = false;
    /// For a local array: its elements, if that is a constant.
    double length = 0;

    bool is_written() const;
};

struct LoopUse {
    /// How far its counter gets, where its test says.
    std::optional<Formula> range;
    /// 0 unless a constant is added.
    double step = 0;
};

/// Values of whole-number arguments, by their place.
using KnownArguments = std::map<int, double>;

struct KernelUsage {
    /// The arguments, and then the local arrays. Empty if the kernel was not found.
    std::vector<MemoryUse> memories;
    int arguments = 0;
    std::vector<Comparison> comparisons;
    std::vector<LoopUse> loops;
    /// The arguments that scale a place and measure no picture, as the side of a pool does.
    KnownArguments factors;
    /// What a flat id is first taken modulo, or else divided by.
    Formula row_length;
    /// For each axis, whether the code asks for the work-item's place in its group, and for its group.
    std::array<bool, 3> asks_local_id{};
    std::array<bool, 3> asks_group_id{};
    bool has_barrier = false;
    /// Whether a loop starts at an id, as one does that strides over a grid or a tile.
    bool strides = false;
    /// Whether it shifts or masks what it reads, and whether it counts a byte's bits from the highest.
    bool works_on_bits = false;
    bool counts_bits_down = false;
    /// Whether what it calls red is a pixel's third value or byte.
    bool blue_first = false;
    /// Whether it has the number 255, and so makes an 8-bit picture's levels itself.
    bool has_255 = false;

    /// The axes that its ids have: 0 to 3.
    int dimensions() const;
};

/// Never throws: what cannot be followed is Unknown or Varying. `factors` are kept unless they bound an id.
KernelUsage read_usage(const SourceOutline& outline, const std::string& kernel, KnownArguments factors = {});

}  // namespace wavelens
