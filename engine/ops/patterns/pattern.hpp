#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/geometry.hpp"
#include "engine/image/metadata.hpp"

namespace wavelens {

/// How a peak belongs to its pattern.
enum class PeakRole {
    /// In no pattern: too faint to see in the picture, or too broad to be a wave.
    Stray,
    Fundamental,
    /// A sum of whole multiples of the fundamentals.
    Harmonic,
    /// A harmonic finer than the pixels, folded back.
    Alias,
    /// Close to another peak, or in line with it, because the pattern is uneven.
    SideBand,
    /// A beat between screens, or between a screen and the scanner.
    Moire,
};

/// One of a pair of opposite peaks in the spectrum: a wave in the picture.
struct Peak {
    /// Cycles per pixel, with y <= 0, so that the angle lies in 0 to 180.
    Point frequency;
    /// Of the wave, in the image's units, as if it covered the whole picture.
    double amplitude = 0;
    /// Height over the spectrum around it.
    double strength_db = 0;
    /// 0 to 1, from the height over the highest ridge through it. From 0.5 up, a peak needs no others to vouch for it.
    double confidence = 0;
    /// Radius in cycles per pixel.
    double width = 0;
    PeakRole role = PeakRole::Stray;
    /// Index into PatternSet::patterns; none for a stray.
    std::optional<int> pattern;

    double period_px() const;
    double angle_deg() const;
    /// Lines per inch, where the dpi is known.
    std::optional<double> lpi(const Calibration& calibration) const;
    /// Where the pixel size or the dpi is known.
    std::optional<double> period_nm(const Calibration& calibration) const;
};

enum class PatternKind {
    /// Parallel lines or bands: one fundamental.
    Wave,
    /// Any lattice but a screen: embossed paper, cloth, a crystal.
    Lattice,
    /// A halftone's square lattice of dots, or several of one ruling.
    Screen,
    /// Nearly periodic in several directions, as in a mezzotint.
    Grain,
    /// Periodic, but part of the picture, so never removed.
    Text,
};

struct Pattern {
    PatternKind kind = PatternKind::Wave;
    /// "Print screen, 133 lpi, 45°".
    std::string name;
    /// One for a wave, two for a lattice, two for each ink of a screen. The first identifies the pattern.
    std::vector<Point> fundamentals;
    /// Root mean square in the image's units, as if it covered the whole picture.
    double rms = 0;
    /// Whether it lies over the picture and can be subtracted: a wave, a lattice, or the faint trace of a screen. Other
    /// patterns are what the picture is made of.
    bool overlaid = false;

    bool removable() const { return kind != PatternKind::Text; }
};

/// All that is periodic in one image. Both lists have the strongest first.
struct PatternSet {
    std::vector<Peak> peaks;
    std::vector<Pattern> patterns;
    Calibration calibration;

    std::vector<Peak> peaks_of(int pattern) const;
    /// The pattern that has a peak at `frequency`, or at its opposite.
    std::optional<int> pattern_at(Point frequency) const;
};

/// The words used in CSV and JSON: "side-band", "screen".
std::string_view name_of(PeakRole role);
std::string_view name_of(PatternKind kind);

/// A name for people, in lpi or nm where the calibration allows.
std::string pattern_name(const Pattern& pattern, const Calibration& calibration);

}  // namespace wavelens
