#pragma once

#include <string>

#include "engine/ops/parameter.hpp"

// How the help, the step reference and the man page describe a parameter.
namespace wavelens {

std::string values_phrase(const Parameter& parameter);
std::string meaning_phrase(const Parameter& parameter);
std::string default_phrase(const Parameter& parameter);
/// "a number from 0 to 1; default 0.5".
std::string values_and_default_phrase(const Parameter& parameter);

}  // namespace wavelens
