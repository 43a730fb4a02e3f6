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
/// To standard error, above the status line. Safe on any thread, as are the two above.
void print_line(const std::string& line);

/// For a terminal: a line that stays below the others, until it is replaced. An empty one removes it.
void show_status_line(const std::string& line);

}  // namespace wavelens
