// Hints for data that passes through a CPU's caches once. They change no result, and do nothing on other devices.

#include "common/lanes.h"

#if !GPU_SHAPE && !defined(__SPIR__) && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store) && __has_builtin(__builtin_prefetch)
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

// Starts loading what will be read soon. The addresses need not be valid.
INLINE void fetch_ahead(global const void* from, int bytes) {
#ifdef HAS_CACHE_HINTS
    for (int offset = 0; offset < bytes; offset += CACHE_LINE_BYTES) {
        __builtin_prefetch((const void*)((size_t)from + offset), 0, 0);
    }
#endif
}
