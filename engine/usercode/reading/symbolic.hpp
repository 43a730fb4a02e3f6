#pragma once

#include "engine/usercode/reading/usage.hpp"

// The values that read_usage() computes with, and what C's operators and OpenCL's functions do to them. Each of these
// notes in the usage what it learns.
namespace wavelens {

struct Symbolic {
    /// The value, or a pointer's index.
    Formula x = Quantity();
    /// Set for a vector, of which only two lanes are followed.
    std::optional<Formula> y;
    bool is_real = false;
    /// For a pointer: its place in KernelUsage::memories, and the elements that each subscript moves it by.
    int memory = -1;
    std::vector<Formula> strides;
    /// Whether it is the element that the pointer leads to, which is yet to be read or written.
    bool is_element = false;
    /// The memory that a value was read from.
    int origin = -1;
    /// Which of a pixel's values or bytes that was, if its index, lane or shift says.
    int part = 0;
    /// What a place was divided by to give this real number: the width of `(x + 0.5f) / width`. Else 0.
    Formula divisor;
    /// Whether bytes were shifted into it.
    bool holds_bytes = false;
    /// What an assignment to it sets: a variable, and its lane or -1.
    std::string variable;
    int lane = -1;
    /// For a pointer or element: whether it was cast to a vector of 3.
    bool is_cast_to_three = false;
    /// Where it is a weighted sum of what was read from `origin`: roughly, the weight. Else 0.
    double gain = 0;
    /// For a condition: the tests against constants that hold where it is true, and where it is false.
    std::vector<Comparison> if_true;
    std::vector<Comparison> if_false;

    bool is_pointer() const { return memory >= 0 && !is_element; }
    Formula second() const { return y.value_or(x); }
};

struct IdOptions {
    /// Whether the first global id is taken for a flat one where it is divided.
    bool splits_id = true;
    /// Whether the further axes are taken to be 1 long.
    bool has_one_axis = false;
};

class SymbolicMachine {
public:
    SymbolicMachine(KernelUsage& usage, IdOptions options) : usage_(usage), options_(options) {}

    /// Whether ids were divided as no flat one is: along two axes, or by two lengths.
    bool has_split_wrongly() const { return has_split_wrongly_; }

    /// What holds at the place that is being read, for MemoryAccess::limits.
    std::vector<Comparison> limits;
    void assume(const std::vector<Comparison>& more);

    /// Any value but an element comes back as it is.
    Symbolic read(Symbolic value, bool to_update = false);
    void write(const Symbolic& element, const Symbolic& value);
    static Symbolic element_at(Symbolic pointer, const Formula& index);
    /// To a pointer to that type.
    Symbolic cast(Symbolic pointer, const std::optional<ElementType>& type);

    /// The operands have been read.
    Symbolic combine(const Symbolic& left, const std::string& sign, const Symbolic& right);
    Symbolic call(std::string_view name, const std::vector<Symbolic>& arguments);

private:
    Formula arithmetic(const Formula& left, const std::string& sign, const Formula& right, bool is_real);
    std::optional<Formula> split_id(const Formula& id, const std::string& sign, const Formula& length);
    void note_meeting(const Formula& place, const Formula& other);
    void compare(const Formula& value, const Formula& bound, bool is_test);
    Formula divisor_of(const Symbolic& left, const std::string& sign, const Symbolic& right) const;
    void note_bits(const Symbolic& left, const std::string& sign, const Symbolic& right, Symbolic& result);
    void note_test(const Symbolic& left, const std::string& sign, const Symbolic& right, Symbolic& result);
    /// `level` is what the value is held against, or taken from.
    void note_level(const Symbolic& value, const Symbolic& level);
    std::optional<Symbolic> call_for_id(std::string_view name, const Symbolic& axis);
    std::optional<Symbolic> call_on_memory(std::string_view name, const std::vector<Symbolic>& arguments);
    std::optional<Symbolic> call_on_image(std::string_view name, const std::vector<Symbolic>& arguments);
    Symbolic limited(const std::vector<Symbolic>& arguments, bool from_above);

    KernelUsage& usage_;
    IdOptions options_;
    bool has_split_wrongly_ = false;
    bool has_column_ = false;
};

bool is_named_red(std::string_view variable);

}  // namespace wavelens
