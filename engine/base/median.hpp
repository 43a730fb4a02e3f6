#pragma once

#include <algorithm>
#include <vector>

namespace wavelens {

/// The upper one for an even count, and 0 for none.
template <typename Number>
Number median_of(std::vector<Number> values) {
    if (values.empty()) return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

}  // namespace wavelens
