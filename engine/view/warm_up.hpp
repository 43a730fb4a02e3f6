#pragma once

#include "engine/pipeline/session.hpp"

namespace wavelens {

/// Shows and edits a small picture, so that the kernels behind the first look and the first drags are compiled before
/// they are needed, the most likely first. When cancelled, it can be run again at little cost.
void warm_up_views(Session& session);

/// A zero in each page, a stretch at a time so that it can be cancelled.
void touch_pages(Device& device, const Buffer& buffer);

/// Leaves memory in a CPU's pool for filtering the stage once more. The first touch of a page can cost more than the
/// filter, above all in a virtual machine.
void reserve_for_filter(Device& device, const Stage& input);

}  // namespace wavelens
