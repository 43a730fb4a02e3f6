#pragma once

#include <string>

#include <gmock/gmock.h>

#include "engine/base/error.hpp"

namespace wavelens {

using testing::HasSubstr;

/// The text of the `Thrown` that `action` throws.
template <typename Thrown = Error, typename Action>
std::string error_of(Action&& action) {
    try {
        action();
    } catch (const Thrown& error) {
        return error.what();
    }
    return "(nothing was thrown)";
}

}  // namespace wavelens
