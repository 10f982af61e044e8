// The total is the largest -x, -y, x and y of the non-zero pixels.

INLINE void FN(extent_start)(int *total) { EACH(k, 4) total[k] = INT_MIN; }

INLINE void FN(extent_merge)(int *total, const int *other) { EACH(k, 4) total[k] = MAX(total[k], other[k]); }

#if LOOPS
// How many of `count` pixels are zero before the first that is not, going right or with `step` -1 left.
INLINE int FN(margin)(const SRC_T *first, int count, const int step)
{
    int at = 0;
    for (; at + 64 <= count; at += 64) {
        const uchar *block = (const uchar *)first + (step > 0 ? at : -at - 63);
        const ulong2 any = as_ulong2(vload16(0, block) | vload16(1, block) | vload16(2, block) | vload16(3, block));
        if (any.x | any.y) break;
    }
    while (at + 8 <= count && !as_ulong(vload8(0, (const uchar *)first + (step > 0 ? at : -at - 7)))) at += 8;
    while (at < count && !first[at * step]) at++;
    return at;
}
#endif

INLINE void FN(extent_add)(CTX, int *total, const SRC_T *run, const int n, long index)
{
#if !LOOPS
    uchar any = 0;
    FOR_RUN(i, n, RUN) any |= run[i];
    if (!any) return;
#endif
    // Packed rows are read as one, so a run may hold parts of several. Pixel i lies in column x + i.
    int y = (uint)index / (uint)ARG(cols);
    for (int x = (uint)index - y * ARG(cols); x + n > 0; x -= ARG(cols), y++) {
#if LOOPS
        const int from = MAX(-x, 0), to = MIN(ARG(cols) - x, n), first = from + FN(margin)(run + from, to - from, 1);
        const int left = -first, right = first < to ? to - 1 - FN(margin)(run + to - 1, to - first, -1) : -1;
#else
        int left = INT_MIN, right = INT_MIN;
        FOR_RUN(i, n, RUN) {
            const bool counts = ((uint)(x + i) < (uint)ARG(cols)) & (run[i] != 0);
            const int leftward = counts ? -i : INT_MIN, rightward = counts ? i : INT_MIN;
            left = MAX(left, leftward), right = MAX(right, rightward);
        }
#endif
        if (right < 0) continue;
        const int found[4] = {left - x, -y, right + x, y};
        FN(extent_merge)(total, found);
    }
}
