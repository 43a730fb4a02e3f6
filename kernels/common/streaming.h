// For results that a CPU will not read again soon. On other devices these are plain writes.

#include "common/lanes.h"

// Processors are named, since NVIDIA's compiler claims these built-ins and then refuses their arguments.
#if !GPU_SHAPE && (defined(__x86_64__) || defined(__aarch64__) || defined(__arm__)) && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define HAS_CACHE_HINTS
#endif
#endif

#define CACHE_LINE_BYTES 64

// Writes past the caches, which saves reading the old content. It pays only if whole cache lines are written in a row.
INLINE void stream_out(lanes value, global lanes* to) {
#ifdef HAS_CACHE_HINTS
    __builtin_nontemporal_store(value, to);
#else
    *to = value;
#endif
}

// Only a hint, so any address will do. OpenCL's own prefetch() does nothing on PoCL.
INLINE void read_soon(global const void* address) {
#ifdef HAS_CACHE_HINTS
    __builtin_prefetch((const void*)(size_t)address);
#endif
}
