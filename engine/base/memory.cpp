#include "engine/base/memory.hpp"

#include <cstdlib>
#include <cstring>

#include <sys/mman.h>

#include "engine/base/error.hpp"
#include "engine/base/geometry.hpp"
#include "engine/base/text.hpp"

namespace wavelens {
namespace {

constexpr std::size_t kWidestTypeBytes = 128;  // OpenCL's long16

[[noreturn]] void throw_out_of_memory(std::size_t bytes) {
    throw Error("out of memory: {} more was needed. Close other images or programs", format_bytes(bytes));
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

}  // namespace wavelens
