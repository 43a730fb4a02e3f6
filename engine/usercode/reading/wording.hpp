#pragma once

#include <string>

#include "engine/base/registry.hpp"

namespace wavelens {

/// Registered by a program in which a step's settings and a kernel's arguments are fields, and not `name=value`.
struct FieldWording {};

/// Whichever advice this program's user can follow.
inline std::string worded(const std::string& for_text, const std::string& for_fields) {
    return Registered<FieldWording>::all().empty() ? for_text : for_fields;
}

}  // namespace wavelens
