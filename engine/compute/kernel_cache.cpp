#include "engine/compute/kernel_cache.hpp"

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <optional>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "engine/compute/kernel_cache_files.hpp"

namespace wavelens {
namespace {

namespace fs = std::filesystem;

/// Keeps the check to milliseconds however large the cache has grown. A power cut damages what was written last.
constexpr std::size_t kProgramsChecked = 64;
constexpr std::uint64_t kLeastFreeCacheBytes = 16 << 20;
constexpr const char* kCrashMarkName = "wavelens-crashed";
constexpr const char* kUsersLockName = "wavelens-users";
/// A folder with an empty file for each KernelLoading that has succeeded since the cache was emptied.
constexpr const char* kReceiptsName = "wavelens-loaded";

struct KernelCache {
    std::once_flag prepared;
    fs::path folder;

    std::mutex mutex;
    std::vector<std::string> notes;
};

/// Never destroyed: other threads may load kernels until the very end.
KernelCache& kernel_cache() {
    static auto* const cache = new KernelCache;
    return *cache;
}

/// PoCL's own rule.
fs::path usual_cache_folder() {
    if (const char* chosen = std::getenv("POCL_CACHE_DIR")) return chosen;
    if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != '\0') {
        return fmt::format("{}/pocl/kcache", caches);
    }
    const char* home = std::getenv("HOME");
    return home != nullptr ? fmt::format("{}/.cache/pocl/kcache", home) : "/tmp/pocl/kcache";
}

/// Why PoCL could not work in the folder. It need not exist yet.
std::optional<std::string> cache_obstacle(const fs::path& folder) {
    std::error_code error;
    fs::path nearest = fs::absolute(folder, error);
    while (!fs::exists(nearest, error) && nearest.has_relative_path()) nearest = nearest.parent_path();
    if (!fs::is_directory(nearest, error) || access(nearest.c_str(), R_OK | W_OK | X_OK) != 0) {
        return "cannot be written to";
    }
    struct statvfs disk {};
    if (statvfs(nearest.c_str(), &disk) != 0) return std::nullopt;
    if ((disk.f_flag & ST_NOEXEC) != 0) return "is on a disk that may hold no programs";
    // Some file systems give no size at all.
    if (disk.f_blocks > 0 && std::uint64_t{disk.f_bavail} * disk.f_frsize < kLeastFreeCacheBytes) {
        return "is on a full disk";
    }
    return std::nullopt;
}

/// Returns why the folder cannot be used, if so. `users_lock` is an open file, on which each process that uses the
/// folder holds a shared lock. Where the disk has no locks, a process counts as alone.
std::optional<std::string> mend_cache(const fs::path& folder, int users_lock, std::vector<std::string>& notes) {
    std::error_code error;
    const bool crashed = fs::exists(folder / kCrashMarkName, error);
    // PoCL aborts if a library it has found is gone when it loads it, so only a lone process may empty the cache.
    if (flock(users_lock, crashed ? LOCK_EX | LOCK_NB : LOCK_SH) != 0 && errno == EWOULDBLOCK) {
        return "may be damaged, and cannot be emptied while another process uses it";
    }
    int removed = 0;
    for (const fs::path& file : compiled_kernel_files(folder, crashed ? SIZE_MAX : kProgramsChecked)) {
        if (!crashed && is_whole_kernel_file(file)) continue;
        removed += fs::remove(file, error) ? 1 : 0;
        if (error) return "has damaged files that cannot be removed";
    }
    if (crashed) {
        fs::remove_all(folder / kReceiptsName, error);
        fs::remove(folder / kCrashMarkName, error);
        flock(users_lock, LOCK_SH);
        notes.push_back(fmt::format("The kernel cache in {} was emptied after a crash. Kernels will be compiled again.",
                                    folder.string()));
    } else if (removed > 0) {
        notes.push_back(fmt::format("The kernel cache in {} had {} damaged {}, which will be compiled again.",
                                    folder.string(), removed, removed == 1 ? "file" : "files"));
    }
    return std::nullopt;
}

/// Makes this process a user of the folder until it ends, or returns why it cannot be one.
std::optional<std::string> join_cache(const fs::path& folder, std::vector<std::string>& notes) {
    if (std::optional<std::string> obstacle = cache_obstacle(folder)) return obstacle;
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    const int users_lock = open((folder / kUsersLockName).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    std::optional<std::string> obstacle = mend_cache(folder, users_lock, notes);
    if (obstacle && users_lock >= 0) close(users_lock);
    return obstacle;
}

/// Programs are loaded from it, so it must be one that nobody else can have written to.
std::optional<fs::path> private_temporary_folder() {
    std::error_code error;
    const fs::path temporary = fs::temp_directory_path(error);
    if (error) return std::nullopt;
    std::string folder = temporary / fmt::format("wavelens-kernels-{}", geteuid());
    mkdir(folder.c_str(), S_IRWXU);
    struct stat found {};
    const bool ours = lstat(folder.c_str(), &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
                      (found.st_mode & (S_IRWXG | S_IRWXO)) == 0;
    if (ours) return folder;
    folder += "-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return std::nullopt;
    return folder;
}

fs::path working_cache_folder(std::vector<std::string>& notes) {
    fs::path usual = usual_cache_folder();
    const std::optional<std::string> obstacle = join_cache(usual, notes);
    if (!obstacle) return usual;
    const std::optional<fs::path> spare = private_temporary_folder();
    if (!spare || join_cache(*spare, notes)) {
        notes.push_back(
            fmt::format("The kernel cache in {} {}, and the folder for temporary files is no use either. To compute on "
                        "the CPU, set POCL_CACHE_DIR to a folder that you can write to.",
                        usual.string(), *obstacle));
        return usual;
    }
    setenv("POCL_CACHE_DIR", spare->c_str(), 1);
    notes.push_back(fmt::format("The kernel cache in {} {}, so {} is used. Set POCL_CACHE_DIR to choose another.",
                                usual.string(), *obstacle, spare->string()));
    return *spare;
}

}  // namespace

void prepare_kernel_cache() {
    KernelCache& cache = kernel_cache();
    std::call_once(cache.prepared, [&] {
        // clFFT would keep a second copy of what the driver caches, and hand it back unchecked.
        unsetenv("CLFFT_CACHE_PATH");
        const std::lock_guard lock(cache.mutex);
        cache.folder = working_cache_folder(cache.notes);
    });
}

std::vector<std::string> take_kernel_cache_notes() {
    const std::lock_guard lock(kernel_cache().mutex);
    return std::exchange(kernel_cache().notes, {});
}

bool uses_kernel_cache(const DeviceInfo& device) { return device.platform == "Portable Computing Language"; }

KernelLoading::KernelLoading(const DeviceInfo& device, std::string_view work, std::size_t code_hash) {
    if (uses_kernel_cache(device)) {
        const fs::path& folder = kernel_cache().folder;
        // PoCL makes the folder only as it starts, and people clear their caches at any time.
        std::error_code ignored;
        fs::create_directories(folder / kReceiptsName, ignored);
        const std::string identity = fmt::format("{} {} {} {}", device.name, device.driver, work, code_hash);
        fs::path receipt = folder / kReceiptsName / fmt::format("{:x}", std::hash<std::string>{}(identity));
        if (fs::exists(receipt, ignored)) {
            report_.emplace(device, work,
                            "That has worked before, so the kernel cache may be damaged. Start it again: the kernels "
                            "will be compiled afresh.",
                            folder / kCrashMarkName);
            return;
        }
        receipt_ = std::move(receipt);
    }
    report_.emplace(device, work);
}

KernelLoading::~KernelLoading() {
    if (!receipt_.empty() && std::uncaught_exceptions() == exceptions_before_) std::ofstream(receipt_).close();
}

}  // namespace wavelens
