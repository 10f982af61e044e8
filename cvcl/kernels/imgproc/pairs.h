// Two small numbers in the 16-bit halves of a uint, so that one instruction of a GPU serves both.

INLINE uint pair_of(uint low, uint high) { return low | high << 16; }
INLINE uint half_of(uint pair, const int which) { return which ? pair >> 16 : pair & 0xffff; }

#ifndef PAIR_EXTREME
#define PAIR_EXTREME(op, result, a, b) result = as_uint(op(as_ushort2(a), as_ushort2(b)))
#endif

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
