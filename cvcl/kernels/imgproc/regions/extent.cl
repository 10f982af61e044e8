// The total is the largest -x, -y, x and y of the non-zero pixels.

INLINE void FN(extent_start)(int *total) { EACH(k, 4) total[k] = INT_MIN; }

INLINE void FN(extent_merge)(int *total, const int *other) { EACH(k, 4) total[k] = MAX(total[k], other[k]); }

INLINE void FN(extent_add)(CTX, int *total, const SRC_T *run, const int n, long index)
{
    uchar any = 0;
    FOR_RUN(i, n, RUN) any |= run[i];
    if (!any) return;
    // Packed rows are read as one, so a run may hold parts of several. Pixel i lies in column x + i.
    int y = (uint)index / (uint)ARG(cols);
    for (int x = (uint)index - y * ARG(cols); x + n > 0; x -= ARG(cols), y++) {
        int left = INT_MIN, right = INT_MIN;
        FOR_RUN(i, n, RUN) {
            const bool counts = ((uint)(x + i) < (uint)ARG(cols)) & (run[i] != 0);
            const int leftward = counts ? -i : INT_MIN, rightward = counts ? i : INT_MIN;
            left = MAX(left, leftward), right = MAX(right, rightward);
        }
        if (right < 0) continue;
        const int found[4] = {left - x, -y, right + x, y};
        FN(extent_merge)(total, found);
    }
}
