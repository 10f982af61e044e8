// The stages of template matching that the engine's skeletons run.
#include "imgproc/match/match.h"
#include "imgproc/match/weight.cl"
#define FACTS(table, c) ((__global const MatchFacts *)(table))[c]

#if defined(USE_image_plane)
// One channel about its centre, or the square of that, padded with zeros.
INLINE void FN(image_plane)(CTX, int x, int y, DST_T *out)
{
    const bool inside = x < ARG(cols) && y < ARG(rows);
    const long at = inside ? ((long)y * ARG(cols) + x) * ARG(cn) + ARG(channel) : 0;
    const float value = TABLE(image)[at] - FACTS(TABLE(facts), ARG(channel)).centre;
    *out = !inside ? 0 : ARG(power) == 2 ? value * value : value;
}

#elif defined(USE_template_plane)
// w, w^2, or w^2 times the template about its mean, for a `power` of 1, 2 or 3; padded with zeros.
INLINE void FN(template_plane)(CTX, int x, int y, DST_T *out)
{
    *out = 0;
    if (x >= ARG(cols) || y >= ARG(rows)) return;
    const int i = y * ARG(cols) + x, c = ARG(channel);
    const float w = WEIGHT(i, c), value = TABLE(templ)[(long)i * ARG(cn) + c] - FACTS(TABLE(facts), c).mean;
    *out = ARG(power) == 1 ? w : ARG(power) == 2 ? w * w : w * w * value;
}

#elif defined(USE_total)
INLINE DST_T FN(total)(SRC_T a, SRC1_T b) { return a + b; }

#elif defined(USE_correlate)
// The correlation of the image about its centre with the template about its mean, tap by tap.
#define TAP_AT(dx, dy, c) (TABLE(templ)[((dy) * ARG(cols) + (dx)) * SRC_CN + c] - FACTS(TABLE(facts), c).mean)

INLINE void FN(correlate)(CTX, int x, int y, DST_T *out)
{
    *out = 0;
    for (int dy = 0; dy < ARG(rows); dy++) {
        for (int left = 0; left < ARG(cols); left += TAPS) {
            EACH(c, SRC_CN) {
                for (int dx = left; dx < MIN(left + TAPS, ARG(cols)); dx++) {
                    SRC_T pixel[SRC_CN];
                    SRC(x + dx, y + dy, pixel);
                    *out = FMA(float, pixel[c] - FACTS(TABLE(facts), c).centre, TAP_AT(dx, dy, c), *out);
                }
            }
        }
    }
}

INLINE void FN(correlate_run)(CTX, int x, int y, const int n, DST_T *out)
{
    FOR_RUN(i, n, RUN) out[i] = 0;
    for (int dy = 0; dy < ARG(rows); dy++) {
        for (int left = 0; left < ARG(cols); left += TAPS) {
            SRC_T pixels[(RUN + TAPS - 1) * SRC_CN] RUN_ALIGNED;
            SRC_RUN(x + left, y + dy, n + TAPS - 1, pixels);
            EACH(c, SRC_CN) {
                float plane[RUN + TAPS - 1] RUN_ALIGNED;
                const float centre = FACTS(TABLE(facts), c).centre;
                FOR_RUN(i, n + TAPS - 1, RUN + TAPS - 1) plane[i] = pixels[i * SRC_CN + c] - centre;
                UNROLL for (int k = 0; k < TAPS; k++) {
                    if (left + k >= ARG(cols)) continue;
                    const float tap = TAP_AT(left + k, dy, c);
                    FOR_RUN(i, n, RUN) out[i] = FMA(float, plane[i + k], tap, out[i]);
                }
            }
        }
    }
}

#elif defined(USE_masked_channel)
// Adds a channel to the terms, given the correlations of its image with w^2 T, w and w^2, and of its square with w^2.
INLINE void FN(masked_channel)(const float *before, const float *products, const float *by_weight,
                               const float *by_weight2, const float *squares, float *out, int channel,
                               __global const float *table)
{
    const MatchFacts facts = FACTS(table, channel);
    MatchTerms terms = {before[0], before[1], before[2], before[3], before[4], before[5]};
    // A transform's noise is in proportion to the whole image, and would pass for detail in flat or black windows.
    const float noise = 8 * FLT_EPSILON * (*squares + facts.weight2 * facts.spread);
    float mean = facts.weight == 0 ? 0 : *by_weight / facts.weight, rest = *by_weight2 - mean * facts.weight2;
    const float variance = *squares - mean * (*by_weight2 + rest);
    const bool flat = variance <= noise;
    mean += facts.centre;
    terms.covariance += *products;
    terms.variance += flat ? 0 : variance;
    const bool black = flat && mean * mean * facts.weight2 <= noise;
    match_channel(&terms, facts, METHOD, black ? 0 : mean, flat ? 0 : rest);
    const float all[] = {terms.covariance, terms.variance,          terms.extra,
                         terms.image2,     terms.template_variance, terms.template2};
    EACH(i, 6) out[i] = all[i];
}

#else
INLINE void FN(masked_score)(const float *all, float *out)
{
    *out = match_score((MatchTerms){all[0], all[1], all[2], all[3], all[4], all[5]}, METHOD, true);
}
#endif
