#include "engine/ops/patterns/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/ops/patterns/frequency.hpp"
#include "engine/ops/patterns/lattice.hpp"

namespace wavelens {
namespace {

using namespace frequency;

constexpr int kMostPatterns = 24;
constexpr std::size_t kMostInks = 4;
constexpr std::size_t kBasisChoices = 10;
/// Noise reaches this prominence often, but seldom just where a lattice has a point.
constexpr double kPlausibleDb = 7;
/// Just over what noise reaches anywhere in a spectrum.
constexpr double kLikelyDb = 9.5;
/// Peaks that play the same part in a pattern differ by less than this factor.
constexpr double kComparable = 0.3;
/// The harmonics of slanting lines fold back into a lattice of their own, fainter than this.
constexpr double kAliasShare = 0.1;
constexpr double kFinestTextPeriod = 8;
constexpr double kClutterShare = 0.2;
constexpr int kLeastClutter = 6;
/// A screen is worth removing when fainter than a wave would be: it may fill a small part, and beats when resized.
constexpr double kFaintScreenShare = 0.4;

bool sure(const Candidate& candidate) { return candidate.peak.confidence >= 0.5 || candidate.added; }
bool plausible(const Candidate& candidate) { return sure(candidate) || candidate.prominence_db >= kPlausibleDb; }

bool square(Point a, Point b, double ratio, double degrees) {
    return length_ratio(a, b) < ratio && angle_between(a, b) > 90 - degrees;
}

class Grouping {
public:
    Grouping(std::vector<Candidate> candidates, const GroupingRules& rules)
        : candidates_(std::move(candidates)), rules_(rules) {
        std::ranges::sort(candidates_, std::greater{}, [](const Candidate& c) { return c.peak.amplitude; });
    }

    PatternSet run() {
        for (const Candidate& seed : candidates_) {
            if (!seed.peak.pattern && sure(seed) && (seed.added || std::ssize(patterns_) < kMostPatterns)) grow(seed);
        }
        if (patterns_.empty() || rms(0) < rules_.faintest_rms) {
            find_grain();
        } else if (patterns_.front().kind == PatternKind::Wave) {
            add_likely_waves();
        }
        gather_clutter();
        gather_moire();
        return result();
    }

private:
    using Choice = std::vector<const Candidate*>;

    /// Candidates in no pattern yet, strongest first.
    template <typename Test>
    Choice free_where(Test test) const {
        Choice chosen;
        for (const Candidate& candidate : candidates_) {
            if (!candidate.peak.pattern && test(candidate)) chosen.push_back(&candidate);
        }
        return chosen;
    }

    Choice peers_of(const Peak& seed) const {
        return free_where(
            [&](const Candidate& c) { return plausible(c) && c.peak.amplitude > kComparable * seed.amplitude; });
    }

    static const Candidate* at(const Choice& among, Point frequency) {
        const auto found = std::ranges::find_if(
            among, [&](const Candidate* c) { return separation(c->peak.frequency, frequency) < 2 * c->peak.width; });
        return found == among.end() ? nullptr : *found;
    }

    /// Sure peaks that a lattice accounts for with low orders, beyond its fundamentals.
    Choice support(const Lattice& lattice, bool count_aliases) const {
        return free_where([&](const Candidate& c) {
            const auto place = sure(c) ? lattice.place_of(c.peak) : std::nullopt;
            return place && place->order > 1 && place->order <= 4 && (count_aliases || !place->aliased);
        });
    }

    /// Whether at least two inks' worth of sure peaks have about the seed's ruling.
    bool on_ring_of_inks(const Peak& seed) const {
        return std::ranges::count_if(candidates_, [&](const Candidate& c) {
                   return sure(c) && c.peak.amplitude > kComparable * seed.amplitude &&
                          length_ratio(c.peak.frequency, seed.frequency) < 1.15;
               }) >= 4;
    }

    std::optional<Lattice> square_lattice(const Peak& seed) const {
        const Point a = seed.frequency;
        for (const Candidate* peer : peers_of(seed)) {
            const Point b = peer->peak.frequency;
            // Two unrelated waves may be roughly square by chance.
            const bool alike = std::abs(std::log(peer->peak.amplitude / seed.amplitude)) < 0.2;
            const bool exact = alike ? square(a, b, 1.03, 3) : square(a, b, 1.015, 2.5);
            if (!exact && (!square(a, b, 1.07, 4) || (support({a, b}, true).empty() && !on_ring_of_inks(seed))))
                continue;
            // In a centred lattice the strongest peaks are the diagonals.
            const Candidate* half_sum = at(peers_of(seed), scaled(sum(a, b), 0.5));
            const Candidate* half_difference = at(peers_of(seed), scaled(sum(a, b, -1), 0.5));
            if (half_sum && half_difference) return Lattice{half_sum->peak.frequency, half_difference->peak.frequency};
            return Lattice{a, b};
        }
        return std::nullopt;
    }

    std::optional<Lattice> honeycomb(const Peak& seed) const {
        const Point a = seed.frequency;
        const Choice peers = peers_of(seed);
        for (const Candidate* peer : peers) {
            const Point b = peer->peak.frequency;
            if (length_ratio(a, b) > 1.3 || std::abs(angle_between(a, b) - 60) > 12) continue;
            // Light from one side leaves one of the three waves weak.
            if (at(free_where(plausible), sum(a, b, dot(a, b) > 0 ? -1 : 1))) return Lattice{a, b};
        }
        return std::nullopt;
    }

    /// The pair of strong peaks that accounts for the seed and for the most besides.
    std::optional<Lattice> oblique_lattice(const Peak& seed) const {
        Choice strongest =
            free_where([&](const Candidate& c) { return sure(c) && c.peak.amplitude > kAliasShare * seed.amplitude; });
        strongest.resize(std::min(strongest.size(), kBasisChoices));
        // A screen beside staves may have a diagonal on one of their harmonics.
        std::vector<Lattice> alone;
        for (const Candidate* c : strongest) {
            const std::optional<Lattice> screen = rules_.may_be_print ? square_lattice(c->peak) : std::nullopt;
            alone.push_back(screen.value_or(Lattice{c->peak.frequency, {}}));
        }
        std::optional<Lattice> best;
        double best_weight = 0;
        for (std::size_t i = 0; i < strongest.size(); ++i) {
            for (std::size_t j = i + 1; j < strongest.size(); ++j) {
                const Peak& a = strongest[i]->peak;
                const Peak& b = strongest[j]->peak;
                if (angle_between(a.frequency, b.frequency) < 25) continue;
                const Lattice lattice{a.frequency, b.frequency};
                const auto place = lattice.place_of(seed);
                if (!place || place->aliased || place->order > 3) continue;
                Choice mixed = support(lattice, false);
                double weight = a.amplitude + b.amplitude;
                for (const Candidate* c : mixed) weight += c->peak.amplitude;
                // What belongs to either wave alone does not tie the two together.
                std::erase_if(mixed, [&](const Candidate* c) {
                    return alone[i].place_of(c->peak) || alone[j].place_of(c->peak);
                });
                if (mixed.size() < 2 || weight <= best_weight) continue;
                best = lattice;
                best_weight = weight;
            }
        }
        return best;
    }

    /// Thin lines may have a harmonic that is stronger than their fundamental.
    Lattice harmonic_series(const Peak& seed) const {
        Lattice series{seed.frequency, {}};
        for (const Candidate* peer : peers_of(seed)) {
            const Lattice lower{peer->peak.frequency, {}};
            const auto place = lower.place_of(seed);
            if (sure(*peer) && place && !place->aliased && length(lower.first) < 0.75 * length(series.first)) {
                series = lower;
            }
        }
        return series;
    }

    void grow(const Candidate& candidate) {
        const Peak& seed = candidate.peak;
        if (const auto lattice = square_lattice(seed)) {
            start(rules_.may_be_print ? PatternKind::Screen : PatternKind::Lattice, *lattice);
            if (rules_.may_be_print) add_other_inks();
        } else if (const auto cells = honeycomb(seed)) {
            start(PatternKind::Lattice, *cells);
        } else {
            const Lattice shape = oblique_lattice(seed).value_or(harmonic_series(seed));
            const bool in_rows = !shape.second || angle_between(shape.first, *shape.second) > 85;
            const bool text = in_rows && !candidate.added && rules_.may_be_print &&
                              seed.period_px() >= kFinestTextPeriod && rules_.is_text(seed.frequency);
            start(text ? PatternKind::Text : shape.second ? PatternKind::Lattice : PatternKind::Wave, shape);
            if (text || !shape.second) claim_uneven_bands(seed);
            if (!shape.second && !candidate.added) lead_with_strongest();
        }
        claim_side_bands();
    }

    int newest() const { return static_cast<int>(patterns_.size()) - 1; }

    void start(PatternKind kind, const Lattice& lattice) {
        patterns_.emplace_back().kind = kind;
        claim(lattice);
    }

    void claim(const Lattice& lattice) {
        patterns_.back().fundamentals.push_back(lattice.first);
        if (lattice.second) patterns_.back().fundamentals.push_back(*lattice.second);
        for (Candidate& candidate : candidates_) {
            if (candidate.peak.pattern || !plausible(candidate)) continue;
            const auto place = lattice.place_of(candidate.peak);
            if (!place || (!sure(candidate) && place->order > (place->aliased ? 2 : 4))) continue;
            candidate.peak.pattern = newest();
            candidate.peak.role = place->order == 1 ? PeakRole::Fundamental
                                  : place->aliased  ? PeakRole::Alias
                                                    : PeakRole::Harmonic;
        }
    }

    void add_other_inks() {
        const std::vector<Point>& fundamentals = patterns_.back().fundamentals;
        for (const Candidate& candidate : candidates_) {
            const Point f = candidate.peak.frequency;
            if (fundamentals.size() == 2 * kMostInks) return;
            if (candidate.peak.pattern || !sure(candidate) || length_ratio(f, fundamentals.front()) > 1.15) continue;
            if (std::ranges::any_of(fundamentals, [&](Point known) { return angle_between(known, f) < 8; })) continue;
            // Aliases of one screen come in square pairs too, but far weaker than an ink.
            if (candidate.peak.amplitude < 0.07 * rms(newest())) return;
            if (const auto lattice = square_lattice(candidate.peak)) claim(*lattice);
        }
    }

    template <typename Test>
    void claim_as_side_bands(Test test) {
        for (Candidate& candidate : candidates_) {
            if (candidate.peak.pattern || !test(candidate)) continue;
            candidate.peak.pattern = newest();
            candidate.peak.role = PeakRole::SideBand;
        }
    }

    /// Bands of uneven spacing put a row of peaks on one line through the origin.
    void claim_uneven_bands(const Peak& seed) {
        claim_as_side_bands([&](const Candidate& c) {
            const double off_line = std::abs(cross(c.peak.frequency, seed.frequency)) / length(seed.frequency);
            const bool notable = c.peak.strength_db > 15 && c.peak.amplitude > 0.04 * seed.amplitude;
            // The shading of the whole picture lies so near the origin that it is on every line.
            return off_line < c.peak.width && length(c.peak.frequency) > 2 * c.peak.width && (sure(c) || notable);
        });
    }

    /// Staves put their peaks on a ridge, where the only sure one may be a faint harmonic that names them wrongly.
    void lead_with_strongest() {
        const auto is_member = [&](const Candidate& c) { return c.peak.pattern == newest(); };
        const auto leads = [&](const Candidate& c) { return is_member(c) && c.peak.role == PeakRole::Fundamental; };
        const auto strongest = std::ranges::find_if(candidates_, is_member);
        const auto leader = std::ranges::find_if(candidates_, leads);
        if (leader == candidates_.end() || leader->peak.amplitude > kComparable * strongest->peak.amplitude) return;
        std::swap(leader->peak.role, strongest->peak.role);
        patterns_.back().fundamentals = {strongest->peak.frequency};
    }

    void claim_side_bands() {
        std::vector<Peak> members;
        for (const Candidate& c : candidates_) {
            if (c.peak.pattern == newest()) members.push_back(c.peak);
        }
        claim_as_side_bands([&](const Candidate& c) {
            return std::ranges::any_of(members, [&](const Peak& member) {
                const double reach = std::max(3 * member.width, 0.05 * length(member.frequency));
                const double distance = separation(member.frequency, c.peak.frequency);
                // Side bands in a row lie on a ridge, so they are strong but not prominent.
                const bool distinct = c.peak.strength_db > 15 && distance > member.width + c.peak.width;
                const bool notable = (plausible(c) || distinct) && c.peak.amplitude > 0.15 * member.amplitude;
                return distance < reach && (sure(c) || notable);
            });
        });
    }

    /// Interference seldom comes alone, so one sure wave lowers the bar for others of like strength.
    void add_likely_waves() {
        for (const Candidate& c : candidates_) {
            if (c.peak.pattern || c.broad || c.prominence_db < kLikelyDb || std::ssize(patterns_) >= kMostPatterns)
                continue;
            if (c.peak.amplitude > kComparable * top_amplitude(0)) start(PatternKind::Wave, {c.peak.frequency, {}});
        }
    }

    /// Low hills prove nothing alone, but three at one distance and in different directions do.
    void find_grain() {
        const Choice hills = free_where([](const Candidate& c) { return c.broad && c.prominence_db > 5.5; });
        for (const Candidate* first : hills) {
            std::vector<Peak> ring;
            for (const Candidate* hill : hills) {
                const Point f = hill->peak.frequency;
                const auto apart = [&](const Peak& other) { return angle_between(other.frequency, f) > 30; };
                if (length_ratio(f, first->peak.frequency) < 1.35 && std::ranges::all_of(ring, apart)) {
                    ring.push_back(hill->peak);
                }
            }
            if (ring.size() >= 3) return claim_grain(ring);
        }
    }

    void claim_grain(const std::vector<Peak>& ring) {
        patterns_.emplace_back().kind = PatternKind::Grain;
        for (const Peak& hill : ring) patterns_.back().fundamentals.push_back(hill.frequency);
        for (Candidate& candidate : candidates_) {
            for (const Peak& hill : ring) {
                const double distance = separation(hill.frequency, candidate.peak.frequency);
                const bool on_hill = distance <= 2 * hill.width && plausible(candidate);
                const bool on_ring = candidate.broad && candidate.prominence_db > 4 &&
                                     length_ratio(hill.frequency, candidate.peak.frequency) < 1.1;
                if (candidate.peak.pattern == newest() && distance > 0) continue;
                if (distance > 0 && !on_hill && !on_ring) continue;
                candidate.peak.pattern = newest();
                candidate.peak.role = distance == 0 ? PeakRole::Fundamental : PeakRole::SideBand;
            }
        }
    }

    /// A strong pattern that is clipped or jitters throws off a crowd of weak peaks, which are nothing to a user.
    void gather_clutter() {
        if (patterns_.empty() || patterns_.front().kind == PatternKind::Text) return;
        std::vector<bool> weak(patterns_.size());
        for (int other = 1; other <= newest(); ++other) {
            // Staves and tables must not hide the picture beside them.
            const PatternKind kind = patterns_[other].kind;
            const bool apart =
                kind == PatternKind::Text || (kind == PatternKind::Screen && patterns_.front().kind != kind);
            weak[other] = !apart && top_amplitude(other) < kClutterShare * top_amplitude(0);
        }
        const auto crowd = std::ranges::count_if(
            candidates_, [&](const Candidate& c) { return c.peak.pattern && weak[*c.peak.pattern]; });
        if (crowd >= kLeastClutter) absorb(weak, 0, PeakRole::SideBand);
    }

    /// Gives `pattern` the peaks of the `weak` ones, and the sure peaks that have none.
    void absorb(const std::vector<bool>& weak, int pattern, PeakRole role) {
        for (Candidate& candidate : candidates_) {
            if (!(candidate.peak.pattern ? weak[*candidate.peak.pattern] : sure(candidate))) continue;
            candidate.peak.pattern = pattern;
            candidate.peak.role = role;
        }
    }

    /// Screens beat with each other and with the scanner in more ways than can be told apart, so the strongest screen
    /// takes whatever is much weaker than itself.
    void gather_moire() {
        const auto screen = std::ranges::find(patterns_, PatternKind::Screen, &Pattern::kind);
        if (screen == patterns_.end()) return;
        const int index = static_cast<int>(screen - patterns_.begin());
        if (rms(index) == 0) return;
        const double limit = rms(index) * (screen->fundamentals.size() > 2 ? 0.6 : kComparable);
        std::vector<bool> weak(patterns_.size());
        for (int other = index + 1; other <= newest(); ++other) {
            weak[other] = patterns_[other].kind != PatternKind::Text && rms(other) < limit;
        }
        absorb(weak, index, PeakRole::Moire);
    }

    double top_amplitude(int pattern) const {
        const auto top = std::ranges::find(candidates_, pattern, [](const Candidate& c) { return c.peak.pattern; });
        return top == candidates_.end() ? 0 : top->peak.amplitude;
    }

    double rms(int pattern) const {
        double power = 0;
        for (const Candidate& c : candidates_) {
            if (c.peak.pattern == pattern) power += c.peak.amplitude * c.peak.amplitude / 2;
        }
        return std::sqrt(power);
    }

    /// A resampled picture has a broad hill at the Nyquist frequency: no pattern, but worth listing.
    bool pixel_grid(const Peak& peak) const {
        return peak.period_px() < 2.1 && peak.strength_db > 10 && peak.amplitude > 4 * rules_.faintest_rms;
    }

    /// Leaves out the patterns that were emptied or are too faint, and numbers the others by strength.
    PatternSet result() const {
        std::vector<int> order(patterns_.size());
        std::iota(order.begin(), order.end(), 0);
        std::erase_if(order, [&](int pattern) {
            const auto added = [&](const Candidate& c) { return c.added && c.peak.pattern == pattern; };
            const double share = patterns_[pattern].kind == PatternKind::Screen ? kFaintScreenShare : 1;
            return rms(pattern) <= share * rules_.faintest_rms && std::ranges::none_of(candidates_, added);
        });
        std::ranges::sort(order, std::greater{}, [&](int pattern) { return rms(pattern); });

        PatternSet found;
        for (const int pattern : order) found.patterns.emplace_back(patterns_[pattern]).rms = rms(pattern);
        for (const Candidate& candidate : candidates_) {
            const auto place = std::ranges::find(order, candidate.peak.pattern.value_or(-1));
            if (place == order.end() && !sure(candidate) && !pixel_grid(candidate.peak)) continue;
            Peak& peak = found.peaks.emplace_back(candidate.peak);
            peak.pattern = static_cast<int>(place - order.begin());
            if (place != order.end()) {
                found.patterns[*peak.pattern].added |= candidate.added;
                continue;
            }
            peak.pattern.reset();
            peak.role = PeakRole::Stray;
        }
        return found;
    }

    std::vector<Candidate> candidates_;
    const GroupingRules& rules_;
    std::vector<Pattern> patterns_;
};

}  // namespace

PatternSet group_peaks(std::vector<Candidate> candidates, const GroupingRules& rules) {
    return Grouping(std::move(candidates), rules).run();
}

}  // namespace wavelens
