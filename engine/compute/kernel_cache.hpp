#pragma once

#include <string>
#include <vector>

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

/// Held while the driver may read its cache: round a build, and round a kernel's first launch. If the process crashes
/// meanwhile, of damage that the checks cannot see, it says so and the next start empties the cache, or takes another
/// folder while other processes still use this one.
class KernelCacheInUse {
public:
    explicit KernelCacheInUse(const DeviceInfo& device);
    ~KernelCacheInUse();
    KernelCacheInUse(const KernelCacheInUse&) = delete;
    KernelCacheInUse& operator=(const KernelCacheInUse&) = delete;

private:
    bool watching_;
};

}  // namespace wavelens
