#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wavelens {

struct Conversion {
    std::filesystem::path input;
    std::filesystem::path output;
};

/// Whether OUT ends in a slash or is a folder already.
bool names_folder(const std::filesystem::path& out);

/// Pairs each input with its output. A folder stands for the images directly in it, by name; or, with `any_file`, for
/// all of its files. In an output folder a file keeps its name, and its suffix too unless `suffix` gives another.
/// Throws UsageError where one output would replace another, or another's input.
std::vector<Conversion> plan_conversions(const std::vector<std::string>& inputs, const std::filesystem::path& out,
                                         const std::string& suffix, bool any_file);

}  // namespace wavelens
