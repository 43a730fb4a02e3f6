#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "engine/base/error.hpp"

namespace wavelens {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

struct OutOfHostMemory : Error {
    using Error::Error;
};

/// Zeroed memory, aligned for any OpenCL type. Large blocks use huge pages where the system has them, which makes
/// the first touch several times cheaper. Throws OutOfHostMemory when the memory cannot be had.
std::shared_ptr<std::byte> allocate_zeroed(std::size_t bytes);

/// Gives the system back the first `bytes` of a block from allocate_zeroed(), whose content is then undefined.
void release_start(std::byte* block, std::size_t bytes);

/// The machine's memory, or as much of it as a process can address.
std::uint64_t host_memory_bytes();

struct MemoryCopy {
    std::byte* to = nullptr;
    const std::byte* from = nullptr;
    std::size_t bytes = 0;
};

/// On several threads if there is much to copy: one core cannot fill the memory bus, least of all with fresh pages.
void copy_all(std::span<const MemoryCopy> copies);

}  // namespace wavelens
