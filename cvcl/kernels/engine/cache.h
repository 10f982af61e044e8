// What a CPU can be told about its caches. A prefetch ignores an invalid address; OpenCL's own may do nothing.
#if FLAT_MEMORY && defined(__clang__)
#define CACHE_HINTS 1
#define PREFETCH(address) __builtin_prefetch((const char *)(size_t)(address))
// Into the second level, since so many lines would push the work in hand out of the first.
#define PREFETCH_BYTES(address, bytes, to_write) \
    for (int at = 0; at < (bytes); at += 64) __builtin_prefetch((const char *)((size_t)(address) + at), to_write, 2)

// Copies whole cache lines straight to memory, which saves reading them first. END_STREAMS must follow the last.
INLINE void stream_bytes(__global uchar *to, const uchar *from, const long count)
{
    ANYWHERE(LineAt, uint16 all);
    const long head = MIN((long)(-(size_t)to & 63), count), tail = count - ((count - head) & 63);
    for (long at = 0; at < head; at++) to[at] = from[at];
    for (long at = head; at < tail; at += 64)
        __builtin_nontemporal_store(((const LineAt *)(from + at))->all, (__global uint16 *)(to + at));
    for (long at = tail; at < count; at++) to[at] = from[at];
}
#define END_STREAMS __sync_synchronize()
#else
#define CACHE_HINTS 0
#define PREFETCH(address)
#define PREFETCH_BYTES(address, bytes, to_write)
#endif
