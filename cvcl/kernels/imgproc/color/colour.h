// What the colour conversions share.

// The value of an opaque alpha, and of white.
#define WHITE(T) (IS_FLOAT(T) ? 1 : HIGHEST(T))

// Adding this to a float in [0, 2^23) rounds it to an integer, which stands in the sum's low bits.
#define INTEGER_BIAS 0x1p23f

// A GPU has these as modifiers of other instructions; on a CPU the builtins would not vectorise.
#if LOOPS
INLINE float magnitude(float v) { return as_float(as_uint(v) & INT_MAX); }
INLINE float within_unit(float v) { v = v > 0 ? v : 0; return v < 1 ? v : 1; }
#else
INLINE float magnitude(float v) { return fabs(v); }
INLINE float within_unit(float v) { return fmin(fmax(v, 0.0f), 1.0f); }
#endif

// Drops `bits` of fraction, rounding halves up.
#define DESCALED(v, bits) (((v) + (1 << ((bits) - 1))) >> (bits))

// A row of a 3x3 matrix times a colour.
#define ROW_PRODUCT(matrix, row, v) \
    ((matrix)[3 * (row)] * (v)[0] + (matrix)[3 * (row) + 1] * (v)[1] + (matrix)[3 * (row) + 2] * (v)[2])

// Four ints, saturated, as the bytes of a word.
INLINE uint saturated_bytes(const int *four)
{
    uint word = 0;
#if PTX >= 72
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(four[3]), "r"(four[2]));
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(four[1]), "r"(four[0]));
#else
    UNROLL for (int k = 0; k < 4; k++) word |= (uint)SAT(uchar, int, four[k]) << 8 * k;
#endif
    return word;
}
