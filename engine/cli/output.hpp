#pragma once

#include <exception>
#include <filesystem>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "engine/cli/command.hpp"

// Results go to standard output, and everything else to standard error.
namespace wavelens {

/// --json.
std::vector<Option> json_option();

void print_json(const nlohmann::ordered_json& value);
void print_error(const std::exception& error) noexcept;
/// A line each, after the file's name.
void print_notes(const std::filesystem::path& file, const std::vector<std::string>& notes);

}  // namespace wavelens
