// For results that a CPU will not read again soon. On other devices these are plain writes.

#include "common/lanes.h"

#if !GPU_SHAPE && !defined(__SPIR__) && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define HAS_STREAMING_STORES
#endif
#endif

#define CACHE_LINE_BYTES 64

// Writes past the caches, which saves reading the old content. It pays only if whole cache lines are written in a row.
INLINE void stream_out(lanes value, global lanes* to) {
#ifdef HAS_STREAMING_STORES
    __builtin_nontemporal_store(value, to);
#else
    *to = value;
#endif
}
