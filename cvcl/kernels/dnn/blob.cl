// Works on whole pixels, since `swapRB` moves channels. Mean and scale are in the result's order.
INLINE void FN(normalise)(const SRC_T *pixel, DST_T *out, const float *mean, float scale)
{
    EACH(c, DST_CN) {
        const DST_T value = SAT(DST_T, SRC_T, pixel[SWAP && c < 3 ? 2 - c : c]);
        out[c] = IS_FLOAT(DST_T) ? (value - mean[c]) * scale : value;
    }
}
