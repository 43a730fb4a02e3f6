#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace wavelens {

struct FuzzTarget {
    std::string name;
    /// Throws Error to refuse the input. Any other exception is a finding.
    void (*read)(std::string_view input);
    /// Writes valid inputs to start from.
    void (*plant_seeds)(const std::filesystem::path& folder);
};

const std::vector<FuzzTarget>& fuzz_targets();

}  // namespace wavelens
