#include "engine/base/memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

#include "engine/base/geometry.hpp"
#include "engine/base/text.hpp"

namespace wavelens {
namespace {

constexpr std::size_t kWidestTypeBytes = 128;  // OpenCL's long16
constexpr std::size_t kLeastBytesForAThread = 1 << 20;
constexpr std::size_t kMostCopyingThreads = 4;
constexpr std::size_t kSharesForAThread = 16;

[[noreturn]] void throw_out_of_memory(std::size_t bytes) {
    throw OutOfHostMemory("out of memory: {} more was needed. Close other images or programs", format_bytes(bytes));
}

}  // namespace

std::shared_ptr<std::byte> allocate_zeroed(std::size_t bytes) {
    if (bytes < kHugePageBytes) {
        void* block = std::aligned_alloc(kWidestTypeBytes, round_up(bytes + 1, kWidestTypeBytes));
        if (block == nullptr) throw_out_of_memory(bytes);
        return {static_cast<std::byte*>(std::memset(block, 0, bytes)), [](std::byte* start) { std::free(start); }};
    }
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw_out_of_memory(bytes);
    madvise(block, bytes, MADV_HUGEPAGE);
    return {static_cast<std::byte*>(block), [bytes](std::byte* start) { munmap(start, bytes); }};
}

void release_start(std::byte* block, std::size_t bytes) {
    // A block this long was mapped, and so starts on a page.
    if (bytes >= kHugePageBytes) madvise(block, bytes / kHugePageBytes * kHugePageBytes, MADV_DONTNEED);
}

std::uint64_t host_memory_bytes() {
    const std::uint64_t installed = std::uint64_t(sysconf(_SC_PHYS_PAGES)) * std::uint64_t(sysconf(_SC_PAGESIZE));
    return std::min<std::uint64_t>(installed, SIZE_MAX / 2);
}

void copy_all(std::span<const MemoryCopy> copies) {
    static const std::size_t cores =
        std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, kMostCopyingThreads);
    std::size_t bytes = 0;
    for (const MemoryCopy& copy : copies) bytes += copy.bytes;
    const std::size_t threads = std::clamp<std::size_t>(bytes / kLeastBytesForAThread, 1, cores);
    // Shares are taken in turn, since a thread may start late or wait for a fresh page.
    const std::size_t shares = kSharesForAThread * threads;
    std::atomic<std::size_t> next = 0;
    const auto copy_shares = [&] {
        for (std::size_t share = next++; share < shares; share = next++) {
            for (std::size_t i = share * copies.size() / shares; i < (share + 1) * copies.size() / shares; ++i) {
                std::memcpy(copies[i].to, copies[i].from, copies[i].bytes);
            }
        }
    };
    std::vector<std::future<void>> others;
    while (others.size() + 1 < threads) others.push_back(std::async(copy_shares));
    copy_shares();
    for (std::future<void>& other : others) other.get();
}

}  // namespace wavelens
