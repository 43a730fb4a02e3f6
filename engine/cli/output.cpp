#include "engine/cli/output.hpp"

#include <cstdio>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace wavelens {

std::vector<Option> json_option() { return {{.name = "--json", .help = "Print JSON"}}; }

void print_json(const nlohmann::ordered_json& value) {
    // A file's name need not be UTF-8.
    fmt::print("{}\n", value.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_error(const std::exception& error) noexcept {
    const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::fprintf(stderr, "wavelens-cli: error: %s\n", out_of_memory ? "out of memory" : error.what());
}

void print_notes(const std::filesystem::path& file, const std::vector<std::string>& notes) {
    for (const std::string& note : notes) fmt::print(stderr, "{}: {}\n", file.string(), note);
}

}  // namespace wavelens
