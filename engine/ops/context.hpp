#pragma once

#include <any>
#include <functional>
#include <string>
#include <vector>

#include "engine/compute/device.hpp"
#include "engine/fft/fft.hpp"
#include "engine/ops/frame.hpp"
#include "engine/ops/step.hpp"

namespace wavelens {

/// What a step has to say besides its picture. Plain host values, safe to hand to another thread.
struct StepReport {
    /// Sentences for the user: "No pattern found".
    std::vector<std::string> notes;
    /// For the window: a type that the operation's header declares.
    std::any finding;
    /// From a step whose plan could not know it.
    std::optional<Placement> placement;
};

/// The tools for working on one stage's frame.
class StageContext {
public:
    using Make = std::function<std::any()>;
    using Remember = std::function<std::any(const std::string& what, const Make& make)>;

    StageContext(Device& stage_device, Fft& stage_fft, Remember remember)
        : device(stage_device), fft(stage_fft), remember_(std::move(remember)) {}

    /// The result of `make`, kept in the stage cache for as long as the frame stays the same. `what` names it, and must
    /// spell out anything else that it depends on.
    template <typename Maker>
    auto cached(const std::string& what, const Maker& make) {
        return std::any_cast<decltype(make())>(remember_(what, [&] { return std::any(make()); }));
    }

    Device& device;
    Fft& fft;

private:
    Remember remember_;
};

/// What an operation runs in. Its stage is the step's input.
class StepContext : public StageContext {
public:
    using FindOperand = std::function<Frame(const std::string& reference)>;

    StepContext(StageContext stage, const Step& running, const Calibration& input_calibration, FindOperand find_operand)
        : StageContext(std::move(stage)),
          step(running),
          calibration(input_calibration),
          find_operand_(std::move(find_operand)) {}

    /// A Length parameter along each axis. Throws StepError if its unit puts it outside the parameter's range.
    PerAxis pixels(std::string_view parameter) const;

    /// The picture that an Operand parameter names.
    Frame operand(std::string_view parameter) const { return find_operand_(step.text(parameter)); }

    void note(std::string sentence) { report.notes.push_back(std::move(sentence)); }

    const Step& step;
    const Calibration calibration;
    StepReport report;

private:
    FindOperand find_operand_;
};

}  // namespace wavelens
