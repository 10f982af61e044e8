INLINE void FN(colour_of)(const SRC_T *level, DST_T *out, __global const int *colours)
{
    const int colour = colours[*level];
    EACH(c, 3) out[c] = colour >> 8 * c;
}
