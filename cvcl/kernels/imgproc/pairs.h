// Two small numbers in the 16-bit halves of a uint, so that one instruction of a GPU serves both.

INLINE uint pair_of(uint low, uint high) { return low | high << 16; }
INLINE uint half_of(uint pair, const int which) { return which ? pair >> 16 : pair & 0xffff; }

// Sums pair anywhere. Extremes only pay where the schedule knows an instruction for them.
#ifdef PAIR_EXTREME
#define PAIRS_EXTREMES 1

INLINE uint pair_min(uint a, uint b)
{
    uint least;
    PAIR_EXTREME(min, least, a, b);
    return least;
}

INLINE uint pair_max(uint a, uint b)
{
    uint greatest;
    PAIR_EXTREME(max, greatest, a, b);
    return greatest;
}
#else
#define PAIRS_EXTREMES 0
#endif
