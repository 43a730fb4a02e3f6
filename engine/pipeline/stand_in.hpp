#pragma once

#include "engine/pipeline/session.hpp"

// Steps know nothing of alpha. The session hands each an opaque stand-in, and puts alpha back on its result.
namespace wavelens {

/// The form in which a picture with alpha is worked on: see engine/ops/transparency.hpp.
enum class AlphaForm {
    /// As it is, with alpha: for steps that move pixels, and for users' code.
    Stored,
    FilledIn,
    AsItLooks,
};

AlphaForm alpha_form(const Operation& operation);

/// The stage in that form, under a key of its own, so that what is derived from it is cached apart.
Stage stand_in(Session& session, const Stage& stage, AlphaForm form);

/// The result of a step on `input`, from what it made of the stand-in. Only a picture of the same kind keeps alpha.
Frame with_alpha_back(StepContext& context, const Frame& input, const Frame& stand_in, const Frame& result);

}  // namespace wavelens
