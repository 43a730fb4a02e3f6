#pragma once

#include <cstdint>
#include <utility>

#include "engine/base/geometry.hpp"

namespace wavelens {

/// The x and y of point number `index` of the R2 sequence. Any run of them covers `size` evenly, and unlike a grid they
/// fall in step with no screen.
inline std::pair<int, int> even_point(std::uint32_t index, Size size) {
    return {static_cast<int>(std::uint64_t{index * 0xC13FA9A9U} * size.width >> 32),
            static_cast<int>(std::uint64_t{index * 0x91E10DA5U} * size.height >> 32)};
}

}  // namespace wavelens
