#pragma once

#include <string>
#include <vector>

#include "engine/ops/step.hpp"

namespace wavelens {

/// The step with its defaults, and then with each of its other choices. `operand` names any second picture.
std::vector<Step> variants_of(const Operation& operation, const std::string& operand);

}  // namespace wavelens
