#include "engine/usercode/reading/symbolic.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"

namespace wavelens {
namespace {

/// Of accesses to one memory, and of comparisons. The first ones say all that there is to learn.
constexpr std::size_t kMostNotes = 200;
/// Of the tests that are known to hold at one place.
constexpr std::size_t kMostLimits = 8;

std::vector<Comparison> joined(std::vector<Comparison> tests, const std::vector<Comparison>& more) {
    tests.insert(tests.end(), more.begin(), more.end());
    tests.resize(std::min(tests.size(), kMostLimits));
    return tests;
}

/// `(size + 3) & ~3` and `(size + 3) / 4 * 4`, as the size and its padding. The latter has been divided already.
std::optional<Formula> rounded_up_size(const Formula& left, const std::string& sign, double number) {
    constexpr double kLargestMultiple = 4096;
    const double multiple = sign == "&" ? -number : number;
    const double added = left.constant_term();
    const bool rounds = sign == "&" ? added == multiple - 1 : sign == "*" && added >= 1 - 1 / multiple && added < 1;
    if (multiple < 2 || multiple > kLargestMultiple || !rounds || left.moves() || left.constant()) return std::nullopt;
    return (left - added) * (sign == "*" ? multiple : 1) + Quantity{Quantity::Type::Padding, int(multiple)};
}

/// A factor that is not known is taken for about 1, and a divisor that is not known for a change of units.
double gain_of(const Symbolic& left, const std::string& sign, const Symbolic& right) {
    if (sign == "+" || sign == "-") return std::max(left.gain, right.gain);
    if (sign == "*" && left.origin < 0) return right.gain * std::abs(left.x.constant().value_or(1));
    if (sign == "*" && right.origin < 0) return left.gain * std::abs(right.x.constant().value_or(1));
    const double divisor = sign == "/" ? std::abs(right.x.constant().value_or(0)) : 0;
    return divisor > 0 ? left.gain / divisor : 0;
}

void note_access(MemoryUse& memory, MemoryAccess access) {
    const bool first_write = access.writes && !memory.is_written();
    if (memory.accesses.size() < kMostNotes || first_write) memory.accesses.push_back(std::move(access));
}

/// The 4 of vload4 or vstore_half4.
int lanes_in(std::string_view name) {
    const std::size_t digit = name.find_first_of("123468");
    return digit == std::string_view::npos ? 1 : name[digit] == '1' ? 16 : name[digit] - '0';
}

}  // namespace

bool is_named_red(std::string_view variable) { return Token{lower_case(variable)}.is_one_of({"r", "red"}); }

void SymbolicMachine::assume(const std::vector<Comparison>& more) { limits = joined(limits, more); }

Symbolic SymbolicMachine::read(Symbolic value, bool to_update) {
    if (!value.is_element) return value;
    MemoryUse& memory = usage_.memories[value.memory];
    memory.reads_first |= !to_update && !memory.is_written();
    memory.accumulates |= to_update && !memory.is_written();
    note_access(memory, {value.x, false, limits});
    return {.x = Quantity{Quantity::Type::Loaded},
            .origin = value.memory,
            .part = value.part + (value.x.constant_term() == 2 ? 2 : 0),
            .gain = 1};
}

void SymbolicMachine::write(const Symbolic& element, const Symbolic& value) {
    MemoryUse& memory = usage_.memories[element.memory];
    memory.accumulates |= value.origin == element.memory && element.memory >= usage_.arguments;
    memory.holds_bytes |= value.holds_bytes;
    memory.is_written_as_three |= element.is_cast_to_three;
    // A value that is multiplied by 255 to make a byte was at most 1.
    if (value.origin >= 0 && value.gain > 64 && value.gain <= 256 && memory.element &&
        memory.element->scalar == Scalar::UChar)
        usage_.memories[value.origin].ends_at_one = true;
    note_access(memory, {element.x, true, limits});
}

Symbolic SymbolicMachine::element_at(Symbolic pointer, const Formula& index) {
    pointer.x = pointer.x + index * pointer.strides.front();
    pointer.variable.clear();
    pointer.is_element = pointer.strides.size() == 1;
    if (!pointer.is_element) pointer.strides.erase(pointer.strides.begin());
    return pointer;
}

Symbolic SymbolicMachine::cast(Symbolic pointer, const std::optional<ElementType>& type) {
    MemoryUse& memory = usage_.memories[pointer.memory];
    const double ratio = type && memory.element ? double(type->bytes()) / memory.element->bytes() : 1;
    memory.is_widened |= ratio > 1;
    if (ratio > 1 && memory.element->bytes() == 1) memory.cast_to = type;
    pointer.is_cast_to_three = ratio > 1 && type->room > type->lanes;
    pointer.strides = {ratio};
    return pointer;
}

void SymbolicMachine::note_meeting(const Formula& place, const Formula& other) {
    if (!place.varies() || place.has(Quantity::Type::Loaded)) return;
    for (const auto& [product, factor] : other.terms()) {
        for (const Quantity each : product) {
            if (each.type == Quantity::Type::Argument) usage_.memories[each.number / 2].meets_place = true;
        }
    }
}

std::optional<Formula> SymbolicMachine::split_id(const Formula& id, const std::string& sign, const Formula& length) {
    has_split_wrongly_ |= id == global_id(1);
    if (id != global_id(0)) return std::nullopt;
    has_split_wrongly_ |= usage_.row_length != 0 && usage_.row_length != length;
    if (!has_column_) usage_.row_length = length;
    has_column_ |= sign == "%";
    if (!options_.splits_id) return sign == "%" && usage_.dimensions() > 1 ? std::nullopt : std::optional(id.opaque());
    return Quantity{sign == "/" ? Quantity::Type::Row : Quantity::Type::Column};
}

void SymbolicMachine::compare(const Formula& value, const Formula& bound, bool is_test) {
    note_meeting(value, bound);
    if (value.moves() && !bound.moves() && usage_.comparisons.size() < kMostNotes)
        usage_.comparisons.push_back({value, bound, is_test});
}

Formula SymbolicMachine::arithmetic(const Formula& left, const std::string& sign, const Formula& right, bool is_real) {
    using enum Quantity::Type;
    std::optional<double> number = right.constant();
    for (const auto& [index, value] : usage_.factors) {
        if (right == Quantity::argument(index)) number = value;
    }
    if (sign == "+") return left + right;
    if (const auto size = is_real ? std::nullopt : rounded_up_size(left, sign, right.constant().value_or(0)))
        return *size;
    // A place times a zoom or a cosine is no step through memory.
    if (sign == "*" && is_real && !left.constant() && !right.constant() && (left.varies() || right.varies()))
        return left.opaque(right);
    if (sign == "*") return left * right;
    if (sign == "-") {
        const bool undoes_row = left == global_id(0) && right.has(Row) && right == usage_.row_length * Quantity{Row};
        return undoes_row ? Quantity{Column} : left - right;
    }
    if ((sign == "<<" || sign == ">>") && number && std::abs(*number) < 64)
        return arithmetic(left, sign == "<<" ? "*" : "/", std::exp2(*number), false);
    if ((sign == "/" || sign == "%") && !number && !right.moves()) {
        if (const std::optional<Formula> part = split_id(left, sign, right)) return *part;
    }
    if (sign == "/" && number && *number != 0) {
        const std::optional<double> whole = is_real ? std::nullopt : left.constant();
        return whole ? Formula(std::trunc(*whole / *number)) : left * (1 / *number);
    }
    if (sign == "/" && !right.moves()) return left.over(right).value_or(left.opaque(right));
    if (left.moves() && (sign == "%" || (sign == "&" && !right.moves()))) {
        compare(left, sign == "%" ? right : right + 1, false);
        return left;
    }
    return left.opaque(right);
}

void SymbolicMachine::note_bits(const Symbolic& left, const std::string& sign, const Symbolic& right,
                                Symbolic& result) {
    constexpr double kThirdByte = 0xFF0000;
    const bool shifts = sign == "<<" || sign == ">>";
    const bool masks = sign == "&" || sign == "|" || sign == "^";
    usage_.works_on_bits |= (shifts || masks) && result.origin >= 0;
    usage_.counts_bits_down |= right.x.moves() && ((sign == "-" && left.x == 7) || (sign == ">>" && left.x == 0x80));
    const bool masks_colours = masks && right.x.constant().value_or(0) >= kThirdByte;
    if (left.origin >= 0 && (masks_colours || (sign == ">>" && right.x == 16)))
        usage_.memories[left.origin].holds_bytes = true;
    result.part = left.origin >= 0 ? left.part + (sign == ">>" && right.x == 16 ? 2 : 0) : right.part;
    usage_.blue_first |= sign == "<<" && right.x == 16 && is_named_red(left.variable);
    // What is shifted down, or masked to its lowest byte, is one value again.
    const bool keeps_bytes = sign == "|" || sign == "+" || sign == "^";
    result.holds_bytes = masks_colours || (sign == "<<" && right.x == 16 && left.x.moves()) ||
                         (keeps_bytes && (left.holds_bytes || right.holds_bytes));
}

void SymbolicMachine::note_level(const Symbolic& value, const Symbolic& level) {
    // Below these, a gain is a change of units, and a level only keeps a divisor from 0.
    constexpr double kLeastGain = 1.0 / 32;
    constexpr double kLeastLevel = 0.05;
    const std::optional<double> number = level.x.constant();
    if (value.origin < 0 || value.gain < kLeastGain || !number || *number < kLeastLevel) return;
    MemoryUse& memory = usage_.memories[value.origin];
    memory.ends_at_one |= *number <= 1;
    memory.passes_one |= *number > 2 * std::max(value.gain, 1.0);
}

void SymbolicMachine::note_test(const Symbolic& left, const std::string& sign, const Symbolic& right,
                                Symbolic& result) {
    if (sign == "&&") result.if_true = joined(left.if_true, right.if_true);
    if (sign == "||") result.if_false = joined(left.if_false, right.if_false);
    if (!Token{sign}.is_one_of({"<", ">", "<=", ">="})) return;
    // `x >= width` guards the same edge as `x < width`.
    const double beyond = sign == "<=" || sign == ">" ? 1 : 0;
    const bool is_less = sign.starts_with('<');
    for (const auto& [test, holds] : {std::pair(Comparison{left.x, right.x + beyond}, is_less),
                                      std::pair(Comparison{right.x, left.x + (1 - beyond)}, !is_less)}) {
        compare(test.value, test.bound, true);
        if (test.value.moves() && test.bound.constant()) (holds ? result.if_true : result.if_false) = {test};
    }
    // `v < 1` and `v >= 1` as often look for 0.
    if (right.x != 1 || sign == ">") note_level(left, right);
}

Formula SymbolicMachine::divisor_of(const Symbolic& left, const std::string& sign, const Symbolic& right) const {
    const auto is_whole_argument = [&](Quantity each) {
        if (each.type != Quantity::Type::Argument) return false;
        const std::optional<ElementType>& element = usage_.memories[each.number / 2].element;
        return !element || !is_real(element->scalar);
    };
    // A share of one size, times another, is a place again.
    if (sign == "*" && (left.x.has(is_whole_argument) || right.x.has(is_whole_argument))) return 0;
    if (sign == "/" && left.x.has(&Quantity::is_id) && !left.x.has(is_whole_argument)) return right.x;
    return left.divisor != 0 ? left.divisor : right.divisor;
}

Symbolic SymbolicMachine::combine(const Symbolic& left, const std::string& sign, const Symbolic& right) {
    note_meeting(left.x, right.x);
    note_meeting(right.x, left.x);
    if (left.is_pointer() != right.is_pointer() && (sign == "+" || sign == "-")) {
        Symbolic pointer = left.is_pointer() ? left : right;
        pointer.x =
            arithmetic(pointer.x, sign, (left.is_pointer() ? right.x : left.x) * pointer.strides.front(), false);
        pointer.variable.clear();
        return pointer;
    }
    Symbolic result{.is_real = left.is_real || right.is_real, .origin = std::max(left.origin, right.origin)};
    note_test(left, sign, right, result);
    if (sign == "-") note_level(right, left);
    if (sign == "-" && right.x != 1) note_level(left, right);
    result.gain = gain_of(left, sign, right);
    result.x = arithmetic(left.x, sign, right.x, result.is_real);
    if (left.y || right.y) result.y = arithmetic(left.second(), sign, right.second(), result.is_real);
    result.divisor = divisor_of(left, sign, right);
    note_bits(left, sign, right, result);
    return result;
}

std::optional<Symbolic> SymbolicMachine::call_for_id(std::string_view name, const Symbolic& axis) {
    using enum Quantity::Type;
    const double number = axis.x.constant().value_or(-1);
    if (number < 0 || number > 2) return std::nullopt;
    const int at = static_cast<int>(number);
    if (at > 0 && options_.has_one_axis) return Symbolic{name.ends_with("_id") || name.ends_with("offset") ? 0 : 1};
    usage_.asks_local_id[at] |= name == "get_global_id" || name == "get_local_id";
    usage_.asks_group_id[at] |= name == "get_global_id" || name == "get_group_id";
    if (name == "get_global_id") return Symbolic{global_id(at)};
    if (name == "get_local_id") return Symbolic{Quantity{LocalId, at}};
    if (name == "get_group_id") return Symbolic{Quantity{GroupId, at}};
    if (name == "get_local_size") return Symbolic{Quantity{LocalSize, at}};
    if (name == "get_num_groups") return Symbolic{Quantity{GroupCount, at}};
    if (name == "get_global_size") return Symbolic{Formula({{GroupCount, at}, {LocalSize, at}}, 1)};
    if (name == "get_global_offset") return Symbolic{0};
    return std::nullopt;
}

std::optional<Symbolic> SymbolicMachine::call_on_image(std::string_view name, const std::vector<Symbolic>& arguments) {
    const int image = arguments[0].memory;
    const Formula width = Quantity::argument(image);
    const Formula height = Quantity{Quantity::Type::Argument, 2 * image + 1};
    if (name == "get_image_width") return Symbolic{width};
    if (name == "get_image_height") return Symbolic{height};
    if (name == "get_image_dim") return Symbolic{width, height};
    const bool writes = name.starts_with("write_image");
    if (arguments.size() < 2 || (!writes && !name.starts_with("read_image"))) return std::nullopt;
    usage_.memories[image].texel = name.ends_with("ui")  ? Scalar::UInt
                                   : name.ends_with('i') ? Scalar::Int
                                                         : Scalar::Float;
    const Symbolic& place = writes ? arguments[1] : arguments.back();
    const Symbolic element = element_at(arguments[0], place.x + place.second() * width);
    if (!writes && place.is_real) usage_.memories[image].divisor = place.divisor;
    if (!writes) return read(element);
    write(element, {});
    return Symbolic();
}

std::optional<Symbolic> SymbolicMachine::call_on_memory(std::string_view name, const std::vector<Symbolic>& arguments) {
    const Symbolic& first = arguments.front();
    const Symbolic& last = arguments.back();
    if (name.starts_with("atom") && first.is_pointer()) {
        const Symbolic element = element_at(first, 0);
        Symbolic former = read(element, true);
        write(element, former);
        usage_.memories[first.memory].takes_minimum |= lower_case(name).ends_with("min");
        return former;
    }
    if ((name.starts_with("vload") || name.starts_with("vstore")) && last.is_pointer() && arguments.size() > 1) {
        usage_.memories[last.memory].is_widened |= lanes_in(name) > 1;
        const Symbolic element = element_at(last, arguments[arguments.size() - 2].x * lanes_in(name));
        if (name.starts_with("vload")) return read(element);
        write(element, first);
        return Symbolic();
    }
    if (name.starts_with("async_work_group") && arguments.size() > 1 && first.is_pointer() &&
        arguments[1].is_pointer()) {
        const Formula lane = Quantity{Quantity::Type::LocalId};
        usage_.asks_local_id[0] = usage_.has_barrier = true;
        write(element_at(first, lane), read(element_at(arguments[1], lane)));
        return Symbolic();
    }
    if (Token{std::string(name)}.is_one_of({"sincos", "modf", "fract", "frexp"}) && last.is_pointer())
        write(element_at(last, 0), first);
    return first.is_pointer() ? call_on_image(name, arguments) : std::nullopt;
}

/// A coordinate that is kept inside the picture still says how the picture is walked.
Symbolic SymbolicMachine::limited(const std::vector<Symbolic>& arguments, bool from_above) {
    auto chosen = std::ranges::find_if(arguments, [](const Symbolic& each) { return each.x.moves(); });
    if (chosen == arguments.end()) return {arguments.front().x.opaque()};
    if (from_above) {
        const Symbolic& most = chosen == arguments.begin() ? arguments.back() : arguments.front();
        compare(chosen->x, most.x + 1, false);
        note_level(*chosen, most);
    }
    return {.x = chosen->x, .y = chosen->y, .origin = chosen->origin, .gain = chosen->gain};
}

Symbolic SymbolicMachine::call(std::string_view name, const std::vector<Symbolic>& arguments) {
    // The stand-ins for CUDA's functions: see kernels/custom/cuda.h.
    constexpr std::string_view kCudaPrefix = "cuda_";
    if (name.starts_with(kCudaPrefix)) name.remove_prefix(kCudaPrefix.size());
    const Token word{std::string(name)};
    usage_.has_barrier |= word.is_one_of({"barrier", "work_group_barrier", "__syncthreads"});
    if (arguments.empty()) return {};
    const Symbolic& first = arguments.front();
    if (const auto result = call_on_memory(name, arguments)) return *result;
    if (const auto id = name.starts_with("get_") ? call_for_id(name, first) : std::nullopt) return *id;
    if (word.is_one_of({"min", "fmin", "fminf", "umin", "clamp"})) return limited(arguments, true);
    if (word.is_one_of({"saturate", "__saturatef"})) return limited({first, Symbolic{1}}, true);
    // A gamma curve runs from 0 to 1. A square or a root is arithmetic.
    if (const Symbolic& power = arguments.back();
        word.is_one_of({"pow", "powf", "__powf", "powr", "native_powr", "half_powr"}) && power.is_real &&
        !power.x.moves() && std::fmod(power.x.constant().value_or(0.1), 0.5) != 0)
        note_level(first, Symbolic{1});
    if (word.is_one_of({"max", "fmax", "fmaxf", "umax", "select"})) return limited(arguments, false);
    if (word.is_one_of({"mul24", "__mul24", "__umul24", "mad24", "mad", "fma"}) && arguments.size() > 1) {
        const Symbolic product = combine(first, "*", arguments[1]);
        return arguments.size() > 2 ? combine(product, "+", arguments[2]) : product;
    }
    if (name == "as_uchar4" && first.origin >= 0) usage_.memories[first.origin].holds_bytes = true;
    if (name.starts_with("convert_") || word.is_one_of({"floor", "floorf", "round", "roundf", "rint", "trunc", "abs"}))
        return {.x = first.x,
                .y = first.y,
                .is_real = name.starts_with("convert_") ? name.starts_with("convert_float") : first.is_real,
                .origin = first.origin,
                .gain = first.gain};
    Symbolic result;
    for (const Symbolic& argument : arguments) {
        result.x = result.x.opaque(argument.x);
        result.origin = std::max(result.origin, argument.origin);
    }
    if (word == "dot" && arguments.back().origin < 0) result.gain = first.gain;
    result.holds_bytes = word.is_one_of({"as_uint", "as_int"}) && first.y.has_value();
    return result;
}

}  // namespace wavelens
