#include "engine/ops/document/document.hpp"

#include "engine/ops/bitmap/logic.hpp"
#include "engine/ops/document/solids.hpp"
#include "engine/ops/document/strokes.hpp"

namespace wavelens {
namespace {

/// At a thickness of 1 or -1, the level has moved this share of the way to the paper or the ink.
constexpr double kLargestLevelShift = 0.7;

}  // namespace

DocumentInk::DocumentInk(Device& device, const Page& page)
    : edges_(find_edges(device, page)),
      strokes_(find_strokes(device, edges_, page.model())),
      solids_(find_solids(device, page, edges_.steep, strokes_)) {}

DeviceBitmap DocumentInk::bitmap(Device& device, double thickness) const {
    DeviceBitmap ink = strokes_;
    if (thickness != 0) {
        const DeviceBitmap room = thickness < 0 ? ink : square_reaching(edges_.stroke_width / 3).dilate(device, ink);
        ink = combine(device, CombineAnd, room, outline_marks(device, edges_, ink, kLargestLevelShift * thickness).all);
    }
    return solids_ ? combine(device, CombineOr, ink, *solids_) : ink;
}

}  // namespace wavelens
