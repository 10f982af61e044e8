// Two neighbouring pixels of the source, as linear interpolation reads them.

// A CPU's vector loops take bytes out of whole words far faster than out of arrays with a stride.
#define PAIR_IS_WORD (LOOPS && BYTES(SRC_T) == 1 && SRC_CN <= 4)
#if !PAIR_IS_WORD
typedef struct { SRC_T element[2 * SRC_CN]; } FN(Pair);
#define OF_PAIR(pair, k) (pair).element[k]
#else
#if SRC_CN == 1
typedef union { SRC_T element[2]; ushort word; } FN(Pair);
#elif SRC_CN == 2
typedef union { SRC_T element[4]; uint word; } FN(Pair);
#else
typedef union { SRC_T element[8]; ulong word; } FN(Pair);
#endif
#define OF_PAIR(pair, k) (SRC_T)((uint)((pair).word >> (k) / 4 * 32) >> (k) % 4 * 8)
#endif

// Both pixels lie inside the source.
INLINE void FN(read_pair)(CTX, int x, int y, FN(Pair) *pair)
{
#if WIDE
    SRC_RUN(x, y, 2, pair->element);
#else
    SRC_T pixels[2 * SRC_CN];
    EACH(k, 2) SRC(x + k, y, pixels + k * SRC_CN);
    EACH(e, 2 * SRC_CN) pair->element[e] = pixels[e];
#endif
}
