#pragma once

#include <map>
#include <string>

#include "engine/usercode/reading/tokens.hpp"

namespace wavelens {

/// For a host program that holds its kernels in strings, or OpenCL kernels beside a main(): the text with all else
/// turned to spaces, so that each line and column stays. Any other text comes back as it is.
std::string without_host_code(const std::string& text);

/// The plain numbers that `kernel<<<...>>>(...)` passes, by the argument's index, where all of its launches agree.
std::map<int, double> launch_literals(const Tokens& tokens, const std::string& kernel);

}  // namespace wavelens
