// Reading a stored array. A run may reach past either end of its row; the pixels there hold anything.
#include "engine/cache.h"

INLINE void FN(at)(CTX, int x, int y, T *out)
{
    __global const uchar *row = BUFFER + FN(row_offset)(ctx, y);
    EACH(c, CN) out[c] = UNPACK(T, ELEMENT(row, x, c));
}

#if WIDE && defined(PITCH) && RUN > 1
// A line is the memory that a run's channels share: all of them, or one if they are planes.
#ifdef CHANNEL_STEP
#define LINE_CN CN
#define LINE_STEP CHANNEL_STEP
#else
#define LINE_CN 1
#define LINE_STEP 0
#endif
// The first element of a line of n pixels, and the one after its last, counted from channel 0 of pixel 0.
#define LINE_START(n) (MIN(0, ((n) - 1) * PITCH) + MIN(0, (LINE_CN - 1) * LINE_STEP))
#define LINE_END(n) (MAX(0, ((n) - 1) * PITCH) + MAX(0, (LINE_CN - 1) * LINE_STEP) + 1)
#define LINE_BYTES(n) ((LINE_END(n) - LINE_START(n)) * ITEM)
// A short line saves shifts by loading less at a time.
#if LINE_BYTES(RUN) % 16 == 0 || LINE_BYTES(RUN) > 32
#define CHUNK 16
#elif LINE_BYTES(RUN) == 8 || LINE_BYTES(RUN) > 16
#define CHUNK 8
#else
#define CHUNK 4
#endif
#define CHUNKS ((LINE_BYTES(RUN) + CHUNK - 1) / CHUNK + 1)
#define WORDS (CHUNKS * CHUNK / 4)

#define OFTEN_ALIGNED (LINE_BYTES(RUN) % CHUNK == 0 && !UNDER_STENCIL)

INLINE T FN(element)(const uint *words, const int index)
{
#if ITEM == 8
    return PASTE(as_, RAW_T)((ulong)words[2 * index + 1] << 32 | words[2 * index]);
#elif ITEM == 4
    return PASTE(as_, RAW_T)(words[index]);
#else
    return UNPACK(T, (RAW_T)(words[index * ITEM / 4] >> index * ITEM % 4 * 8));
#endif
}

// Loads the aligned chunks that hold the line, then shifts it into place. Only chunks with a byte of the row are read.
INLINE void FN(load_line)(CTX, long row, int x, const int n, const bool inside, T *out)
{
    const int first = (x * PITCH + LINE_START(n)) * ITEM;
    const int skew = ((int)row + first) & (CHUNK - 1);
    const int low = LINE_START(COLS) * ITEM - CHUNK, high = min(LINE_END(COLS) * ITEM, first + LINE_BYTES(n));
    __global const CHUNK_T *from = (__global const CHUNK_T *)(BUFFER + row + (first - skew));
#if PTX && WALKS_DOWN
    // This ignores an invalid address.
    asm volatile("prefetch.global.L2 [%0];" :: "l"((__global const uchar *)from + (ITEM < 4 ? 2 : 1) * VIEW.ystep));
#endif
    uint words[WORDS];
    UNROLL for (int k = 0; k < CHUNKS; k++) {
        const int at = first - skew + k * CHUNK;
        union { CHUNK_T chunk; uint word[CHUNK / 4]; } loaded = {0};
        const bool wanted = inside ? k * CHUNK - LINE_BYTES(n) < skew : at > low && at < high;
        if (k * CHUNK < LINE_BYTES(n) + CHUNK - ITEM && wanted) loaded.chunk = from[k];
        EACH(j, CHUNK / 4) words[k * (CHUNK / 4) + j] = loaded.word[j];
    }
    // Where runs are usually aligned, the shifts are worth a branch.
    if (skew || !OFTEN_ALIGNED) { SHIFT_WORDS(words, WORDS, skew, CHUNK); }
    FOR_RUN(i, n, RUN) {
        EACH(c, LINE_CN) out[i * CN + c] = FN(element)(words, i * PITCH + c * LINE_STEP - LINE_START(n));
    }
}

INLINE void FN(run)(CTX, int x, int y, const int n, T *out)
{
    const long row = FN(row_offset)(ctx, y);
    EACH(c, CN / LINE_CN) FN(load_line)(ctx, row + c * C_STEP, x, n, false, out + c);
}

// As `run`, for a run that lies inside its row.
INLINE void FN(inside)(CTX, int x, int y, const int n, T *out)
{
    const long row = FN(row_offset)(ctx, y);
    EACH(c, CN / LINE_CN) FN(load_line)(ctx, row + c * C_STEP, x, n, true, out + c);
}

#elif WIDE

INLINE void FN(run)(CTX, int x, int y, const int n, T *out)
{
    FOR_RUN(i, n, RUN) FN(at)(ctx, clamp(x + i, 0, COLS - 1), y, out + i * CN);
}

INLINE void FN(inside)(CTX, int x, int y, const int n, T *out)
{
    FOR_RUN(i, n, RUN) FN(at)(ctx, x + i, y, out + i * CN);
}

#else

INLINE void FN(run)(CTX, int x, int y, const int n, T *out)
{
    const int skip = CLAMP(-x, 0, n), count = CLAMP(COLS - x, skip, n) - skip;
    __global const uchar *row = BUFFER + FN(row_offset)(ctx, y) + (long)(x + skip) * X_STEP;
    for (int e = 0; e < skip * CN; e++) out[e] = 0;
    out += skip * CN;
#if INTERLEAVED
    FOR_COPY(e, count * CN, RUN * CN) out[e] = UNPACK(T, ((__global const RAW_T *)row)[e]);
#else
    FOR_RUN(i, count, RUN) { EACH(c, CN) out[i * CN + c] = UNPACK(T, ELEMENT(row, i, c)); }
#endif
    for (int e = count * CN; e < (n - skip) * CN; e++) out[e] = 0;
#if IN_PLACE && WALKS_DOWN
    // Memory would otherwise stand idle while a stencil works on this row.
    if (ctx->p.grid.uncached) PREFETCH_BYTES((size_t)row + VIEW.ystep, n * X_STEP, 0);
#endif
}

#endif

// As `run`, but returns where the pixels are: in the image itself if that can serve, otherwise in `spare`.
INLINE const T *FN(peek)(CTX, int x, int y, const int n, T *spare)
{
#if IN_PLACE && defined(PREFETCHES) && SHUFFLES && CN > 1
    // Loads with a stride become masked ones, which the processor does not run ahead of.
    PREFETCH_BYTES((size_t)(BUFFER + FN(row_offset)(ctx, y)) + (long)(x + n) * X_STEP, n * X_STEP, 0);
#endif
#if IN_PLACE
    if (x >= 0 && x + n <= COLS) return (const T *)(size_t)(BUFFER + FN(row_offset)(ctx, y)) + (long)x * CN;
#endif
    FN(run)(ctx, x, y, n, spare);
    return spare;
}
