#pragma once

namespace wavelens {

/// The values that stand for black and white.
struct ToneRange {
    float black = 0;
    float white = 1;

    bool operator==(const ToneRange&) const = default;
};

}  // namespace wavelens
