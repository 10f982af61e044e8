// The index of the first zero, or LONG_MAX.
INLINE void FN(first_zero_start)(long *total) { *total = LONG_MAX; }

INLINE void FN(first_zero_merge)(long *total, const long *other) { *total = MIN(*total, *other); }

INLINE void FN(first_zero_add)(CTX, long *total, const SRC_T *run, const int n, long index)
{
    int first = RUN;
    FOR_RUN(i, n, RUN) {
        const int if_zero = run[i] ? RUN : i;
        first = MIN(first, if_zero);
    }
    if (first < RUN) *total = MIN(*total, index + first);
}
