// The bilateral filter. Weights are powers of two: ARG(space) and ARG(colour) scale squared distances to exponents.
#define LONGEST RUN
#include "imgproc/extended.cl"

INLINE float FN(power_of_two)(float exponent)
{
#if LOOPS
    // exp2 does not vectorise. Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
    exponent = exponent > -100 ? exponent : -100;
    const float shifted = exponent + 0x1.8p23f, f = exponent - (shifted - 0x1.8p23f);
    float power = FMA(float, f, 0.00134004321f, 0.00967603666f);
    power = FMA(float, FMA(float, FMA(float, power, f, 0.0555032721f), f, 0.240221074f), f, 0.693147188f);
    return as_float(as_uint(FMA(float, power, f, 1.0f)) + (as_uint(shifted) << 23));
#else
    return exp2(exponent);
#endif
}

// Only differences are used, so a uchar may carry an offset, which spares GPUs a slow conversion.
INLINE float FN(level)(SRC_T value)
{
#if IS_FLOAT(SRC_T)
    return value;
#else
    return as_float(0x4b000000u | value);
#endif
}

INLINE void FN(bilateral_run)(CTX, int x, int y, const int n, DST_T *out)
{
    const int radius = ARG(radius);
    SRC_T middle[RUN * SRC_CN] RUN_ALIGNED, line[RUN * SRC_CN] RUN_ALIGNED;
    float centres[SRC_CN][RUN] RUN_ALIGNED, sums[SRC_CN][RUN] RUN_ALIGNED, weights[RUN] RUN_ALIGNED;
    float colours[RUN] RUN_ALIGNED;
    FN(extended_run)(ctx, x, y, n, middle);
    FOR_RUN(i, n, RUN) {
        // As in cv2, a NaN pixel has no weight, and is itself replaced by a mean of its neighbours.
        bool known = true;
        EACH(c, SRC_CN) known &= middle[i * SRC_CN + c] == middle[i * SRC_CN + c];
        EACH(c, SRC_CN) centres[c][i] = known ? FN(level)(middle[i * SRC_CN + c]) : 0, sums[c][i] = 0;
        weights[i] = known;
        colours[i] = known ? ARG(colour) : 0;
    }
    for (int dy = -radius; dy <= radius; dy++) {
        const int reach = TABLE(reaches)[dy + radius];
        for (int dx = -reach; dx <= reach; dx++) {
            if (!(dx | dy)) continue;
            const float space = (dx * dx + dy * dy) * ARG(space);
            FN(extended_run)(ctx, x + dx, y + dy, n, line);
            FOR_RUN(i, n, RUN) {
                float steps[SRC_CN], distance = 0;
                EACH(c, SRC_CN) {
                    steps[c] = FN(level)(line[i * SRC_CN + c]) - centres[c][i];
                    const float size = as_float(as_uint(steps[c]) & 0x7fffffff);
                    distance = c ? distance + size : size;
                }
                const bool counts = !IS_FLOAT(SRC_T) || distance < INFINITY;
                const float colour = IS_FLOAT(SRC_T) ? colours[i] : ARG(colour);
                const float weight = counts ? FN(power_of_two)(FMA(float, distance * colour, distance, space)) : 0;
                weights[i] += weight;
                EACH(c, SRC_CN) sums[c][i] = FMA(float, counts ? steps[c] : 0, weight, sums[c][i]);
            }
        }
    }
    FOR_RUN(i, n, RUN) {
        const float inverse = 1 / weights[i];
        EACH(c, SRC_CN) out[i * SRC_CN + c] = SAT(DST_T, float, centres[c][i] - FN(level)(0) + sums[c][i] * inverse);
    }
}

INLINE void FN(bilateral)(CTX, int x, int y, DST_T *out)
{
    FN(bilateral_run)(ctx, x, y, 1, out);
}
