#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "engine/compute/device_info.hpp"

namespace wavelens {

/// Held round a call in which the driver may bring the process down. If the process crashes meanwhile, on any thread,
/// it first says on standard error what the driver was doing. Threads may each hold one, and then all are printed.
class CrashReport {
public:
    static constexpr std::string_view kUsualAdvice =
        "If that happens again, the fault is in the kernel or the driver: try another device or a newer driver.";

    /// `work` completes "while the driver was". The crash also prints `advice`, and creates the file `mark` if given.
    CrashReport(const DeviceInfo& device, std::string_view work, std::string_view advice = kUsualAdvice,
                std::filesystem::path mark = {});
    ~CrashReport();
    CrashReport(const CrashReport&) = delete;
    CrashReport& operator=(const CrashReport&) = delete;

    const std::string& text() const { return text_; }
    const std::filesystem::path& mark() const { return mark_; }

private:
    std::string text_;
    std::filesystem::path mark_;
};

}  // namespace wavelens
