#pragma once

#include <array>

#include "engine/usercode/binding/indexing.hpp"
#include "engine/usercode/binding/launch.hpp"
#include "engine/usercode/binding/names.hpp"

// A plan while it is being worked out, and the stages that do so, in their order.
namespace wavelens {

/// What `bind` and the table of bindings call a layout.
struct LayoutWord {
    const char* word;
    Arrangement arrangement;
    /// These two are for colours.
    int lanes = 1;
    bool blue_first = false;
};

constexpr std::array<LayoutWord, 9> kLayoutWords = {{{"grey", Arrangement::Plane},
                                                     {"rgb", Arrangement::Colours, 3},
                                                     {"rgba", Arrangement::Colours, 4},
                                                     {"bgr", Arrangement::Colours, 3, true},
                                                     {"bgra", Arrangement::Colours, 4, true},
                                                     {"interleaved", Arrangement::Channels},
                                                     {"planar", Arrangement::Planar},
                                                     {"complex", Arrangement::Complex},
                                                     {"packed", Arrangement::Packed}}};

/// What is known of an argument besides its binding.
struct ArgumentNotes {
    NameSense sense;
    /// Empty where the reader did not find the kernel.
    MemoryUse use;
    Indexing reading;
    Indexing writing;
    /// The words that `bind` has for it.
    std::vector<std::string> told;
    /// Whether those were at fault, and have been set aside.
    bool is_rejected = false;
    bool is_written = false;
    /// For a number: whether it measures a picture.
    bool is_size = false;
};

struct LaunchDraft {
    explicit LaunchDraft(const KernelCall& kernel_call);

    int count() const { return static_cast<int>(notes.size()); }
    bool is_told(int argument, std::string_view word) const;
    /// Null if `bind` gives it none.
    const LayoutWord* told_layout(int argument) const;
    /// Whether it is a whole number that has no value yet.
    bool is_open(int argument) const;
    /// The arguments that pictures fill, a's first.
    std::vector<int> inputs() const;
    const Setting* setting(const char* name) const;
    /// Empty while something in it has no value.
    std::optional<double> value(const Formula& formula) const;
    /// What a size in a setting may use.
    NamedNumbers size_names() const;
    /// What `bind` says of it, as sizes. Empty if it says nothing, or is rejected for being none.
    std::vector<std::size_t> told_sizes(int argument);

    [[noreturn]] void refuse(const std::string& text, const std::string& advice) const;
    [[noreturn]] void refuse_argument(int argument, const std::string& why, const std::string& advice) const;
    /// As refuse_argument(), but the work goes on, so that all that is missing is named at once.
    void ask_for(int argument, const std::string& why, const std::string& advice);
    /// As ask_for(), for a fault in what `bind` says. The work goes on as if it had said nothing.
    void reject_binding(int argument, const std::string& why, const std::string& advice);

    const KernelCall& call;
    const KernelUsage& usage;
    LaunchPlan plan;
    std::vector<ArgumentNotes> notes;
    /// The argument that counts the channels.
    std::optional<Quantity> channels;
    IndexReader reader;
    std::vector<Diagnosis> questions;
};

/// convention.cpp: whether the kernel is `process` or like it, and then all of its arguments.
bool follows_convention(const LaunchDraft& draft);
void bind_by_convention(LaunchDraft& draft);

/// claims.cpp: changes the sense of names that claim to be the picture's sizes, where their use says otherwise. The
/// first exchanges widths and heights for code that steps by a height, and the second needs the buffers assigned.
void turn_names(LaunchDraft& draft);
void drop_unfounded_claims(LaunchDraft& draft);

/// buffers.cpp: which picture each buffer gets, and which is the result.
void assign_buffers(LaunchDraft& draft);
/// layouts.cpp: how each lies in memory. An output's size is still a's.
void lay_out_buffers(LaunchDraft& draft);

/// numbers.cpp: what the user gave, and then the rest, by name and by use.
void take_given_numbers(LaunchDraft& draft);
void work_out_numbers(LaunchDraft& draft);

/// extents.cpp: how far a walker goes in one buffer, by all inputs, and by all evidence. Empty where no index has it.
std::optional<double> extent_in(const LaunchDraft& draft, int argument, const Indexing& indexing, Quantity by);
std::optional<double> extent_by_inputs(const LaunchDraft& draft, Quantity by);
std::size_t extent_of_axis(const LaunchDraft& draft, int axis);
/// Whether the code tests that axis against an upper bound.
bool is_guarded(const LaunchDraft& draft, int axis);
/// Of a buffer that is written, from what is known so far.
Size size_of_output(const LaunchDraft& draft, int argument);

/// groups.cpp: the global and local sizes.
void settle_range(LaunchDraft& draft);

/// fit.cpp: refuses inputs that the code's constants and casts do not suit.
void check_inputs_fit(LaunchDraft& draft);

}  // namespace wavelens
