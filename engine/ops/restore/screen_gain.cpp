#include "engine/ops/restore/screen_gain.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/median.hpp"
#include "engine/ops/patterns/frequency.hpp"
#include "engine/ops/patterns/periodic_grid.hpp"
#include "engine/ops/restore/matrix3.hpp"

namespace wavelens {
namespace {

// Frequencies here are shares of the ruling.
constexpr double kCleanUpTo = 0.8;
constexpr double kColourFrom = 0.18;
constexpr double kColourTo = 0.45;
constexpr double kUntouchedBelow = 0.1;
/// The contrast at which a screen's side bands begin to bury the picture between its peaks.
constexpr double kBuryingContrast = 0.33;
/// The excess over the picture's expected power that is put down to the picture, at 0.4 of the ruling; and its fall.
constexpr double kDoubt = 3;
constexpr double kDoubtFall = 1.4;
/// Tints fade faster with frequency than brightness does.
constexpr double kTintShare = 0.55;
constexpr double kTintFall = 2.3;
constexpr double kLeastTint = 0.005;
/// A scanner blurs by half a pixel or more.
constexpr double kSharpening = 2;
/// How far the picture's own power may rise above the ridge that it lies on.
constexpr double kHighestBump = 3;
constexpr double kPictureShare = 1.1;
/// See evident_share(): how far out it applies, the height over the side bands, and the bump that marks a beat.
constexpr double kEvidentUpTo = 0.8;
constexpr double kEvidentHeight = 70;
constexpr double kEvidentBump = 3;

/// Rows: brightness, red against blue, green against both. Orthonormal.
constexpr Matrix3 kToOpponent{{0.57735026919, 0.57735026919, 0.57735026919, 0.70710678119, 0, -0.70710678119,
                               0.40824829046, -0.81649658093, 0.40824829046}};

/// A photograph's power falls with about the cube of the frequency.
double cube(double value) { return value * value * value; }

class GainDesign {
public:
    GainDesign(const MatrixSpectrum& covariance, const ScreenModel& model)
        : model_(model),
          side_(covariance.side),
          totals_({side_, side_}),
          flattened_({side_, side_}),
          floor_({side_, side_}) {
        for (const auto& bin : covariance.bins) seen_.push_back(opponent(bin));
        measure_colours();
        measure_brightness();
        measure_side_bands();
    }

    Matrix3 gain(int x, int y) const {
        const Point f = floor_.frequency_at(x, y);
        const double radius = frequency::length(f);
        const double share = radius / model_.ruling;
        if (share < kUntouchedBelow || radius * side_ < 1.5) return Matrix3::identity();

        // Wiener's gain is 1 / excess. An excess below `doubt` may be the picture's own, and is mostly let through.
        const double faint = 1 / (1 + std::pow(model_.contrast / kBuryingContrast, 4));
        const double power = std::max(picture_power(f), faint * std::exp(floor_.at(x, y)));
        const double doubt = kDoubt * std::max(std::pow(0.4 / share, kDoubtFall), faint);
        const double colourfulness = kTintShare / (1 + std::pow(share / 0.3, kTintFall));
        const Matrix3 picture = power * (shading_ + std::max(colourfulness, faint) * tints_);
        const Matrix3 excess = seen_[y * side_ + x] * picture.inverse();
        const Matrix3 deficit = excess.inverse();
        const Matrix3 belief = (Matrix3::identity() + doubt * doubt * deficit * deficit).inverse();
        const Matrix3 wiener = (Matrix3::identity() + excess * belief * belief).inverse();

        const double sharpening = 1 + (1 - faint) * kSharpening * std::pow(std::min(radius, 0.2), 2);
        const double spared = std::max(spared_share(f), evident_share(x, y));
        const Matrix3 mixed = (1 - spared) * sharpening * wiener + spared * Matrix3::identity();
        return model_.channels == 1 ? mixed : kToOpponent.transposed() * mixed * kToOpponent;
    }

private:
    /// With a little added to the diagonal, since grey stored as colour is singular.
    Matrix3 opponent(const std::array<float, 9>& bin) const {
        if (model_.channels == 1) return (bin[0] + 1e-20) * Matrix3::identity();
        Matrix3 colour;
        std::ranges::copy(bin, colour.at.begin());
        return kToOpponent * colour * kToOpponent.transposed() +
               (1e-5 * (bin[0] + bin[4] + bin[8]) + 1e-20) * Matrix3::identity();
    }

    /// How the picture's channels vary together, for unit power in brightness.
    void measure_colours() {
        std::array<std::vector<double>, 9> ratios;
        const double reach = std::max(kColourTo * model_.ruling, 3.0 / side_);
        for (int bin = 0; bin < side_ * side_; ++bin) {
            const int row = bin / side_;
            const double radius = frequency::length(floor_.frequency_at(bin % side_, row));
            if (radius < kColourFrom * model_.ruling || radius > reach) continue;
            for (int i = 0; i < 9; ++i) ratios[i].push_back(seen_[bin].at[i] / seen_[bin].at[0]);
        }
        Matrix3 typical;
        for (int i = 0; i < 9; ++i) typical.at[i] = median_of(std::move(ratios[i]));
        for (int i = 0; i < 9; ++i) shading_.at[i] = typical.at[i / 3] * typical.at[i % 3];
        // Medians taken one by one need not make a covariance.
        const double warm = std::max(typical.at[4] - shading_.at[4], 0.0);
        const double green = std::max(typical.at[8] - shading_.at[8], 0.0);
        const double both =
            std::clamp(typical.at[5] - shading_.at[5], -std::sqrt(warm * green), std::sqrt(warm * green));
        tints_ = {{0, 0, 0, 0, warm + kLeastTint, both, 0, both, green + kLeastTint}};
    }

    /// The power of the least disturbed mix of channels, without the narrow peaks that moiré puts below the ruling.
    void measure_brightness() {
        PeriodicGrid logs({side_, side_});
        for (int y = 0; y < side_; ++y) {
            for (int x = 0; x < side_; ++x) {
                const Matrix3 weighted = seen_[y * side_ + x].inverse() * shading_;
                const double radius = std::max(frequency::length(logs.frequency_at(x, y)), 1.0 / side_);
                const double power = 1 / (weighted.at[0] + weighted.at[4] + weighted.at[8]);
                logs.at(x, y) = static_cast<float>(std::log(power * cube(radius)));
                floor_.at(x, y) = static_cast<float>(std::log(seen_[y * side_ + x].at[0]));
            }
        }
        floor_ = floor_.box_mean(std::max(4, static_cast<int>(0.25 * model_.ruling * side_)));
        constexpr std::array<std::array<int, 2>, 8> kArms{
            {{3, 0}, {3, 1}, {2, 2}, {1, 3}, {0, 3}, {-1, 3}, {-2, 2}, {-3, 1}}};
        for (int y = 0; y < side_; ++y) {
            for (int x = 0; x < side_; ++x) {
                float ridge = std::numeric_limits<float>::lowest();
                for (const auto [dx, dy] : kArms) {
                    ridge = std::max(ridge, std::min(logs.at(x + dx, y + dy), logs.at(x - dx, y - dy)));
                }
                flattened_.at(x, y) = std::min(logs.at(x, y), ridge + static_cast<float>(std::log(kHighestBump)));
            }
        }
    }

    void measure_side_bands() {
        std::vector<float> ring;
        for (int y = 0; y < side_; ++y) {
            for (int x = 0; x < side_; ++x) {
                const Matrix3& bin = seen_[y * side_ + x];
                totals_.at(x, y) = static_cast<float>(bin.at[0] + bin.at[4] + bin.at[8]);
                const double radius = frequency::length(totals_.frequency_at(x, y));
                if (std::abs(radius - model_.ruling) < std::max(0.2 * model_.ruling, 1.0 / side_))
                    ring.push_back(totals_.at(x, y));
            }
        }
        side_bands_ = median_of(std::move(ring));
    }

    /// Well below the ruling, what runs along a ray and is far stronger than the side bands can only be the picture,
    /// whatever its colour. The model of its colours would take a drawing's lines for moiré.
    double evident_share(int x, int y) const {
        const Point f = totals_.frequency_at(x, y);
        const double radius = frequency::length(f);
        const double reach = std::clamp((kEvidentUpTo - radius / model_.ruling) / 0.2, 0.0, 1.0);
        if (reach == 0) return 0;
        const double arm = std::min(3.0, 0.4 * radius * side_);
        const auto along_ray = [&](double bins) {
            return totals_.interpolated(frequency::scaled(f, side_ + bins / radius));
        };
        const double ridge = std::sqrt(along_ray(-arm) * along_ray(arm));
        const double height = std::pow(ridge / (kEvidentHeight * side_bands_), 2);
        const double bump = totals_.at(x, y) / (kEvidentBump * ridge);
        return reach * height / (1 + height) / (1 + std::pow(bump, 4));
    }

    double picture_power(Point f) const {
        const double radius = frequency::length(f);
        const double share = radius / model_.ruling;
        const Point clean = frequency::scaled(f, side_ * std::min(1.0, kCleanUpTo / share));
        // The limit keeps the matrices invertible far out, where the gain is nil anyway.
        const double fading = std::min(model_.fading * share * share, 8.0);
        return kPictureShare * std::exp(flattened_.interpolated(clean) - fading) / cube(radius);
    }

    double spared_share(Point f) const {
        double share = 0;
        for (const Point spared : model_.spared) {
            share = std::max(share, std::clamp(4 - frequency::separation(f, spared) * side_, 0.0, 1.0));
        }
        return share;
    }

    const ScreenModel& model_;
    int side_;
    std::vector<Matrix3> seen_;
    /// The picture's covariance is its power times shading_, which follows brightness, plus a share of tints_.
    Matrix3 shading_;
    Matrix3 tints_;
    /// The power of all channels together, and its median between the peaks at the ruling.
    PeriodicGrid totals_;
    double side_bands_ = 0;
    /// The log of the picture's power times the cube of the frequency.
    PeriodicGrid flattened_;
    /// The log of the power between the peaks.
    PeriodicGrid floor_;
};

}  // namespace

MatrixSpectrum screen_gain(const MatrixSpectrum& covariance, const ScreenModel& model) {
    const GainDesign design(covariance, model);
    const int side = covariance.side;
    MatrixSpectrum gains{side, decltype(gains.bins)(covariance.bins.size())};
    for (int y = 0; y <= side / 2; ++y) {
        for (int x = 0; x < side; ++x) {
            auto& bin = gains.bins[y * side + x];
            std::ranges::transform(design.gain(x, y).at, bin.begin(), [](double v) { return static_cast<float>(v); });
            gains.bins[(side - y) % side * side + (side - x) % side] = bin;
        }
    }
    return gains;
}

}  // namespace wavelens
