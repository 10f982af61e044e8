// Reading a matrix in runs of LOAD_N, which start at multiples of that. Where rows do too, a GPU loads a run at once,
// without the shifts of SRC_RUN. Needs: OWN(name), READ, PEEK, READ_T, LOAD_N, and ROW_AT if it lies in memory.
#if defined(ROW_AT) && LOAD_N > 1 && !LOOPS
#define WORD_T PASTE(STORED(READ_T), LOAD_N)
#endif

// Whether `read` may be told that the rows are aligned.
INLINE bool OWN(aligned)(CTX)
{
#ifdef WORD_T
    return ((size_t)(ROW_AT(0)) | (size_t)(ROW_AT(1))) % sizeof(WORD_T) == 0;
#else
    return true;
#endif
}

INLINE void OWN(read)(CTX, const bool aligned, int x, int y, WORK_T *out)
{
#ifdef WORD_T
    if (aligned) {
        union { WORD_T whole; STORED(READ_T) element[LOAD_N]; } run;
        run.whole = *(__global const WORD_T *)((__global const STORED(READ_T) *)(ROW_AT(y)) + x);
        EACH(i, LOAD_N) out[i] = UNPACK(READ_T, run.element[i]);
        return;
    }
#endif
#if LOOPS && LOAD_N > 1
    WORK_T spare[LOAD_N];
    PASTE(vstore, LOAD_N)(PASTE(vload, LOAD_N)(0, PEEK(x, y, LOAD_N, spare)), 0, out);
#else
    EACH(i, LOAD_N) READ(x + i, y, out + i);
#endif
}

// Has a CPU's cache load a run, while other work goes on.
INLINE void OWN(expect_run)(CTX, int x, int y)
{
#ifdef ROW_AT
    PREFETCH((__global const STORED(READ_T) *)(ROW_AT(y)) + x);
#endif
}

#undef WORD_T
#undef OWN
#undef READ
#undef PEEK
#undef READ_T
#undef ROW_AT
#undef LOAD_N
