// Where the elements of one stored array lie. Needs: T, CN, VIEW, BUFFER, RANK, AXES, and the steps that are known.
#include "engine/funnel.h"

#define RAW_T STORED(T)
#define ITEM BYTES(T)
#ifdef PITCH
#define X_STEP (PITCH * ITEM)
#else
#define X_STEP VIEW.xstep
#endif
#ifdef CHANNEL_STEP
#define C_STEP (CHANNEL_STEP * ITEM)
#else
#define C_STEP VIEW.cstep
#endif
#if defined(PITCH) && defined(CHANNEL_STEP)
#define INTERLEAVED (PITCH == CN && CHANNEL_STEP == 1)
#else
#define INTERLEAVED 0
#endif
// Runs move in aligned chunks of CHUNK bytes.
#define CHUNK_T PASTE(CHUNK_OF_, CHUNK)
#define CHUNK_OF_4 uint
#define CHUNK_OF_8 uint2
#define CHUNK_OF_16 uint4
// Drops the first `skew` bytes of `count` words. `skew` is a multiple of ITEM below `limit`.
#define SHIFT_WORDS(words, count, skew, limit) \
    if ((limit) > 8) { EACH(k, (count) - 2) words[k] = (skew) & 8 ? words[k + 2] : words[k]; } \
    if ((limit) > 4 && ITEM < 8) { EACH(k, (count) - 1) words[k] = (skew) & 4 ? words[k + 1] : words[k]; } \
    if (ITEM < 4) { EACH(k, (count) - 1) words[k] = funnel(words[k], words[k + 1], skew); }
#define ELEMENT(row, x, c) (*(__global RAW_T *)((row) + (long)(x) * X_STEP + (c) * C_STEP))

#define IN_PLACE (FLAT_MEMORY && INTERLEAVED && !IS_HALF(T))
// The loop between a run and its image. float16 is converted through a variable in memory.
#if IS_HALF(T)
#define FOR_COPY FOR_RUN
#else
#define FOR_COPY FOR_APART
#endif

// Buffers are aligned, so this offset also tells how a row is aligned.
INLINE long FN(row_offset)(CTX, int y)
{
    long offset = VIEW.offset;
#if RANK > 1
    offset += y % VIEW.rows * VIEW.ystep;
    y /= VIEW.rows;
    UNROLL for (int axis = 0; axis < RANK - 1; axis++) {
        offset += y % (int)AXES[axis].size * AXES[axis].step;
        y /= (int)AXES[axis].size;
    }
    return offset;
#else
    return offset + y * VIEW.ystep;
#endif
}
