#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "engine/ops/particles/measure.hpp"

// Measurements as rows and columns in a chosen unit, the same for the command line and the window.
namespace wavelens {

struct ParticleScale {
    /// "px", or one of length_units().
    std::string unit = "px";
    /// A pixel's width and height in that unit.
    PerAxis pixel{1, 1};
};

/// `unit` is "px", one of length_units(), or "auto": what suits the pixel size where there is one, else pixels.
/// Throws StepError for a real unit without calibration.
ParticleScale particle_scale(const Calibration& calibration, std::string_view unit);

enum class Quantity { Count, Pixels, Length, Area, Angle, Ratio, Intensity };

struct ParticleColumn {
    /// In CSV.
    const char* name;
    /// In the window.
    const char* title;
    Quantity quantity;
    /// NaN where there is none.
    double (*value)(const Measurements& measured, int index, const ParticleScale& scale);

    bool is_whole() const { return quantity == Quantity::Count || quantity == Quantity::Pixels; }
    /// "µm²", "°", or empty.
    std::string unit(const ParticleScale& scale) const;
};

std::span<const ParticleColumn> particle_columns();

/// A header, then a line for each of the particles in `rows`. The text comes in pieces of a moderate size.
void write_particle_csv(const Measurements& measured, std::span<const int> rows, const ParticleScale& scale,
                        const std::function<void(std::string_view)>& write);

}  // namespace wavelens
