#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/pipeline/session.hpp"

namespace wavelens {

/// A small case whose answer is known without the device.
struct KnownAnswer {
    /// The folder under kernels/ that it exercises.
    std::string family;
    std::string what;
    double tolerance = 0;
    /// The distance from the right answer. Throws Error if the case cannot run.
    std::function<double(Session&)> error;
};

/// At least one for every family of kernels.
std::vector<KnownAnswer> known_answers();

}  // namespace wavelens
