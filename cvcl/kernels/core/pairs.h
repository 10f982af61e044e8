// Two small numbers in the 16-bit halves of a uint, so that one instruction of a GPU serves both.
#include "core/bytes.h"

INLINE uint in_halves(uint low, uint high) { return low | high << 16; }
INLINE uint half_of(uint pair, const int which) { return which ? pair >> 16 : pair & 0xffff; }

// Written as a sum, the compiler sees that this is the word from which a run's bytes were cut.
INLINE uint word_of(const uchar *bytes, const int length, const int index)
{
    uint word = 0;
    UNROLL for (int k = 0; k < 4; k++) word += 4 * index + k < length ? (uint)bytes[4 * index + k] << 8 * k : 0;
    return word;
}

// The pair of bytes[low] and bytes[high]. With `doubled`, a half may hold its byte twice, which keeps their order.
INLINE uint byte_pair(const uchar *bytes, const int length, const int low, const int high, const bool doubled)
{
#if PTX
    const uint first = word_of(bytes, length, low / 4), second = word_of(bytes, length, high / 4);
    if (low / 4 == high / 4 && !doubled) return permute(first, 0, 0x4040 + low % 4 + high % 4 * 0x100);
    if (high - low == 2 && !doubled) {
        // Its neighbours have already spread these bytes.
        const uint spread = 0x4240 + low % 2 * 0x101;
        return permute(permute(first, 0, spread), permute(second, 0, spread), 0x5432);
    }
    const uint pair = permute(first, second, 0x4400 + low % 4 * 0x11 + high % 4 * 0x1100);
    return doubled ? pair : pair & 0xff00ff;
#else
    return in_halves(bytes[low], bytes[high]);
#endif
}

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

// Orders pairs of bytes as tiny float16 numbers, on the arithmetic units that the extremes above leave idle.
INLINE void order_as_halves(uint *low, uint *high)
{
    uint excess;
    asm("fma.rn.relu.f16x2 %0, %1, %2, %3;" : "=r"(excess) : "r"(*high), "r"(0xbc00bc00), "r"(*low));
    asm("sub.rn.f16x2 %0, %0, %1;" : "+r"(*low) : "r"(excess));
    asm("add.rn.f16x2 %0, %0, %1;" : "+r"(*high) : "r"(excess));
}
#endif
