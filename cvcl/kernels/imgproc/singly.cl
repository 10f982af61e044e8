// Computes a run's pixels one at a time, but for those in columns `from` to `to`, which a quicker path has done.
INLINE void FN(singly)(CTX, int x, int y, const int n, int from, int to, DST_T *out)
{
    if (x >= from && x + n <= to) return;
    PRAGMA(unroll 1) for (int col = MAX(x, 0);; col++) {
        if (col >= from && col < to) col = to;
        if (col >= MIN(x + n, DST_COLS)) return;
#if WIDE
        // An index that varies would take the run out of registers.
        DST_T pixel[DST_CN];
        GATHER(ctx, col, y, pixel);
        FOR_RUN(i, n, RUN) { EACH(c, DST_CN) out[i * DST_CN + c] = x + i == col ? pixel[c] : out[i * DST_CN + c]; }
#else
        GATHER(ctx, col, y, out + (col - x) * DST_CN);
#endif
    }
}
