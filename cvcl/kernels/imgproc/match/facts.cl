// A group finds the MatchFacts of one channel.
#include "imgproc/match/match.h"
#include "imgproc/match/sum.cl"
#include "imgproc/match/weight.cl"
#define SIDE 16

// Adds up four sums over the group.
INLINE float4 group_total(__local float4 *shared, const Sum *own)
{
    const int id = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[id] = (float4)(rounded(own[0]), rounded(own[1]), rounded(own[2]), rounded(own[3]));
    for (int step = GROUP / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step) shared[id] += shared[id + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[0];
}

INLINE float sample(CTX, int i, int c)
{
    const long x = (i % SIDE * 2 + 1L) * ARG(cols) / (2 * SIDE), y = (i / SIDE * 2 + 1L) * ARG(rows) / (2 * SIDE);
    const float value = TABLE(image)[(y * ARG(cols) + x) * ARG(cn) + c];
    return isfinite(value) ? value : 0;
}

KERNEL
{
    CONTEXT;
    __local float4 shared[GROUP];
    const int id = get_local_id(0), c = get_group_id(0);
    // Sums about one of its own pixels give a flat template its mean exactly.
    const float pivot = TABLE(templ)[c];
    Sum first[4] = {0, 0, 0, 0}, second[4] = {0, 0, 0, 0};
    for (long i = id; i < ARG(area); i += GROUP) {
        const float w = WEIGHT(i, c);
        first[0] = plus(first[0], sum_of(w));
        first[1] = plus(first[1], sum_of(w * w));
        first[2] = plus(first[2], sum_of(w * (TABLE(templ)[i * ARG(cn) + c] - pivot)));
    }
    for (int i = id; i < SIDE * SIDE; i += GROUP) first[3] = plus(first[3], sum_of(sample(ctx, i, c)));
    const float4 a = group_total(shared, first);
    const float mean = pivot + (a.x == 0 ? 0 : a.z / a.x), typical = a.w / (SIDE * SIDE);
    const float centre = IS_FLOAT(IMAGE_T) ? typical : rint(typical);

    for (long i = id; i < ARG(area); i += GROUP) {
        const float w = WEIGHT(i, c), value = w * (TABLE(templ)[i * ARG(cn) + c] - mean);
        second[0] = plus(second[0], sum_of(w * value));
        second[1] = plus(second[1], sum_of(value * value));
    }
    for (int i = id; i < SIDE * SIDE; i += GROUP) {
        const float value = sample(ctx, i, c) - centre;
        second[2] = plus(second[2], sum_of(value * value));
    }
    const float4 b = group_total(shared, second);
    if (!id) ((__global MatchFacts *)DST)[c] = (MatchFacts){centre, b.z / (SIDE * SIDE), mean, a.x, a.y, b.x, b.y, 0};
}
