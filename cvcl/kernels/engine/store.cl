// Writing a run to a stored array. Pixels past either end of the row are dropped.
#include "engine/cache.h"
#include "engine/peers.h"

#if WIDE
// A line is the memory that a run fills without gaps: all channels, or one if they are planes.
#if INTERLEAVED
#define LINE_CN CN
#elif defined(PITCH)
#define LINE_CN (PITCH == 1)
#else
#define LINE_CN 0
#endif
#define PIXEL_BYTES (LINE_CN * ITEM)
#define LINE_BYTES (RUN * PIXEL_BYTES)
#if LINE_BYTES % 16 == 0
#define CHUNK 16
#elif LINE_BYTES % 8 == 0
#define CHUNK 8
#else
#define CHUNK 4
#endif
#define IN_WORDS (LINE_CN && LINE_BYTES % 4 == 0)

#if IN_WORDS
typedef union { CHUNK_T chunk[LINE_BYTES / CHUNK]; uint word[LINE_BYTES / 4]; RAW_T element[RUN * LINE_CN]; } FN(Line);
#endif

// How many pixels before the row's start its runs must begin, for each to start on a chunk, or on a pair of them.
INLINE int FN(shift)(CTX, int y)
{
#if IN_WORDS
    const int grain = LINE_BYTES % 32 ? CHUNK : 32;
    const int even = MIN(PIXEL_BYTES & -PIXEL_BYTES, grain), odd = PIXEL_BYTES / even;
    // This is an odd number's inverse modulo 32.
    return ((int)FN(row_offset)(ctx, y) & (grain - 1)) / even * (3 * odd ^ 2) & (grain / even - 1);
#else
    return 0;
#endif
}

#if IN_WORDS
#if PEERS && CHUNK == 16
#include "engine/sectors.cl"
#endif

INLINE void FN(store_line)(CTX, long start, const FN(Line) line)
{
    __global uchar *to = BUFFER + start;
    const bool aligned = !(start & (CHUNK - 1));
#if PEERS && CHUNK == 16
    if (CHUNKS > 1 && aligned && FN(store_in_pairs)(ctx, start, line)) return;
    if (WALKS_DOWN && !aligned && FN(store_shifted)(ctx, start, line)) return;
#endif
    if (aligned) {
        EACH(k, LINE_BYTES / CHUNK) ((__global CHUNK_T *)to)[k] = line.chunk[k];
    } else if (ITEM >= 4 || !(start & 3)) {
        EACH(k, LINE_BYTES / 4) ((__global uint *)to)[k] = line.word[k];
    } else {
        const int head = -(int)start & 3;
        EACH(k, 3) if (k < head) to[k] = line.word[0] >> k * 8;
        EACH(k, LINE_BYTES / 4 - 1)
            ((__global uint *)(to + head))[k] = funnel(line.word[k], line.word[k + 1], head);
        EACH(k, 4) if (k >= head) to[LINE_BYTES - 4 + k] = line.word[LINE_BYTES / 4 - 1] >> k * 8;
    }
}
#endif
#endif

// An image that is also read is in the cache already.
#define STREAMS (IN_PLACE && CACHE_HINTS && MAY_STREAM && ctx->p.grid.uncached && !IS_READ)
#define IS_DIRECT (IN_PLACE && !IS_READ && !STREAMS)

// Where the last stage should leave a run: in the image itself if that can serve, otherwise in `spare`.
INLINE T *FN(place)(CTX, int x, int y, T *spare)
{
#if IN_PLACE
    if (IS_DIRECT) return (T *)(size_t)(BUFFER + FN(row_offset)(ctx, y)) + (long)x * CN;
#endif
    return spare;
}

INLINE void FN(store)(CTX, int x, int y, const int n, const T *in, const bool placed, const bool inside)
{
    const long offset = FN(row_offset)(ctx, y) + (long)x * X_STEP;
    __global uchar *row = BUFFER + offset;
#if IN_PLACE && CACHE_HINTS
    if (WALKS_DOWN && ctx->p.grid.uncached) PREFETCH_BYTES((size_t)row + VIEW.ystep, n * X_STEP, 1);
    if (STREAMS) {
        stream_bytes(row, (const uchar *)in, n * X_STEP);
        return;
    }
#endif
#if IN_PLACE
    if (IS_DIRECT && placed) return;
#endif
#if WIDE
#if IN_WORDS
    EACH(k, CN / LINE_CN) {
        FN(Line) line;
#if ITEM < 4
        // By adding, in which NVIDIA's compiler recognises a word that a stage has already joined.
        EACH(w, LINE_BYTES / 4) {
            line.word[w] = 0;
            EACH(j, 4 / ITEM) {
                const int e = w * 4 / ITEM + j;
                line.word[w] += (uint)(UNSIGNED(T))PACK(T, in[e / LINE_CN * CN + k + e % LINE_CN]) << j * ITEM * 8;
            }
        }
#else
        EACH(i, RUN) { EACH(c, LINE_CN) line.element[i * LINE_CN + c] = PACK(T, in[i * CN + k + c]); }
#endif
#if PTX
        // Were the row's ends to use the elements, all would keep a register each, and a stage's whole words would
        // be taken apart and put together again.
        if (ITEM < 4) { EACH(w, LINE_BYTES / 4) asm("" : "+r"(line.word[w])); }
#endif
        if (inside || (x >= 0 && x + RUN <= COLS)) {
            FN(store_line)(ctx, offset + k * C_STEP, line);
            continue;
        }
        EACH(i, RUN) if ((uint)(x + i) < (uint)COLS) {
            EACH(c, LINE_CN) ELEMENT(row, i, k + c) = line.element[i * LINE_CN + c];
        }
    }
#else
    EACH(i, RUN) if ((uint)(x + i) < (uint)COLS) { EACH(c, CN) ELEMENT(row, i, c) = PACK(T, in[i * CN + c]); }
#endif
#elif INTERLEAVED
    FOR_COPY(e, n * CN, RUN * CN) ((__global RAW_T *)row)[e] = PACK(T, in[e]);
#else
    EACH(c, CN) { FOR_RUN(i, n, RUN) ELEMENT(row, i, c) = PACK(T, in[i * CN + c]); }
#endif
}
