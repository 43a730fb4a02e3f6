#include "engine/algorithms/document/strokes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/algorithms/bitmap/combine.hpp"
#include "engine/algorithms/document/marks.hpp"

// Lengths are in stroke widths. A mark's depth is how far its tone lies below the paper's.
namespace wavelens {
namespace {

/// The side of the tiles, of which three by three are a mark's surroundings.
constexpr double kSurroundingsTile = 10;
/// A shorter rim is that of a dot or a speck, which says nothing about its surroundings.
constexpr double kShortestStrokeRim = 6;
/// Marks that are less deep are the paper's fibres.
constexpr double kFaintestInk = 0.055;
/// On a page that has faded all over, this share of the main ink's depth is enough.
constexpr double kFaintestShareOfMainInk = 0.15;

/// The main ink is steep along this share of its rim. Mottle and show-through are steep only here and there.
constexpr double kSteepShareOfMainInk = 0.65;
/// A dot stands without neighbours if it rises this many times as much as a steep edge.
constexpr double kSteepnessOfLoneDot = 1.5;

/// What makes a mark plain ink though it is less steep. The depth is a share of the main ink's.
struct SofterInk {
    double steep_share;
    double depth;
    double rim;
};
constexpr std::array<SofterInk, 3> kSofterInks{{
    {.steep_share = 0, .depth = 0.85, .rim = kShortestStrokeRim},   // Out of focus.
    {.steep_share = 0.4, .depth = 0.6, .rim = kShortestStrokeRim},  // With hairlines, or unevenly inked.
    {.steep_share = 0.15, .depth = 0.5, .rim = 300},                // An engraving or a grid, all in one piece.
}};

/// A mark that meets the picture's edge, with its centre within this share of the side from it, is a border's or the
/// edge of other leaves.
constexpr double kBorderZone = 0.1;
/// Unless it is steep along the first share of its rim, and spans less than the second of each side: that is a drawing
/// or a word that the picture cuts off.
constexpr double kSteepShareOfCutInk = 0.4;
constexpr double kLargestCutInk = 0.5;

/// Ink fades by degrees under glare and towards the limits of focus, where show-through is weaker at a stroke. So a
/// mark follows the ink round it if it has this share of that ink's rise, and there is this much of that ink's rim.
constexpr double kFollowerRise = 0.68;
constexpr double kLeastLeadingRim = 10;
/// A stroke that is too sharp for show-through needs only this share.
constexpr double kSharpFollowerRise = 0.5;
/// No one mark leads with more rim than this, or a table's rules would outvote its figures.
constexpr double kMostLeadingRim = 50;
/// However the ink fades, a follower rises by this share of a steep edge, and this many times the grain round it.
constexpr double kFaintestFollower = 0.3;
constexpr double kFollowerOverGrain = 4;
/// Each round reaches a tile further.
constexpr int kMostFollowingRounds = 64;

/// A page has no show-through if the strokes that are left over have less than these shares of the ink's rim.
constexpr double kMostLeftAmongInk = 0.02;
constexpr double kMostLeftPlainToSee = 0.1;
/// On such a page a stroke needs no leader if it has this share of the main ink's depth, and rises so far over the
/// grain. A fainter mark follows as if it were sharp.
constexpr double kPlainToSeeDepth = 0.3;
constexpr double kPlainToSeeOverGrain = 12;
constexpr double kFaintestBlurredInk = 0.2;
constexpr double kLongestBlurredWord = 60;

/// What a faint mark must have. Its sharpness is its rim's rise over its rim's depth, as a share of the main ink's:
/// light that has come through the paper is blurred, and pencil or pale type is not.
struct FaintInk {
    double sharpness;
    /// Its rise over that of the clear paper round it.
    double over_grain;
    /// The share of its surroundings that is clear paper, which is small in mottle.
    double clear_share;
    /// Its rise over the whole page's grain.
    double over_page_grain = 4.5;
    double depth = kFaintestInk;
};
constexpr FaintInk kVisibleMark{.sharpness = 0, .over_grain = 5.5, .clear_share = 0};
constexpr FaintInk kPossibleInk{.sharpness = 0.75, .over_grain = 5.5, .clear_share = 0};
/// Sharper than show-through is.
constexpr double kSharpnessOfInk = 0.88;
constexpr std::array<FaintInk, 4> kLikelyInks{{
    {.sharpness = kSharpnessOfInk, .over_grain = 7.5, .clear_share = 0.5},
    {.sharpness = 0.95, .over_grain = 8, .clear_share = 0.3},                  // Close-set, so with little clear paper.
    {.sharpness = 0.84, .over_grain = 11, .clear_share = 0.5, .depth = 0.12},  // On clean paper.
    {.sharpness = 0.8, .over_grain = 16, .clear_share = 0.4},                  // On very clean paper.
}};
/// On noisy or rough paper nothing faint rises so far over the grain. A mark that makes up for that with its depth
/// and sharpness counts as all of the above.
constexpr std::array<FaintInk, 2> kInksInNoise{{
    {.sharpness = 0.95, .over_grain = 6, .clear_share = 0.55, .over_page_grain = 3, .depth = 0.08},
    {.sharpness = 0.92, .over_grain = 3.5, .clear_share = 0.7, .over_page_grain = 2.2, .depth = 0.14},
}};
/// Writing comes in groups. A possible mark is ink where likely strokes have this share of the visible marks' rims, and
/// at least this much rim.
constexpr double kLikelyShare = 0.6;
constexpr double kLeastLikelyRim = 20;

bool is_main_ink(const Mark& mark) { return mark.steep_share > kSteepShareOfMainInk; }

/// All of the main ink's marks as one, with means along their rims.
Mark main_ink_of(const std::vector<Mark>& marks) {
    Mark ink;
    for (const Mark& mark : marks) {
        if (!is_main_ink(mark)) continue;
        ink.rim += mark.rim;
        const double share = mark.rim / ink.rim;
        ink.tone = std::lerp(ink.tone, mark.tone, share);
        ink.rim_tone = std::lerp(ink.rim_tone, mark.rim_tone, share);
        ink.rise = std::lerp(ink.rise, mark.rise, share);
    }
    return ink;
}

class StrokeJudge {
public:
    /// `marks` are all those of `outlined`.
    StrokeJudge(Device& device, const PageEdges& edges, const DeviceBitmap& outlined, const std::vector<Mark>& marks)
        : edges_(edges),
          main_ink_(main_ink_of(marks)),
          tile_(32 * std::max(1, static_cast<int>(std::lround(pixels(kSurroundingsTile) / 32)))),
          paper_(measure_clear_paper(device, square_reaching(edges.stroke_width / 3).dilate(device, outlined),
                                     edges.tones, tile_)),
          visible_rims_(outlined.size(), tile_),
          likely_rims_(outlined.size(), tile_),
          leading_rims_(outlined.size(), tile_),
          leading_rises_(outlined.size(), tile_) {
        for (const Mark& mark : marks) {
            if (counts_as(mark, kVisibleMark)) visible_rims_.at(mark.centre) += mark.rim;
            const auto is_that = [&](const FaintInk& kind) { return counts_as(mark, kind); };
            if (is_stroke(mark) && std::ranges::any_of(kLikelyInks, is_that)) likely_rims_.at(mark.centre) += mark.rim;
        }
    }

    /// Which marks are plain ink or follow it, be that among them or in an earlier call.
    std::vector<bool> plain_and_following(const std::vector<Mark>& marks) {
        std::vector<bool> ink(marks.size());
        for (int index = 0; index < std::ssize(marks); ++index) {
            ink[index] = is_plain(marks[index]);
            if (ink[index]) lead_with(marks[index]);
        }
        add_followers(marks, ink, &StrokeJudge::follows);
        return ink;
    }

    /// Where few marks are left over, nothing shows through the page, and they are its blurred parts.
    void add_blurred_ink(const std::vector<Mark>& marks, std::vector<bool>& ink) {
        double kept = 0;
        double among_ink = 0;
        double plain_to_see = 0;
        for (int index = 0; index < std::ssize(marks); ++index) {
            const Mark& mark = marks[index];
            if (ink[index]) {
                kept += mark.rim;
            } else if (is_stroke(mark) && may_follow(mark)) {
                if (is_led(mark.centre)) among_ink += mark.rim;
                if (is_plain_to_see(mark)) plain_to_see += mark.rim;
            }
        }
        if (among_ink < kMostLeftAmongInk * kept && plain_to_see < kMostLeftPlainToSee * kept)
            add_followers(marks, ink, &StrokeJudge::is_blurred_ink);
    }

    /// Such marks lead no others, since one sharp piece of show-through would bring in the rest.
    bool is_faint_ink(const Mark& mark) const {
        return counts_as(mark, kPossibleInk) &&
               likely_rims_.around(mark.centre) >
                   std::max(kLikelyShare * visible_rims_.around(mark.centre), pixels(kLeastLikelyRim));
    }

private:
    double pixels(double stroke_widths) const { return stroke_widths * edges_.stroke_width; }
    double depth_of(const Mark& mark) const { return edges_.paper - mark.tone; }
    double sharpness_of(const Mark& mark) const { return mark.rise / (edges_.paper - mark.rim_tone); }
    bool is_stroke(const Mark& mark) const { return mark.rim > pixels(kShortestStrokeRim); }

    bool is_sharp(const Mark& mark, double share) const { return sharpness_of(mark) > share * sharpness_of(main_ink_); }

    bool is_border(const Mark& mark) const {
        const Size size = edges_.tones.size;
        const double span =
            std::max((mark.greatest.x - mark.least.x) / size.width, (mark.greatest.y - mark.least.y) / size.height);
        if (mark.steep_share > kSteepShareOfCutInk && span < kLargestCutInk) return false;
        const Point off_centre{mark.centre.x / size.width - 0.5, mark.centre.y / size.height - 0.5};
        return mark.cut > 0 && std::max(std::abs(off_centre.x), std::abs(off_centre.y)) > 0.5 - kBorderZone;
    }

    bool rises_over_grain(const Mark& mark, double times) const {
        return mark.rise * paper_.clear_pixels.around(mark.centre) >= times * paper_.rises.around(mark.centre);
    }

    bool is_plain(const Mark& mark) const {
        if (is_main_ink(mark)) return is_stroke(mark) || mark.rise > kSteepnessOfLoneDot * edges_.steep;
        if (main_ink_.rim == 0 || is_border(mark)) return false;
        return std::ranges::any_of(kSofterInks, [&](const SofterInk& least) {
            return mark.steep_share >= least.steep_share && depth_of(mark) > least.depth * depth_of(main_ink_) &&
                   mark.rim > pixels(least.rim);
        });
    }

    bool may_follow(const Mark& mark) const {
        return depth_of(mark) > std::min(kFaintestInk, kFaintestShareOfMainInk * depth_of(main_ink_)) &&
               mark.rise > kFaintestFollower * edges_.steep && !is_border(mark) &&
               rises_over_grain(mark, kFollowerOverGrain);
    }

    void lead_with(const Mark& mark) {
        if (!is_stroke(mark)) return;
        const double rim = std::min(mark.rim, pixels(kMostLeadingRim));
        leading_rims_.at(mark.centre) += rim;
        leading_rises_.at(mark.centre) += rim * mark.rise;
    }

    bool is_led(Point place) const { return leading_rims_.around(place) > pixels(kLeastLeadingRim); }

    bool rises_like_leaders(const Mark& mark, Point place, double share) const {
        return is_led(place) &&
               mark.rise > std::min(share * leading_rises_.around(place) / leading_rims_.around(place), edges_.steep);
    }

    bool follows(const Mark& mark) const {
        const bool sharp = is_stroke(mark) && is_sharp(mark, kSharpnessOfInk);
        return rises_like_leaders(mark, mark.centre, sharp ? kSharpFollowerRise : kFollowerRise);
    }

    bool is_plain_to_see(const Mark& mark) const {
        return is_stroke(mark) && depth_of(mark) > kPlainToSeeDepth * depth_of(main_ink_) &&
               rises_over_grain(mark, kPlainToSeeOverGrain);
    }

    /// Blur runs a word into one mark, of which only an end may lie near other ink.
    bool is_blurred_ink(const Mark& mark) const {
        if (is_plain_to_see(mark)) return true;
        const auto [left, top] = mark.least;
        const auto [right, bottom] = mark.greatest;
        if (std::max(right - left, bottom - top) > pixels(kLongestBlurredWord) ||
            depth_of(mark) < kFaintestBlurredInk * depth_of(main_ink_))
            return false;
        const auto [x, y] = mark.centre;
        return std::ranges::any_of(std::array<Point, 5>{{{x, y}, {left, y}, {right - 1, y}, {x, top}, {x, bottom - 1}}},
                                   [&](Point place) { return rises_like_leaders(mark, place, kSharpFollowerRise); });
    }

    void add_followers(const std::vector<Mark>& marks, std::vector<bool>& ink,
                       bool (StrokeJudge::*rule)(const Mark&) const) {
        std::vector<int> waiting;
        for (int index = 0; index < std::ssize(marks); ++index) {
            if (!ink[index] && may_follow(marks[index])) waiting.push_back(index);
        }
        for (int round = 0; round < kMostFollowingRounds; ++round) {
            const auto followers =
                std::ranges::stable_partition(waiting, [&](int index) { return !(this->*rule)(marks[index]); });
            if (followers.empty()) return;
            for (const int index : followers) {
                ink[index] = true;
                lead_with(marks[index]);
            }
            waiting.erase(followers.begin(), followers.end());
        }
    }

    bool counts_as(const Mark& mark, const FaintInk& kind) const {
        return has(mark, kind) ||
               std::ranges::any_of(kInksInNoise, [&](const FaintInk& least) { return has(mark, least); });
    }

    bool has(const Mark& mark, const FaintInk& least) const {
        return main_ink_.rim > 0 && !is_main_ink(mark) && depth_of(mark) > least.depth &&
               mark.rise > least.over_page_grain * edges_.grain && is_sharp(mark, least.sharpness) &&
               rises_over_grain(mark, least.over_grain) &&
               paper_.clear_pixels.around(mark.centre) >= least.clear_share * paper_.all_pixels.around(mark.centre);
    }

    const PageEdges& edges_;
    Mark main_ink_;
    /// In pixels.
    int tile_;
    ClearPaper paper_;
    /// Sums of the faint marks' rims.
    Tiles visible_rims_;
    Tiles likely_rims_;
    /// Sums along the rims of the ink so far.
    Tiles leading_rims_;
    Tiles leading_rises_;
};

}  // namespace

DeviceBitmap find_strokes(Device& device, const PageEdges& edges, const DeviceBitmap& model) {
    const Outlines outlines = outline_marks(device, edges, model);
    const Marks marks(device, outlines.all, edges.tones, edges.steep);
    StrokeJudge judge(device, edges, outlines.all, marks.all());
    std::vector<bool> ink = judge.plain_and_following(marks.all());
    judge.add_blurred_ink(marks.all(), ink);
    const DeviceBitmap whole =
        marks.kept([&](int index) { return ink[index] || judge.is_faint_ink(marks.all()[index]); });

    // A word that runs into mottle or show-through is one mark with it, and fails with it. Its firm part stands alone.
    const Marks parts(device, combine(device, CombineAndNot, outlines.firm, whole), edges.tones, edges.steep);
    const std::vector<bool> firm_ink = judge.plain_and_following(parts.all());
    return combine(device, CombineOr, whole, parts.kept([&](int index) { return firm_ink[index]; }));
}

}  // namespace wavelens
