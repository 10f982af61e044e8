// Moving one operand's panel, SIDE by BK, through registers into local memory, where it lies as [k][side].
// Needs: PANEL(name), SIDE, K_ALONG (whether k runs along the source's rows), LOAD_N, READ and READ_RUN; BY_SIDE (to
// lie as [side][k] instead); and STORED_ROW if the source lies in memory.

// Neighbouring work-items read neighbouring runs; along k only eight elements, which then fall in different banks.
#if K_ALONG
#define ALONG MAX((LOOPS ? 1 : MIN(MIN(BK, 8) / LOAD_N, GROUP)), GROUP / SIDE)
#define RUNS (BK / LOAD_N / ALONG)
#else
#define ALONG MAX((LOOPS ? 1 : MIN(MIN(SIDE / LOAD_N, 32), GROUP)), GROUP / BK)
#define RUNS (SIDE / LOAD_N / ALONG)
#endif
#define LINES (SIDE * BK / GROUP / LOAD_N / RUNS)
#define RUN_AT(item, run) (((item) % ALONG + (run) * ALONG) * LOAD_N)
#define LINE_AT(item, line) ((item) / ALONG + (line) * (GROUP / ALONG))

// Places past `size` hold anything, and their results are dropped. Places before `first_k` count as zero.
INLINE void PANEL(fetch)(
    CTX, uint item, int top, int start, int size, int k0, const bool partial, int first_k, WORK_T *held)
{
    PANEL_LOOP(line, LINES) PANEL_LOOP(run, RUNS) {
        const int x = RUN_AT(item, run), y = LINE_AT(item, line), k = k0 + (K_ALONG ? x : y);
        const int side = K_ALONG ? MIN(start + y, size - 1) : MIN(start + x, (size - 1) & -LOAD_N);
        WORK_T *out = held + (line * RUNS + run) * LOAD_N;
        if (partial && k + (K_ALONG ? LOAD_N : 1) <= first_k) {
            EACH(i, LOAD_N) out[i] = 0;
        } else if (LOAD_N == 1) {
            READ(K_ALONG ? k : side, top + (K_ALONG ? side : k), out);
        } else {
            READ_RUN(K_ALONG ? k : side, top + (K_ALONG ? side : k), LOAD_N, out);
            if (partial && K_ALONG) { EACH(i, LOAD_N) out[i] = k + i < first_k ? 0 : out[i]; }
        }
    }
}

// Has a CPU's cache load what `fetch` will read for a panel, while other work goes on.
INLINE void PANEL(expect)(CTX, uint item, int top, int start, int k0)
{
#if LOOPS && defined(STORED_ROW)
    PANEL_LOOP(line, LINES) PANEL_LOOP(run, RUNS) {
        const int x = RUN_AT(item, run) + (K_ALONG ? k0 : start), y = LINE_AT(item, line) + (K_ALONG ? start : k0);
        PREFETCH((__global const WORK_T *)(STORED_ROW(top + y)) + x);
    }
#endif
}

INLINE void PANEL(place)(uint item, const WORK_T *held, __local WORK_T *panel)
{
    PANEL_LOOP(line, LINES) PANEL_LOOP(run, RUNS) {
        const WORK_T *in = held + (line * RUNS + run) * LOAD_N;
#if K_ALONG && BY_SIDE
        EACH(i, LOAD_N) panel[LINE_AT(item, line) * A_SIDE_STEP + RUN_AT(item, run) + i] = in[i];
#elif K_ALONG
        EACH(i, LOAD_N) panel[(RUN_AT(item, run) + i) * (SIDE + PAD) + LINE_AT(item, line)] = in[i];
#elif LOAD_N == 1
        panel[LINE_AT(item, line) * (SIDE + PAD) + RUN_AT(item, run)] = in[0];
#else
        __local WORK_T *to = panel + LINE_AT(item, line) * (SIDE + PAD) + RUN_AT(item, run);
        *(__local PASTE(WORK_T, LOAD_N) *)to = PASTE(vload, LOAD_N)(0, in);
#endif
    }
}

#undef ALONG
#undef RUNS
#undef PANEL
#undef SIDE
#undef BY_SIDE
#undef STORED_ROW
#undef K_ALONG
#undef LOAD_N
#undef READ
#undef READ_RUN
