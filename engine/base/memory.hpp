#pragma once

#include <cstddef>
#include <memory>

namespace wavelens {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

/// Zeroed memory, aligned for any OpenCL type. Large blocks use huge pages where the system has them, which makes
/// the first touch several times cheaper. Throws Error when the memory cannot be had.
std::shared_ptr<std::byte> allocate_zeroed(std::size_t bytes);

}  // namespace wavelens
