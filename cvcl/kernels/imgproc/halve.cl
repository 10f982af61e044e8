// Halves an image of integers in registers, a row at a time, and rounds ties up.
#include "core/pairs.h"

#define HALVES (WIDE && !IS_FLOAT(SRC_T))
#if HALVES
// Pixel i weighs `count` columns from `first` + 2i on, in each of `rows`. The weights serve both axes, and sum to 16.
INLINE void FN(halve)(CTX, int first, const int *rows, const int count, const int *weights, const int n, DST_T *out)
{
    const int length = 2 * n - 2 + count;
    int sums[RUN * SRC_CN];
    EACH(e, RUN * SRC_CN) sums[e] = 128;
    EACH(k, count) {
        SRC_T row[(2 * RUN + 3) * SRC_CN];
        SRC_RUN(first, rows[k], length, row);
        FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) {
            const int start = 2 * e - e % SRC_CN;
#if PTX >= 61 && BYTES(SRC_T) == 1
            EACH(word, ((count - 1) * SRC_CN + 3) / 4 + 1) {
                uint factors = 0;
                EACH(j, count) {
                    const int at = start % 4 + j * SRC_CN;
                    factors |= at / 4 == word ? weights[j] * weights[k] << at % 4 * 8 : 0;
                }
                if (factors) sums[e] = dot_four(word_of(row, length * SRC_CN, start / 4 + word), factors, sums[e]);
            }
#else
            EACH(j, count) sums[e] += row[start + j * SRC_CN] * (weights[j] * weights[k]);
#endif
        }
    }
#if PTX && BYTES(SRC_T) == 1 && RUN * SRC_CN % 4 == 0
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) out[e] = packed_bytes(sums + e / 4 * 4, 1) >> e % 4 * 8;
#else
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) out[e] = sums[e] >> 8;
#endif
}
#endif
