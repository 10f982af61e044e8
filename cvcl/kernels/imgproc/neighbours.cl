// A few neighbouring pixels of a source row, as interpolation reads them. Needs TAPS, their number.
#include "core/bytes.h"
#include "engine/funnel.h"

#define TAP_BYTES (TAPS * SRC_CN * BYTES(SRC_T))
#define TAP_WORDS ((TAP_BYTES + 3) / 4)
#define NARROW_UNSIGNED (BYTES(SRC_T) < 4 && !IS_SIGNED(SRC_T))
// A GPU loads whole words. A CPU's vector loops take bytes out of a word far faster than out of an array with a stride.
// Two or three bytes are worth a word only to a warp, each of whose loads touches many cache lines.
#if WIDE && defined(SRC_BUFFER) && NARROW_UNSIGNED && TAPS * SRC_CN > 1 && (TAP_BYTES > 3 || defined(USE_warp))
#define IN_WORDS 1
#else
#define IN_WORDS 0
#endif
#define IN_LANES \
    (LOOPS && !MANY_CHANNELS && (TAPS == 2 || TAPS == 4) && BYTES(SRC_T) <= 4 && SRC_CN <= 4 && TAP_BYTES <= 16)

// TAP(taps, e) is element e.
#if IN_WORDS
typedef union { SRC_T element[TAP_WORDS * 4 / BYTES(SRC_T)]; uint word[TAP_WORDS]; } FN(Taps);
#elif IN_LANES
#if TAP_BYTES <= 4
#define LANE_T uint
#else
#define LANE_T ulong
#endif
#define LANES ((TAP_BYTES + 7) / 8)
#define LANE_WORDS (BYTES(LANE_T) / 4)
typedef union {
    SRC_T element[LANES * BYTES(LANE_T) / BYTES(SRC_T)];
    uint word[LANES * LANE_WORDS];
    LANE_T lane[LANES];
} FN(Taps);
#else
typedef struct { SRC_T element[TAPS * SRC_CN]; } FN(Taps);
#endif
#if IN_WORDS
#define TAP_UNDER(top, taps, e) \
    permute((taps).word[(e) * BYTES(SRC_T) / 4], top, BYTES(SRC_T) == 1 ? 0x7650 + (e) % 4 : 0x7610 + (e) % 2 * 0x22)
#define TAP(taps, e) (int)TAP_UNDER(0, taps, e)
#elif IN_LANES
#define FROM_BYTE(taps, at) ((taps).word[(at) / 4] >> (at) % 4 * 8)
#if IS_FLOAT(SRC_T)
#define TAP(taps, e) as_float(FROM_BYTE(taps, (e) * 4))
#else
#define TAP(taps, e) (SRC_T)FROM_BYTE(taps, (e) * BYTES(SRC_T))
#endif
#else
#define TAP(taps, e) (taps).element[e]
#endif

#if LOOPS
// Compilers would turn a loop of scattered reads into vector gathers, which are slower.
#define FOR_SCATTERED(i, n) PRAGMA(clang loop vectorize(disable)) for (long i = 0; i < (n); i++)

// Taps at any address.
ANYWHERE(FN(Unaligned), FN(Taps) taps);
#define COPY_TAPS(to, space, from) *(FN(Unaligned) *)(to) = *(space const FN(Unaligned) *)(from)

// A scalar loop collects the taps of this many pixels at a time, which stay in the nearest cache for a vector loop.
#define PIECE MIN(RUN, 256)
#if IN_LANES
// Lane by lane, so that the vector loop reads without a stride.
typedef union { LANE_T lanes[LANES][PIECE] RUN_ALIGNED; uint words[LANES][PIECE * LANE_WORDS]; } FN(Collected);
#define COLLECT(into, i, taps) EACH(lane_, LANES) (into).lanes[lane_][i] = (taps).lane[lane_]
#define RECALL(from, i, taps) \
    EACH(k_, LANES * LANE_WORDS) (taps).word[k_] = (from).words[k_ / LANE_WORDS][(i) * LANE_WORDS + k_ % LANE_WORDS]
#endif
// The schedule's width is for bytes. These loops work in 32 bits, and would run out of registers.
#if MANY_CHANNELS
#define FOR_SIXTEENS(i, n) for (long i = 0; i < (n); i++)
#else
#define FOR_SIXTEENS(i, n) VECTORISE(enable, 16) for (long i = 0; i < (n); i++)
#endif
#endif

// BIASED_TAP is a float, TAP_BIAS too high: an integer put in the low bits of 2^23 needs no conversion.
#if IN_WORDS
#define TAP_BIAS 0x1p23f
#define BIASED_TAP(taps, e) as_float(TAP_UNDER(as_uint(TAP_BIAS), taps, e))
#define REAL_TAP(taps, e) (BIASED_TAP(taps, e) - TAP_BIAS)
#else
#define REAL_TAP(taps, e) (WORK_T)TAP(taps, e)
#define BIASED_TAP(taps, e) REAL_TAP(taps, e)
#endif

// Pixels past the last tap that whole lanes may reach into. With them to spare, a read needs no test of its own.
#if IN_LANES && defined(SRC_BUFFER)
#define SPARE 2
#else
#define SPARE 0
#endif

// Whether the square of taps from (x, y) on lies inside the source, with SPARE columns after it.
INLINE bool FN(holds)(CTX, int x, int y)
{
    return ((uint)x < (uint)MAX(SRC_COLS - (TAPS - 1) - SPARE, 0)) & ((uint)y < (uint)MAX(SRC_ROWS - (TAPS - 1), 0));
}

// A pixel's site is what finds it soonest: its offset in a stored source, or else both coordinates.
#if IN_WORDS || (LOOPS && defined(SRC_BUFFER) && !IS_HALF(SRC_T))
#define ROW_BYTES (SRC_ROW(1) - SRC_ROW(0))
#define SITE(x, y) ((long)(uint)(x) * (SRC_CN * BYTES(SRC_T)) + (uint)(y) * ROW_BYTES)
#define ADDRESS(site, down) (SRC_BUFFER + SRC_ROW(0) + (site) + (down) * ROW_BYTES)
#else
#define SITE(x, y) ((long)(y) << 32 | (uint)(x))
#endif

// The taps that start `down` rows below a site. They lie inside the source, and so do SPARE more.
INLINE void FN(read_below)(CTX, long site, const int down, FN(Taps) *taps)
{
#if IN_WORDS
    const size_t address = (size_t)ADDRESS(site, down);
    __global const uint *from = (__global const uint *)(address & ~(size_t)3);
    uint words[TAP_WORDS + 1];
    EACH(k, TAP_WORDS) words[k] = from[k];
    // A load costs by the cache lines that it touches, so only those who need this word ask for it.
#if PTX && TAP_BYTES % 4 == 2
    asm("{ .reg .pred p; .reg .b32 t; not.b32 t, %2; and.b32 t, t, 3; setp.eq.u32 p, t, 0; @p ld.global.u32 %0, [%1]; }"
        : "=r"(words[TAP_WORDS]) : "l"(from + TAP_WORDS), "r"((uint)address));
#else
    words[TAP_WORDS] = (uint)address << 30 > (4u * TAP_WORDS - TAP_BYTES) << 30 ? from[TAP_WORDS] : 0;
#endif
#if PTX
    // This takes the address as it is. Over a long line, `funnel` is quicker.
    EACH(k, TAP_WORDS)
        asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(taps->word[k]) : "r"(words[k]), "r"(words[k + 1]), "r"((uint)address));
#else
    EACH(k, TAP_WORDS) taps->word[k] = funnel(words[k], words[k + 1], address);
#endif
#elif defined(ADDRESS)
    COPY_TAPS(taps, __global, ADDRESS(site, down));
#elif WIDE && !defined(SRC_BUFFER) && TAPS > 1
    SRC_RUN((int)site, (int)(site >> 32) + down, TAPS, taps->element);
#else
    EACH(k, TAPS) SRC((int)site + k, (int)(site >> 32) + down, taps->element + k * SRC_CN);
#endif
}

// The taps from (x, y) on, with no pixels to spare.
INLINE void FN(read_taps)(CTX, int x, int y, FN(Taps) *taps)
{
    if (WIDE) FN(read_below)(ctx, SITE(x, y), 0, taps);
    else EACH(k, TAPS) SRC(x + k, y, taps->element + k * SRC_CN);
}

// The row's first and last pixels stand for any that lie outside it.
INLINE void FN(read_clamped)(CTX, int x, int y, FN(Taps) *taps)
{
    if (x >= 0 && x + TAPS <= SRC_COLS) FN(read_taps)(ctx, x, y, taps);
    else EACH(k, TAPS) SRC(CLAMP(x + k, 0, SRC_COLS - 1), y, taps->element + k * SRC_CN);
}

// The weight of column x's tap j, in a table laid out by `resize_axes.by_tap`.
#define ACROSS(j, x) TABLE(weights)[(j) * (DST_COLS + 16L) + (x)]

// Channel c's taps times their weights. Weights of bytes must fit a short, and come in an even number.
#if IN_WORDS && BYTES(SRC_T) == 1 && SRC_CN <= 4
INLINE int FN(weigh)(const FN(Taps) *taps, const int c, const int *weights)
{
    int sum = 0;
    EACH(pair, (TAPS + 1) / 2) {
        // One permutation serves two channels.
        const int e = 2 * pair * SRC_CN + c / 2 * 2, at = e % 4;
        const uint low = taps->word[e / 4], high = taps->word[MIN(e / 4 + 1, TAP_WORDS - 1)];
        const uint shorts = (weights[2 * pair] & 0xffff) | (uint)weights[2 * pair + 1] << 16;
        if (SRC_CN == 1) sum = dot_pair(shorts, low, at == 2, sum);
        else sum = dot_pair(shorts, permute(low, high, at * 0x1111 + SRC_CN * 0x1010 + 0x1100), c % 2, sum);
    }
    return sum;
}
#else
INLINE int FN(weigh)(const FN(Taps) *taps, const int c, const int *weights)
{
    int sum = 0;
    EACH(j, TAPS) sum += TAP(*taps, j * SRC_CN + c) * weights[j];
    return sum;
}
#endif
