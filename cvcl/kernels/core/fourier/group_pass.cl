// One pass of radix R over a line that THREADS work-items hold in registers. Earlier radices multiply to BEHIND.
#define BEHIND OWN(SPAN)

INLINE void OWN(compute)(CTX, Complex *v, uint thread)
{
    BUTTERFLIES(R) {
#if SLOT > 0
        // The tables of all earlier passes hold BEHIND - RADIX0 roots.
        __global const Pair *roots = PAIRS(twiddles) + (BEHIND - RADIX0) + J % BEHIND;
        Pair w[R];
        UNROLL for (int r = 1; r < R; r++) {
            const int low = r % LOADED_ROOTS;
            w[r] = low && low != r ? product(w[low], w[r - low]) : roots[(r - 1) * BEHIND];
            MINE(R) = turned(MINE(R), w[r]);
        }
#endif
        OWN(butterfly)(v + turn * R);
    }
}

INLINE void OWN(send)(Complex *v, __local Shared *line, uint thread, const int which)
{
    BUTTERFLIES(R) {
        __local Shared *to = line + PLACE(J / BEHIND * BEHIND * R + J % BEHIND);
        UNROLL for (int r = 0; r < R; r++) to[PLACE(r * BEHIND)] = SHARED(MINE(R), which);
    }
}

INLINE void OWN(receive)(Complex *v, __local const Shared *line, uint thread, const int which)
{
    BUTTERFLIES(R) {
        UNROLL for (int r = 0; r < R; r++) {
            const int far = r * (LENGTH / R);
            const Shared value = line[far % RADIX0 ? PLACE(J + far) : PLACE(J) + PLACE(far)];
            UNSHARE(MINE(R), which, value);
        }
    }
}
