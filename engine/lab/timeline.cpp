#include "engine/lab/timeline.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace wavelens {

double measure_copy_bandwidth(Device& device) {
    constexpr int kRowVectors = 1024;
    constexpr std::size_t kRowBytes = kRowVectors * 4 * sizeof(float);
    constexpr int kTries = 6;
    const DeviceInfo& info = device.info();
    const std::uint64_t wanted = std::uint64_t{info.kind == DeviceKind::Cpu ? 128U : 512U} << 20;
    const Size size{kRowVectors,
                    static_cast<int>(std::min({wanted, info.max_buffer_bytes, info.memory_bytes / 8}) / kRowBytes)};

    const Device::StepLabel label(device, kBandwidthLabel);
    const Buffer from = device.allocate(size.height * kRowBytes);
    const Buffer to = device.allocate(from.bytes());
    device.fill(from, 1);
    double best = 0;
    const LaunchWatch watch(
        device, [&](const LogRecord& record, const auto&) { best = std::max(best, record.gigabytes_per_second()); });
    for (int attempt = 0; attempt < kTries; ++attempt) {
        device.launch({"lab/copy.cl", "copy_floats"}, device.cover(size), 2 * from.bytes(),
                      {to, from, size.width, size.height});
    }
    return best;
}

void extend_last_run(std::vector<LogRecord>& run, const std::vector<LogRecord>& records) {
    constexpr double kIdleMs = 700;
    constexpr std::size_t kMostRecords = 5000;
    for (const LogRecord& record : records) {
        if (record.type == LogType::Message || record.type == LogType::Error) continue;
        if (!run.empty() && record.start_ms > run.back().start_ms + run.back().wall_ms + kIdleMs) run.clear();
        run.push_back(record);
    }
    if (run.size() > kMostRecords) run.erase(run.begin(), run.end() - kMostRecords);
}

double share_of_copy(const LogRecord& record, double copy_bandwidth) {
    return copy_bandwidth > 0 ? 100 * record.gigabytes_per_second() / copy_bandwidth : 0;
}

std::string chrome_trace(const std::vector<LogRecord>& records, double copy_bandwidth) {
    nlohmann::ordered_json events = nlohmann::ordered_json::array();
    for (const LogRecord& record : records) {
        nlohmann::ordered_json details = {
            {"step", record.step}, {"device_ms", record.device_ms}, {"bytes", record.bytes}};
        if (!record.global.empty()) details["global"] = record.global;
        if (!record.local.empty()) details["local"] = record.local;
        if (const double share = share_of_copy(record, copy_bandwidth); share > 0) details["percent_of_copy"] = share;
        events.push_back({{"name", record.name},
                          {"cat", name_of(record.type)},
                          {"ph", "X"},
                          {"ts", record.start_ms * 1000},
                          {"dur", record.wall_ms * 1000},
                          {"pid", 1},
                          {"tid", 1},
                          {"args", std::move(details)}});
    }
    const nlohmann::ordered_json trace = {{"traceEvents", std::move(events)}, {"displayTimeUnit", "ms"}};
    return trace.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Table timeline_table(const std::vector<LogRecord>& records, double copy_bandwidth) {
    TableOf<LogRecord> made(records);
    const double first_ms = records.empty() ? 0 : records.front().start_ms;
    made.add({"type"}, [](const LogRecord& record) { return name_of(record.type); });
    made.add({"name"}, &LogRecord::name);
    made.add({"step"}, &LogRecord::step);
    made.add({"global"}, [](const LogRecord& record) { return fmt::to_string(fmt::join(record.global, "x")); });
    made.add({"local"}, [](const LogRecord& record) { return fmt::to_string(fmt::join(record.local, "x")); });
    made.add({"start_ms", "{:.3f}"}, [first_ms](const LogRecord& record) { return record.start_ms - first_ms; });
    made.add({"device_ms", "{:.4f}"}, &LogRecord::device_ms);
    made.add({"wall_ms", "{:.3f}"}, &LogRecord::wall_ms);
    made.add({"bytes"}, &LogRecord::bytes);
    made.add({"gb_per_s", "{:.4g}"}, &LogRecord::gigabytes_per_second);
    made.add({"percent_of_copy", "{:.1f}"}, [copy_bandwidth](const LogRecord& record) {
        const double share = share_of_copy(record, copy_bandwidth);
        return share > 0 ? std::optional(share) : std::nullopt;
    });
    return std::move(made.table);
}

}  // namespace wavelens
