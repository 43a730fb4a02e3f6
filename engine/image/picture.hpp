#pragma once

#include <string>
#include <variant>

#include "engine/image/bitmap.hpp"
#include "engine/image/image.hpp"

namespace wavelens {

/// What a file holds, and what a recipe starts from and ends in.
using Picture = std::variant<Image, Bitmap>;

Size size_of(const Picture& picture);
const Metadata& metadata_of(const Picture& picture);
Metadata& metadata_of(Picture& picture);

/// "8-bit RGB", "1-bit bitmap, dark foreground".
std::string describe(const Picture& picture);

}  // namespace wavelens
