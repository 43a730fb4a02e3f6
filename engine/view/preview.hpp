#pragma once

#include "engine/ops/context.hpp"
#include "engine/view/pyramid.hpp"

// A quick stand-in for a filter's result, for the moves of a drag. Only what is on screen is transformed, with a margin
// and at the screen's resolution, so a mask that is narrower than a bin of that small transform is not shown truly.
namespace wavelens {

/// Whether a preview is much less work than filtering the whole picture.
bool worth_previewing(Size picture, const Viewport& viewport);

/// The same filter, for a transform of the cells of `window`.
Gain gain_for_window(Device& device, const Gain& gain, const Viewport& window);

/// What `gain` makes of the stage's finite `planes`, as seen through `viewport`.
Planes preview_filter(StageContext& context, const Pyramid& planes, const Gain& gain, const Viewport& viewport);

}  // namespace wavelens
