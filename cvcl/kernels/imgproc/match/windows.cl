// Each window's sums, by sliding along rows and then down columns: the cost does not depend on the window's size.
// Between the two, a row holds CN + 1 lines: each channel's sums, then the sums of squares over all channels.
#include "imgproc/match/match.h"
#include "imgproc/match/sum.cl"
#define LINE(y, plane) (((long)(y) * (CN + 1) + (plane)) * ARG(stretch) * ARG(stretches))
// A work-item slides along one stretch of a line. On a GPU the stretches are interleaved, CHUNK sums (16 bytes) at a
// time, so that neighbouring work-items write neighbouring words.
#define PLACE(which, x) (WIDE ? ((x) / CHUNK * ARG(stretches) + (which)) * CHUNK + (x) % CHUNK : (x))

#ifdef USE_slide_along
INLINE void take(Sum *sums, __global const IMAGE_T *pixel, const Factor sign)
{
    EACH(c, CN) {
        const Sum value = sum_of(sign * pixel[c]);
        sums[c] = plus(sums[c], value);
        sums[CN] = plus(sums[CN], times(value, pixel[c]));
    }
}

KERNEL
{
    CONTEXT;
    const long y = get_global_id(0) / ARG(stretches);
    const int which = get_global_id(0) % ARG(stretches), first = which * ARG(stretch);
    const int end = first + MIN(ARG(stretch), ARG(cols) - first);
    if (y >= DST_ROWS) return;
    __global const IMAGE_T *row = TABLE(image) + y * (ARG(cols) + ARG(width) - 1) * CN;
    Sum sums[CN + 1];
    EACH(c, CN + 1) sums[c] = 0;
    for (int x = first; x < first + ARG(width) - 1; x++) take(sums, row + x * CN, 1);
    for (int x = first; x < end; x += CHUNK) {
        union { Sum each[CHUNK]; uint4 word; } chunks[CN + 1];
        UNROLL for (int i = 0; i < CHUNK; i++) {
            if (x + i < end) take(sums, row + (x + i + ARG(width) - 1) * CN, 1);
            EACH(c, CN + 1) chunks[c].each[i] = sums[c];
            if (x + i < end) take(sums, row + (x + i) * CN, -1);
        }
        EACH(c, CN + 1) {
            __global Sum *to = (__global Sum *)DST + LINE(y, c) + PLACE(which, x - first);
            if (CHUNK > 1) *(__global uint4 *)to = chunks[c].word;
            else *to = chunks[c].each[0];
        }
    }
}

#else
#if PAIRED
#define ROW_SUM(y, plane, x) ((__global const Sum *)TABLE(row_sums))[LINE(y, plane) + (x)]
#else
#define ROW_SUM(y, plane, x) (Sum)TABLE(row_sums)[LINE(y, plane) + (x)]
#endif

// A work-item takes SPAN columns of a band of rows, and scores each window.
KERNEL
{
    CONTEXT;
    const int across = (ARG(cols) + SPAN - 1) / SPAN, x = get_global_id(0) % across * SPAN;
    const long first = get_global_id(0) / across * ARG(band);
    if (first >= DST_ROWS) return;
    const int end = MIN(first + ARG(band), DST_ROWS), n = SPAN > 1 ? MIN(SPAN, ARG(cols) - x) : 1;
    const int at = PLACE(x / ARG(stretch), x % ARG(stretch));
    const float share = 1 / ((float)ARG(width) * ARG(height));
    Sum sums[CN + 1][SPAN];
    MatchFacts facts[CN];
    EACH(c, CN) facts[c] = ((__global const MatchFacts *)TABLE(facts))[c];
    EACH(c, CN + 1) { FOR_RUN(i, n, SPAN) sums[c][i] = 0; }
    for (int y = first; y < first + ARG(height) - 1; y++) {
        EACH(c, CN + 1) { FOR_RUN(i, n, SPAN) sums[c][i] = plus(sums[c][i], ROW_SUM(y, c, at + i)); }
    }
    for (int y = first; y < end; y++) {
        EACH(c, CN + 1) { FOR_RUN(i, n, SPAN) sums[c][i] = plus(sums[c][i], ROW_SUM(y + ARG(height) - 1, c, at + i)); }
        __global const float *products = TABLE(products) + (long)y * ARG(products_step) + x;
        float scores[SPAN];
        FOR_RUN(i, n, SPAN) {
            MatchTerms terms = {products[i], 0, 0, 0, 0, 0};
            Sum squares = sums[CN][i];
            EACH(c, CN) {
                // Squares about a number near the mean are exact; what is left over is small.
                const Factor near = rounded(sums[c][i]) * share + (IS_FLOAT(IMAGE_T) ? 0 : 0.5f);
                const Sum over = plus(sums[c][i], times(times(sum_of(-near), ARG(width)), ARG(height)));
                squares = plus(squares, times(plus(sums[c][i], over), -near));
                terms.variance -= rounded(over) * rounded(over) * share;
                match_channel(&terms, facts[c], METHOD, near + rounded(over) * share, 0);
            }
            terms.variance += rounded(squares);
            scores[i] = match_score(terms, METHOD, false);
        }
        FOR_RUN(i, n, SPAN) DST[(long)y * ARG(cols) + x + i] = scores[i];
        EACH(c, CN + 1) { FOR_RUN(i, n, SPAN) sums[c][i] = plus(sums[c][i], -ROW_SUM(y, c, at + i)); }
    }
}
#endif
