// INTER_AREA at any ratio. cv2 sums along the rows first, in float32, and that order decides its ties.

// Cells differ in width, and the weights that pad the narrow ones must not pick up a neighbour's NaN.
#if IS_FLOAT(SRC_T)
#define TERM(value, weight) (weight == 0 ? 0 : value * weight)
#else
#define TERM(value, weight) (value * weight)
#endif

// A row's share of a cell is read TAPS pixels at a time.
#include "imgproc/neighbours.cl"

INLINE void FN(covered)(CTX, int x, int y, DST_T *out)
{
    const int left = TABLE(cols)[x], top = TABLE(rows)[y];
    const int width = ONE_READ ? TAPS : ARG(width);
    WORK_T sum[SRC_CN];
    EACH(c, SRC_CN) sum[c] = 0;
    for (int k = 0; k < ARG(height); k++) {
        const WORK_T down = TABLE(downs)[y * ARG(height) + k];
        if (down == 0) break;
        WORK_T along[SRC_CN];
        EACH(c, SRC_CN) along[c] = 0;
        for (int first = 0; first < width; first += TAPS) {
            FN(Taps) taps = {0};
            FN(read_clamped)(ctx, left + first, top + k, &taps);
            EACH(j, TAPS) {
                const WORK_T weight = ACROSS(first + j, x);
                EACH(c, SRC_CN) along[c] += TERM(REAL_TAP(taps, j * SRC_CN + c), weight);
            }
        }
        EACH(c, SRC_CN) sum[c] += along[c] * down;
    }
    EACH(c, SRC_CN) out[c] = SAT(DST_T, WORK_T, sum[c]);
}

#ifdef HEIGHT
#include "imgproc/resize_pieces.cl"

INLINE void FN(piece)(CTX, int x, int y, const int n, DST_T *out)
{
#if IN_BLOCKS
    __global const int *cols = TABLE(cols) + x;
    const int length = MIN(cols[n - 1] + TAPS + OVERREACH - *cols, LINE);
    SRC_T spare[HEIGHT][LINE * SRC_CN] RUN_ALIGNED;
    const SRC_T *lines[HEIGHT];
    float downs[HEIGHT];
    PRAGMA(unroll 1) for (int k = 0; k < HEIGHT; k++) {
        downs[k] = TABLE(downs)[y * HEIGHT + k];
        lines[k] = k && downs[k] == 0 ? lines[0] : SRC_PEEK(*cols, TABLE(rows)[y] + k, length, spare[k]);
    }
    float sums[PIECE * SRC_CN + 16] RUN_ALIGNED;
    for (long i = 0, block = MAX(BLOCK, 1); i < n; i += block) {
        const int16 lanes = LANES_OF(__global, cols + i);
        float16 weights[TAPS], sum = 0;
        EACH(j, TAPS) weights[j] = SPREAD(VECTOR_AT(__global, float, &ACROSS(j, x + i)));
        EACH(k, HEIGHT) {
            float16 along = 0;
            EACH(j, TAPS) along += TERM(TAP_OF(float, SRC_T, lines[k], cols[i] - *cols + j, lanes), weights[j]);
            sum += TERM(along, (float16)downs[k]);
        }
        VECTOR_AT(__private, float, sums + i * SRC_CN) = sum;
    }
    FOR_RUN(e, n * SRC_CN, PIECE * SRC_CN) out[e] = SAT(DST_T, float, sums[e]);
#else
    for (int i = 0; i < n; i++) FN(covered)(ctx, x + i, y, out + i * DST_CN);
#endif
}

INLINE void FN(covered_run)(CTX, int x, int y, const int n, DST_T *out) { FN(in_pieces)(ctx, x, y, n, out); }
#endif
