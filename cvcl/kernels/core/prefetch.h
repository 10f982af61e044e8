// PREFETCH(address) asks a CPU for a cache line; an invalid address is ignored. On PoCL `prefetch` does nothing.
#if FLAT_MEMORY && defined(POCL_DEVICE_ADDRESS_BITS)
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address)
#endif
