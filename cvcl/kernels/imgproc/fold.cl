// How a window's values become one (FOLD), and how that becomes a result (FINISH). Needs WORK_T.
#include "core/pairs.h"

#define SUM 0
#define LEAST 1
#define GREATEST 2
#define NEUTRAL (FOLD == SUM ? 0 : FOLD == LEAST ? HIGHEST(WORK_T) : LOWEST(WORK_T))

#define KEEP 0
#define SHIFT_DOWN 1
#define ADD_DELTA 2
#define DIVIDE 3
#define SCALE 4

INLINE WORK_T FN(fold)(WORK_T a, WORK_T b)
{
#if PAIRS && FOLD != SUM
    return FOLD == LEAST ? pair_min(a, b) : pair_max(a, b);
#else
    return FOLD == SUM ? a + b : FOLD == LEAST ? MIN(a, b) : MAX(a, b);
#endif
}

INLINE WORK_T FN(weigh)(WORK_T total, WORK_T value, WORK_T weight)
{
#if IS_FLOAT(WORK_T)
    return FMA(WORK_T, value, weight, total);
#else
    return total + value * weight;
#endif
}

INLINE DST_T FN(finish)(CTX, WORK_T total)
{
#if FINISH == KEEP
    return total;
#elif FINISH == SHIFT_DOWN
    return (WORK_T)(total + ((WORK_T)1 << (FRACTION - 1))) >> FRACTION;
#elif FINISH == ADD_DELTA
    return SAT(DST_T, WORK_T, total + ARG(delta));
#elif FINISH == DIVIDE
    return (total * ARG(inverse) + ARG(rounding)) >> 24;
#else
    return SAT(DST_T, SCALE_T, (SCALE_T)total * ARG(scale));
#endif
}
