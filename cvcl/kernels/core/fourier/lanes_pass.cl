// One pass of radix R, in place, over blocks of `span` elements. It leaves each block's outputs in R shorter blocks.
// `backwards` is its transpose, which joins such blocks.
INLINE void OWN(pass)(__local Complex *line, int length, int span, __global const Pair *twiddles, const bool backwards)
{
    const int step = span / R;
    for (int block = 0; block < length; block += span) {
        for (int j = 0; j < step; j++) {
            __local Complex *at = line + block + j;
            __global const Pair *roots = twiddles + j * (R - 1);
            Complex v[R];
            UNROLL for (int r = 0; r < R; r++) v[r] = at[r * step];
            if (j && backwards) { UNROLL for (int r = 1; r < R; r++) v[r] = turned(v[r], roots[r - 1]); }
            OWN(butterfly)(v);
            if (j && !backwards) { UNROLL for (int r = 1; r < R; r++) v[r] = turned(v[r], roots[r - 1]); }
            UNROLL for (int r = 0; r < R; r++) at[r * step] = v[r];
        }
    }
}
