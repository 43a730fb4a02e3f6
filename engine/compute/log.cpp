#include "engine/compute/log.hpp"

#include <chrono>

#include <nlohmann/json.hpp>

namespace wavelens {

const char* name_of(LogType type) {
    switch (type) {
        case LogType::Build: return "build";
        case LogType::Transfer: return "transfer";
        case LogType::Kernel: return "kernel";
        case LogType::Message: return "message";
        case LogType::Error: break;
    }
    return "error";
}

std::string to_json_line(const LogRecord& record) {
    nlohmann::ordered_json line = {{"type", name_of(record.type)}, {"name", record.name}, {"step", record.step}};
    if (record.type == LogType::Kernel) {
        line["global"] = record.global;
        line["local"] = record.local;
    }
    line["start_ms"] = record.start_ms;
    line["device_ms"] = record.device_ms;
    line["wall_ms"] = record.wall_ms;
    line["bytes"] = record.bytes;
    for (const LoggedArgument& argument : record.arguments) {
        nlohmann::ordered_json entry = {{"name", argument.name}, {"type", argument.type}};
        if (argument.value.empty()) {
            entry["bytes"] = argument.bytes;
        } else {
            entry["value"] = argument.value;
        }
        line["arguments"].push_back(std::move(entry));
    }
    if (!record.file.empty()) line["file"] = record.file;
    if (record.type == LogType::Build) line["options"] = record.options;
    if (record.type == LogType::Build || !record.text.empty()) line["text"] = record.text;
    return line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

double log_clock_ms() {
    static const auto start = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace wavelens
