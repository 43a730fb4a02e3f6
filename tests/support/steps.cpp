#include "tests/support/steps.hpp"

namespace wavelens {

std::vector<Step> variants_of(const Operation& operation, const std::string& operand) {
    std::vector<Step> variants{Step(operation)};
    for (const Parameter& parameter : operation.parameters) {
        for (const std::string& choice : parameter.choices) {
            if (choice != parameter.default_text) variants.emplace_back(operation).set_text(parameter.name, choice);
        }
    }
    for (Step& step : variants) {
        for (const Parameter& parameter : operation.parameters) {
            // A kernel needs its code or a file, so neither is required.
            const bool needed = parameter.required || (operation.runs_code && !parameter.suggestion.empty());
            if (!needed || !step.applies(parameter)) continue;
            step.set_text(parameter.name, parameter.type == ParameterType::Operand ? operand : parameter.suggestion);
        }
    }
    return variants;
}

}  // namespace wavelens
