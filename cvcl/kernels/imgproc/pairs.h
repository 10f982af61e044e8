// Two small numbers in the 16-bit halves of a uint, so that one instruction of a GPU serves both.

INLINE uint pair_of(uint low, uint high) { return low | high << 16; }
INLINE uint half_of(uint pair, const int which) { return which ? pair >> 16 : pair & 0xffff; }

// Sums pair anywhere. Extremes only pay where one instruction takes them.
#define PAIRS_EXTREMES (PTX >= 90)
#if PAIRS_EXTREMES
#define PAIR_EXTREME(op) \
    INLINE uint pair_##op(uint a, uint b) \
    { \
        uint result; \
        asm(#op ".u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b)); \
        return result; \
    }
PAIR_EXTREME(min)
PAIR_EXTREME(max)
#endif
