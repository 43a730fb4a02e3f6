#pragma once

#include "engine/ops/stripes/lines.hpp"

// From the differences between neighbouring lines to the stripes themselves. Summing the differences would also sum the
// scene's, so the fit is held to zero by a spring, whose stiffness sets the longest period that counts as a stripe.
namespace wavelens {

/// The weighted mean difference at each knot.
LineProfile mean_differences(const LineSums& sums);

/// For sums over whole lines. A slope of the scene is left alone, up to the borders.
LineProfile fit_whole_stripes(const LineSums& sums, int phases, double max_period);

/// For sums over a short stretch, where the scene does not average out: the spring stiffens wherever the differences
/// are no larger than chance. `calm` is that of the weights.
LineProfile fit_local_stripes(const LineSums& sums, int phases, double max_period, float calm);

}  // namespace wavelens
