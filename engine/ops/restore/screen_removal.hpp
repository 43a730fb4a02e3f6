#pragma once

#include <optional>
#include <vector>

#include "engine/fft/fft.hpp"
#include "engine/ops/patterns/pattern.hpp"
#include "engine/ops/patterns/tone.hpp"

namespace wavelens {

/// Finite `planes` with the picture that a screen or a grain prints in its place. Elsewhere they come back exactly.
/// Waves at the `spared` frequencies pass. An `eagerness` above 1 smooths more.
/// Returns nothing if the pattern is nowhere steady enough to be located.
std::optional<Planes> remove_screen(Device& device, Fft& fft, const Planes& planes, const Tone& tone,
                                    const Pattern& pattern, const std::vector<Point>& spared, double eagerness);

}  // namespace wavelens
