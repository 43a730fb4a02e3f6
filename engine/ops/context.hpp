#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/algorithms/stage_context.hpp"
#include "engine/ops/report.hpp"

namespace wavelens {

struct StackView;

/// What a step is told of the recipe that it stands in.
struct Upstream {
    /// The picture that an operand's text names.
    std::function<DevicePicture(const std::string& reference)> operand;
    /// The picture after that many steps, moved as the steps since then have moved the input. It may be banded.
    std::function<DevicePicture(int stage)> lined_up;
    Layout source;
    /// The steps before this one, and what they said.
    std::span<const Step> steps;
    const Reports* reports = nullptr;
    std::function<StackView()> stack;
};

/// What an operation runs in. Its stage is the step's input.
class StepContext : public StageContext {
public:
    StepContext(StageContext stage, const Step& running, const Calibration& input_calibration, Upstream before = {})
        : StageContext(std::move(stage)), step(running), calibration(input_calibration), upstream(std::move(before)) {}

    /// A Length parameter along each axis. Throws StepError if its unit puts it outside the parameter's range.
    PerAxis pixels(std::string_view parameter) const;

    /// The picture that an Operand parameter names.
    DevicePicture operand(std::string_view parameter) const { return upstream.operand(step.text(parameter)); }

    void note(std::string sentence) { report.notes.push_back(std::move(sentence)); }

    const Step& step;
    const Calibration calibration;
    const Upstream upstream;
    StepReport report;
    /// Operation::multiply_gain may say here that it has changed only these, which saves a preview reading the rest.
    std::optional<SlabSpan> changed_slabs;
};

}  // namespace wavelens
