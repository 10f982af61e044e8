#include "core/precise.h"

// Folds each `span` rows (DOWN) or pixels of a row into one. A line is what gives one run of results: a run of columns,
// or a row. A group takes several lines, and shares each among 2^`log_lanes` work-items.
#define IS(macro, name) (PASTE(CODE_, macro) == CODE_##name)
#define CODE_KEEP 1
#define CODE_VALUE 2
#define CODE_ABSOLUTE 3
#define CODE_SQUARE 4
#define CODE_ADD 5
#define CODE_MULTIPLY 6
#define CODE_LESSER 7
#define CODE_GREATER 8
#define CODE_LOG_ADD 9
#define CODE_SCALE 10
#define CODE_ROOT 11
#define CODE_LOG 12
#define CODE_LOW_WORD 13
#define IS_TOTAL (IS(OP, ADD) || IS(OP, MULTIPLY))

#define ELEMENTS (LENGTH * SRC_CN)
#define RESULTS (DOWN ? ELEMENTS : SRC_CN)
// An odd pitch spreads the work-items over the banks of local memory.
#define PITCH (RESULTS | 1)
// A lone work-item keeps its totals in memory, and visits them once for this many runs.
#define AT_ONCE (GROUP == 1 && LOOPS && DOWN ? 4 : 1)

#if ROW_SUMS
#undef RUN
#define RUN LENGTH
#define MASKED 0
#define PIVOTED 0
#define LANES SRC_CN
#define SQUARES IS(TERM, SQUARE)
#define PLAIN (!SQUARES)
#define SUM_T WORK_T
#define SQUARE_T WORK_T
#include "core/run_sums.cl"
#endif

INLINE WORK_T FN(neutral)(void)
{
#if IS_TOTAL
    return P_OF(WORK_T, uchar, IS(OP, MULTIPLY));
#elif IS_FLOAT(WORK_T) && !IS(OP, LOG_ADD)
    return NAN;
#else
    return IS(OP, LESSER) ? HIGHEST(WORK_T) : LOWEST(WORK_T);
#endif
}

INLINE WORK_T FN(term)(SRC_T value)
{
#if IS(TERM, KEEP)
    return value;
#else
    const WORK_T wide = P_OF(WORK_T, SRC_T, value);
    if (IS(TERM, SQUARE)) return P_MUL(WORK_T, wide, wide);
    return IS(TERM, ABSOLUTE) && value < 0 ? P_SUB(WORK_T, 0, wide) : wide;
#endif
}

INLINE WORK_T FN(combine)(WORK_T a, WORK_T b)
{
#if IS_TOTAL
    return IS(OP, ADD) ? P_ADD(WORK_T, a, b) : P_MUL(WORK_T, a, b);
#elif IS(OP, LOG_ADD)
    return a == b ? a + log((WORK_T)2) : MAX(a, b) + log1p(exp(-fabs(a - b)));
#else
    return (IS(OP, LESSER) ? b < a : b > a) | (a != a) ? b : a;
#endif
}

INLINE DST_T FN(finish)(CTX, WORK_T total)
{
#if IS(FINISH, KEEP)
    return total;
#elif IS(FINISH, LOW_WORD)
    return total & INT_MAX;
#elif IS(FINISH, SCALE)
    return SAT(DST_T, FLOAT_T, P_AS(WORK_T, FLOAT_T, total) * ARG(scale));
#elif IS(FINISH, ROOT)
    return P_AS(WORK_T, DST_T, P_SQRT(WORK_T, total));
#elif IS(FINISH, LOG)
    return SAT(DST_T, FLOAT_T, log(P_AS(WORK_T, FLOAT_T, total)));
#elif IS_TOTAL
    return P_AS(WORK_T, DST_T, total);
#else
    return SAT(DST_T, WORK_T, total);
#endif
}

// Stores result `e` of the lines from `line` on.
INLINE void FN(put)(CTX, int segment, int line, int e, WORK_T total)
{
    const int pixel = (DOWN ? line * LENGTH : line) + e / SRC_CN;
    const long at = DOWN ? (long)segment * DST_COLS + pixel : (long)pixel * DST_COLS + segment;
    if (pixel < (DOWN ? DST_COLS : DST_ROWS)) DST[at * SRC_CN + e % SRC_CN] = PACK(DST_T, FN(finish)(ctx, total));
}

KERNEL
{
    CONTEXT;
    const int item = get_local_id(0), lanes = 1 << ARG(log_lanes), lines = GROUP >> ARG(log_lanes);
    const int segment = (uint)get_group_id(0) / ARG(blocks), first = (get_group_id(0) - segment * ARG(blocks)) * lines;
    // Neighbouring work-items read neighbouring memory.
    const int lane = DOWN ? item / lines : item & (lanes - 1), line = DOWN ? item % lines : item >> ARG(log_lanes);
    const int start = segment * ARG(span), end = start + min(ARG(span), (DOWN ? SRC_ROWS : SRC_COLS) - start);
    const int left = DOWN ? (first + line) * LENGTH : start, width = min(LENGTH, (DOWN ? SRC_COLS : end) - left);
    const int used = ROW_SUMS ? 1 : WIDE ? LENGTH : width, step = lanes * (DOWN ? 1 : LENGTH);

    WORK_T totals[ELEMENTS] RUN_ALIGNED;
    SRC_T spare[AT_ONCE][ELEMENTS] RUN_ALIGNED;
    FOR_RUN(e, used * SRC_CN, ELEMENTS) totals[e] = FN(neutral)();
    if (DOWN ? width > 0 : first + line < SRC_ROWS) {
        int at = start + lane * (DOWN ? 1 : LENGTH);
#if AT_ONCE > 1
        for (; end - at >= AT_ONCE; at += AT_ONCE) {
            const SRC_T *runs[AT_ONCE];
            EACH(k, AT_ONCE) runs[k] = SRC_PEEK(left, at + k, used, spare[k]);
            FOR_RUN(e, used * SRC_CN, ELEMENTS) {
                WORK_T total = totals[e];
                UNROLL for (int k = 0; k < AT_ONCE; k++) total = FN(combine)(total, FN(term)(runs[k][e]));
                totals[e] = total;
            }
        }
#endif
        for (; at < end; at += step) {
            const int n = DOWN ? used : min(LENGTH, end - at);
            const SRC_T *run = SRC_PEEK(DOWN ? left : at, DOWN ? at : first + line, WIDE ? LENGTH : n, spare[0]);
#if ROW_SUMS
            WORK_T sums[2][SRC_CN];
            FN(run_sums)(run, n, 0, sums[0], sums[1]);
            EACH(c, SRC_CN) totals[c] = FN(combine)(totals[c], sums[SQUARES][c]);
#else
            FOR_RUN(e, n * SRC_CN, ELEMENTS) totals[e] = FN(combine)(totals[e], FN(term)(run[e]));
#endif
        }
    }
    if (!DOWN && !ROW_SUMS) {
        UNROLL for (int half_run = LENGTH / 2; half_run; half_run /= 2) {
            FOR_RUN(e, min(half_run, used - half_run) * SRC_CN, half_run * SRC_CN)
                totals[e] = FN(combine)(totals[e], totals[e + half_run * SRC_CN]);
        }
    }
#if GROUP == 1 && LOOPS && DOWN
    __global STORED(DST_T) *to = DST + ((long)segment * DST_COLS + left) * SRC_CN;
    FOR_RUN(e, width * SRC_CN, ELEMENTS) to[e] = PACK(DST_T, FN(finish)(ctx, totals[e]));
#elif GROUP == 1
    for (int e = 0; e < (DOWN ? used : 1) * SRC_CN; e++) FN(put)(ctx, segment, first, e, totals[e]);
#else
    __local WORK_T shared[GROUP * PITCH];
    EACH(e, RESULTS) shared[(lane * lines + line) * PITCH + e] = totals[e];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int e = item; e < lines * RESULTS; e += GROUP) {
        __local const WORK_T *from = shared + e / RESULTS * PITCH + e % RESULTS;
        WORK_T total = from[0];
        for (int k = 1; k < lanes; k++) total = FN(combine)(total, from[k * lines * PITCH]);
        FN(put)(ctx, segment, first, e, total);
    }
#endif
}
