// PREFETCH(address) asks a CPU for a cache line; an invalid address is ignored. `prefetch` may do nothing.
#if FLAT_MEMORY && defined(__clang__)
#define PREFETCH(address) __builtin_prefetch((const char *)(size_t)(address))
#else
#define PREFETCH(address)
#endif
