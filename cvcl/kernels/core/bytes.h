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

// A word of one byte from each of four numbers.
INLINE uint packed_bytes(const int *numbers, const int byte)
{
    const uint picks = 0x40 + 0x11 * byte;
    return permute(permute(numbers[0], numbers[1], picks), permute(numbers[2], numbers[3], picks), 0x5410);
}

// A word of four numbers, rounded and saturated. The compiler makes two instructions of these six.
#if PTX >= 75
INLINE uint rounded_bytes(const float *numbers)
{
    uint word = 0;
    UNROLL for (int k = 2; k >= 0; k -= 2) {
        const int low = convert_int_rte(numbers[k]), high = convert_int_rte(numbers[k + 1]);
        asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(high), "r"(low));
    }
    return word;
}
#endif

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

// Adds the products of two words' bytes.
#if PTX >= 61
INLINE uint dot_four(uint a, uint b, uint sum)
{
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}
#endif
