#include "engine/cli/output.hpp"

#include <cstdio>
#include <mutex>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace wavelens {
namespace {

constexpr const char* kEraseLine = "\r\033[K";

std::mutex terminal_mutex;
std::string status_line;

/// In one write, so that the lines of several processes do not mix.
void print_above_status(const char* start, const char* text) noexcept {
    const std::lock_guard lock(terminal_mutex);
    std::fprintf(stderr, "%s%s%s\n%s", status_line.empty() ? "" : kEraseLine, start, text, status_line.c_str());
}

}  // namespace

std::vector<Option> json_option() { return {{.name = "--json", .help = "Print JSON"}}; }

void print_json(const nlohmann::ordered_json& value) {
    // A file's name need not be UTF-8.
    fmt::print("{}\n", value.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_error(const std::exception& error) noexcept {
    const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    print_above_status("wavelens-cli: error: ", out_of_memory ? "out of memory" : error.what());
}

void print_notes(const std::filesystem::path& file, const std::vector<std::string>& notes) {
    for (const std::string& note : notes) print_line(fmt::format("{}: {}", file.string(), note));
}

void print_line(const std::string& line) { print_above_status("", line.c_str()); }

void show_status_line(const std::string& line) {
    const std::lock_guard lock(terminal_mutex);
    if (line == status_line) return;
    status_line = line;
    std::fprintf(stderr, "%s%s", kEraseLine, line.c_str());
}

}  // namespace wavelens
