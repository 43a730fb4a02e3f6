#pragma once

#include <string>

#include "engine/lab/difference.hpp"
#include "engine/pipeline/session.hpp"

namespace wavelens {

struct Verification {
    /// How the second result was got, and so what agreement proves. A sentence.
    std::string method;
    Difference difference;
};

/// Computes the step at `index` again from the same input, in the most independent way there is for it. Neighbouring
/// frequency steps are verified as one.
Verification verify_step(Session& session, const Document& document, int index);

}  // namespace wavelens
