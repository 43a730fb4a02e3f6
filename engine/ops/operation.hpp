#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/registry.hpp"
#include "engine/ops/frame.hpp"
#include "engine/ops/parameter.hpp"

namespace wavelens {

class Step;
class StepContext;
struct Gain;

/// Groups operations in menus and in the reference, in this order.
enum class Family { Restore, Mask, Fourier, Threshold, Logic, Shape, Geometry, Custom };

/// "Frequency masks".
const char* title_of(Family family);

/// The memory that a step takes besides its input, in float planes of the input's size. Sessions budget by it before
/// they start. A step that can work in panels gives the most that it takes, and any other the least, since only what
/// cannot succeed is refused.
struct Footprint {
    enum class Result { Image, Bitmap, LikeInput };

    /// On the device, for an input that is there whole.
    double planes_per_channel = 0;
    double planes = 0;
    /// Set if the step takes paged planes: the least that it then keeps on the host.
    std::optional<double> paged_per_channel;
    Result result = Result::Image;
};

/// The one declaration of a step. Forms, parsing, validation, JSON and the reference derive from it.
/// A file adds one with `const Registered<Operation> kName(declare_name);`.
struct Operation {
    std::string name;
    /// For menus: "Low-pass".
    std::string title;
    Family family = Family::Fourier;
    /// A sentence or two.
    std::string help;
    std::vector<Parameter> parameters;

    /// Makes a new frame, and never writes to the input's buffers. Set this or `multiply_gain`.
    Frame (*run)(StepContext& context, const Frame& input) = nullptr;

    /// For a pure frequency filter: multiplies `gain` in place. Neighbouring steps of this kind share one pair of
    /// transforms. They have the parameters of filter_parameters().
    void (*multiply_gain)(StepContext& context, const Gain& gain) = nullptr;
    bool is_filter() const { return multiply_gain != nullptr; }

    /// Optional. Throws UsageError for values that are wrong together.
    void (*check)(const Step& step) = nullptr;

    /// Whether the step runs code that a user wrote, and so needs Step::code_trusted.
    bool runs_code = false;

    /// Optional, for a step that reads files other than its operands: a text that changes when they do. Never throws.
    std::string (*outside_state)(const Step& step) = nullptr;

    /// Where it differs from what is usual in the family: see footprint_of().
    std::optional<Footprint> footprint;

    /// Throws UsageError, listing the parameters that exist.
    const Parameter& parameter(std::string_view parameter_name) const;
};

Footprint footprint_of(const Operation& operation);

/// By family, then by name.
const std::vector<Operation>& all_operations();

/// Ignores letter case. Throws UsageError, with a suggestion where one is near.
const Operation& find_operation(std::string_view name);

}  // namespace wavelens
