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
