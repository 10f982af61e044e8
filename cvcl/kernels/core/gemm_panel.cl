// Moving one operand's panel, SIDE by BK, through registers into local memory, where it lies as [k][side].
// Needs: OWN(name), SIDE, LOAD_N, K_ALONG (whether k runs along the source's rows) and BY_SIDE (to lie as [side][k]).

// Neighbouring work-items read neighbouring runs; along k only eight elements, which then fall in different banks.
#if K_ALONG
#define ALONG MAX((LOOPS ? 1 : MIN(MIN(BK, 8) / LOAD_N, GROUP)), GROUP / SIDE)
#define RUNS (BK / LOAD_N / ALONG)
#else
#define ALONG MAX((LOOPS ? 1 : MIN(MIN(SIDE / LOAD_N, 32), GROUP)), GROUP / BK)
#define RUNS (SIDE / LOAD_N / ALONG)
#endif
#define LINES (SIDE * BK / GROUP / LOAD_N / RUNS)
// A work-item's runs lie this far from its first.
#define RUN_AT(run) ((run) * ALONG * LOAD_N)
#define LINE_AT(line) ((line) * (GROUP / ALONG))
#define FIRST_RUN ((int)(item % ALONG) * LOAD_N)
#define FIRST_LINE ((int)(item / ALONG))

// Places past `size` hold anything, and their results are dropped. Places before `first_k` count as zero.
INLINE void OWN(fetch)(
    CTX, const bool aligned, uint item, int top, int start, int size, int k0, const bool partial, int first_k,
    WORK_T *held)
{
    PANEL_LOOP(line, LINES) PANEL_LOOP(run, RUNS) {
        const int x = FIRST_RUN + RUN_AT(run), y = FIRST_LINE + LINE_AT(line), k = k0 + (K_ALONG ? x : y);
        const int side = K_ALONG ? MIN(start + y, size - 1) : MIN(start + x, (size - 1) & -LOAD_N);
        WORK_T *out = held + (line * RUNS + run) * LOAD_N;
        if (partial && k + (K_ALONG ? LOAD_N : 1) <= first_k) {
            EACH(i, LOAD_N) out[i] = 0;
        } else {
            OWN(read)(ctx, aligned, K_ALONG ? k : side, top + (K_ALONG ? side : k), out);
            if (partial && K_ALONG) { EACH(i, LOAD_N) out[i] = k + i < first_k ? 0 : out[i]; }
        }
    }
}

INLINE void OWN(expect)(CTX, uint item, int top, int start, int k0)
{
    PANEL_LOOP(line, LINES) PANEL_LOOP(run, RUNS) {
        const int x = FIRST_RUN + RUN_AT(run), y = FIRST_LINE + LINE_AT(line);
        OWN(expect_run)(ctx, x + (K_ALONG ? k0 : start), top + y + (K_ALONG ? start : k0));
    }
}

INLINE void OWN(place)(uint item, const WORK_T *held, __local WORK_T *panel)
{
    const int x_step = K_ALONG && !BY_SIDE ? SIDE + PAD : 1;
    const int y_step = BY_SIDE ? A_SIDE_STEP : K_ALONG ? 1 : SIDE + PAD;
    panel += FIRST_RUN * x_step + FIRST_LINE * y_step;
    PANEL_LOOP(line, LINES) PANEL_LOOP(run, RUNS) {
        const WORK_T *in = held + (line * RUNS + run) * LOAD_N;
        __local WORK_T *to = panel + (RUN_AT(run) * x_step + LINE_AT(line) * y_step);
#if K_ALONG || LOAD_N == 1
        EACH(i, LOAD_N) to[i * x_step] = in[i];
#else
        *(__local PASTE(WORK_T, LOAD_N) *)to = PASTE(vload, LOAD_N)(0, in);
#endif
    }
}

#undef ALONG
#undef RUNS
#undef OWN
#undef SIDE
#undef BY_SIDE
#undef K_ALONG
#undef LOAD_N
