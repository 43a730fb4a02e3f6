#include "engine/ops/geometry/skew.hpp"

#include "engine/ops/geometry/page_lines.hpp"

namespace wavelens {
namespace {

/// How far ink must stand out, as PageInk takes it: at first, and for pale writing beside something black.
constexpr double kClearInk = 0.2;
constexpr double kPaleInk = 0.07;
/// In degrees. Rules that lie farther than this from a few words do not belong with them.
constexpr double kRulesBesideText = 2;

std::optional<double> skew_of(Device& device, const PageInk& ink, bool needs_firm_text) {
    const std::optional<TextLines> text = find_text_lines(device, ink);
    if (text && text->firm) return text->angle;
    if (!text || needs_firm_text) return find_ruled_lines(ink, 0, kSteepestSkew);
    return find_ruled_lines(ink, text->angle, kRulesBesideText).value_or(text->angle);
}

}  // namespace

std::optional<double> find_skew(Device& device, const Frame& page, double aspect) {
    if (const auto skew = skew_of(device, {device, page, Foreground::Dark, kClearInk, aspect}, false)) return skew;
    // Every further look is another chance of a coincidence, so it takes more to convince.
    if (const auto skew = skew_of(device, {device, page, Foreground::Light, kClearInk, aspect}, true)) return skew;
    if (is_two_toned(page)) return std::nullopt;
    return skew_of(device, {device, page, Foreground::Dark, kPaleInk, aspect}, true);
}

}  // namespace wavelens
