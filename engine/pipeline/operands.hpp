#pragma once

#include <string>
#include <vector>

#include "engine/ops/step.hpp"

namespace wavelens {

/// The texts by which a step names its other pictures: files, attachments and "@N".
inline std::vector<std::string> operands_of(const Step& step) {
    std::vector<std::string> operands;
    for (const Parameter& parameter : step.operation().parameters) {
        if (parameter.type == ParameterType::Operand && step.is_set(parameter.name))
            operands.push_back(step.text(parameter.name));
    }
    return operands;
}

}  // namespace wavelens
