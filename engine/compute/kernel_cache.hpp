#pragma once

#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/compute/crash_report.hpp"
#include "engine/compute/device_info.hpp"

// PoCL keeps compiled kernels in a folder, and trusts it blindly: it offers no device when it cannot write there, and
// kills the process when it reads a damaged file. Other drivers look after their own caches.
namespace wavelens {

/// Removes damaged files, and gives PoCL another folder if it cannot use its own. Only the first call does anything,
/// and opencl_devices() makes it. It may change the environment, so a program with threads should call it before them.
void prepare_kernel_cache();

/// A sentence for each thing that prepare_kernel_cache() had to do. Each is handed out once.
std::vector<std::string> take_kernel_cache_notes();

bool uses_kernel_cache(const DeviceInfo& device);

/// Held while the driver compiles a kernel or reads it from its cache: round a build, and round a first launch. A crash
/// meanwhile is reported as by CrashReport.
///
/// The cache is suspected, of damage that the checks cannot see, only if the same work has succeeded with it before.
/// The next start then empties it, or takes another folder while other processes still use this one.
class KernelLoading {
public:
    /// `code_hash` tells apart pieces of work that are described alike, such as builds of two versions of a file.
    KernelLoading(const DeviceInfo& device, std::string_view work, std::size_t code_hash = 0);
    ~KernelLoading();
    KernelLoading(const KernelLoading&) = delete;
    KernelLoading& operator=(const KernelLoading&) = delete;

private:
    std::optional<CrashReport> report_;
    /// The file that will say that this work has succeeded. Empty if there is none to make.
    std::filesystem::path receipt_;
    int exceptions_before_ = std::uncaught_exceptions();
};

}  // namespace wavelens
