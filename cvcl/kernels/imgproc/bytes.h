// Bytes within words. Where the schedule has PTX, each of these is one instruction that its compiler would not find.

// Each of the four low hexadecimal digits of `picks` names a byte of the result: 0 to 3 of `low`, 4 to 7 of `high`.
INLINE uint permute(uint low, uint high, const uint picks)
{
    uint result = 0;
#if PTX
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(picks));
#else
    UNROLL for (int k = 0; k < 4; k++) {
        const uint pick = picks >> 4 * k;
        result |= ((pick & 4 ? high : low) >> (pick & 3) * 8 & 255) << 8 * k;
    }
#endif
    return result;
}

// The word that starts `address % 4` bytes into `low`, and goes on in `high`.
INLINE uint funnel(uint low, uint high, uint address)
{
#if PTX
    asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(address));
    return low;
#else
    return upsample(high, low) >> (address & 3) * 8;
#endif
}

// Adds the products of two shorts and two bytes: the word's upper two, or its lower.
INLINE int dot_pair(uint shorts, uint bytes, const bool upper, int sum)
{
#if PTX >= 61
    if (upper) asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(shorts), "r"(bytes));
    else asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(shorts), "r"(bytes));
    return sum;
#else
    bytes >>= 16 * upper;
    return sum + (short)shorts * (int)(bytes & 255) + ((int)shorts >> 16) * (int)(bytes >> 8 & 255);
#endif
}
