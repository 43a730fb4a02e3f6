#pragma once

#include <functional>
#include <vector>

#include "engine/ops/patterns/pattern.hpp"

namespace wavelens {

/// A local maximum of the spectrum, which may be noise.
struct Candidate {
    Peak peak;
    /// Height over the highest ridge through it. Edges in the picture make ridges; only a pattern makes a summit.
    double prominence_db = 0;
    /// A hill many bins wide.
    bool broad = false;
    /// Asked for by the user, so believed however faint.
    bool added = false;
};

struct GroupingRules {
    /// A pattern with a lower root mean square cannot be seen, and its peaks are strays.
    double faintest_rms = 0;
    /// False for a micrograph, whose square lattices are no screens.
    bool may_be_print = true;
    /// Whether the wave at this frequency is made by rows of detail, such as lines of text.
    std::function<bool(Point)> is_text;
};

/// Sorts candidates into unnamed patterns. A doubtful candidate is kept only where a pattern accounts for it.
PatternSet group_peaks(std::vector<Candidate> candidates, const GroupingRules& rules);

}  // namespace wavelens
