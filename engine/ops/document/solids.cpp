#include "engine/ops/document/solids.hpp"

#include <algorithm>

#include "engine/ops/bitmap/logic.hpp"
#include "engine/ops/document/marks.hpp"

namespace wavelens {
namespace {

/// Wide areas that are lighter than this are tints and stains, whatever their edges.
constexpr float kLightestSolid = 0.62F;
/// A solid's edge is steep from this share of a steep stroke's slope, and along this share of its rim. A shadow's is
/// not.
constexpr double kSolidShareOfSteep = 0.5;
constexpr double kSteepShareOfSolid = 0.5;
/// An area with more black than this is no tint under type, which covers less.
constexpr double kBlackShareOfSolid = 0.35;
/// An area that has strokes on more than this share of it is their ground: a highlighter, a tint or a stain.
constexpr double kStrokesOnGround = 0.003;
/// A scanner's border meets the picture's edge along more than this share of its outline, or along about a whole side.
constexpr double kCutShareOfBorder = 0.3;
constexpr double kWholeSide = 0.9;

}  // namespace

std::optional<DeviceBitmap> find_solids(Device& device, const Page& page, double steep, const DeviceBitmap& strokes) {
    const std::optional<Page::DarkAreas> dark = page.dark_areas(kLightestSolid);
    if (!dark) return std::nullopt;
    const Marks areas(device, dark->bitmap, dark->tones, kSolidShareOfSteep * steep);
    // A solid's own corners and serifs are strokes too, so only those well inside it count.
    const DeviceBitmap inside = square_reaching(page.widest_stroke() / 3.0).erode(device, dark->bitmap);
    const std::vector<double> written = areas.areas_under(combine(device, CombineAnd, inside, strokes));
    const int shorter_side = std::min(strokes.size().width, strokes.size().height);
    return areas.kept([&](int index) {
        const Mark& area = areas.all()[index];
        if (area.cut > std::min(kCutShareOfBorder * (area.rim + area.cut), kWholeSide * shorter_side)) return false;
        const bool sharp = area.steep_share > kSteepShareOfSolid;
        if (area.black_share > kBlackShareOfSolid) return sharp || area.cut == 0;
        return sharp && written[index] <= kStrokesOnGround * area.area;
    });
}

}  // namespace wavelens
