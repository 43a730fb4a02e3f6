#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/ops/step.hpp"

namespace wavelens {

constexpr int kMaxRecipeSteps = 1000;

/// The N of an operand "@N": the picture after the first N steps.
std::optional<int> referenced_stage(std::string_view operand);

/// Ordered steps. Edits renumber operands of the form "@N", so that they keep meaning the same step.
class Recipe {
public:
    const std::vector<Step>& steps() const { return steps_; }
    int size() const { return static_cast<int>(steps_.size()); }
    bool empty() const { return steps_.empty(); }
    const Step& operator[](int index) const { return steps_.at(index); }
    Step& operator[](int index) { return steps_.at(index); }

    /// Both throw UsageError beyond kMaxRecipeSteps.
    void append(Step step) { insert(size(), std::move(step)); }
    void insert(int index, Step step);
    /// References to the erased step's result pass to its input.
    void erase(int index);
    /// Afterwards the step is at index `to`.
    void move(int from, int to);

    bool operator==(const Recipe&) const = default;

private:
    std::vector<Step> steps_;
};

/// Steps `first` up to, but not including, `last`.
struct StepSpan {
    int first = 0;
    int last = 0;

    bool operator==(const StepSpan&) const = default;
};

/// The neighbouring frequency steps that share their transforms with step `index`, and any switched-off steps between
/// them. Any other kind of step stands alone.
StepSpan filter_run_around(const Recipe& recipe, int index);

}  // namespace wavelens
