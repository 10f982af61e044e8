// Joins two to four planes, RUN apart, into pixels, for compilers that do not vectorise stores with a stride.
#define FROM_PAIR(j, k) ((16 * k + j) % DST_CN % 2 * 16 + (16 * k + j) / DST_CN % 16)
#define FROM_EITHER(j, k) ((16 * k + j) % DST_CN / 2 * 16 + j)
#define PLANE(c) SIXTEEN_AT(planes + MIN(c, DST_CN - 1) * RUN + i)
#define PUT_SIXTEEN(k) \
    if (k < DST_CN) SIXTEEN_AT(out + i * DST_CN + 16 * k) = \
        SHUFFLE(SHUFFLE(a, b, FROM_PAIR, k), SHUFFLE(c, d, FROM_PAIR, k), FROM_EITHER, k)

INLINE void FN(interleave)(const DST_T *planes, const int n, DST_T *out)
{
    long i = 0;
#if SHUFFLES
    SIXTEEN_OF(DST_T);
    for (; i + 16 <= n; i += 16) {
        const Sixteen a = PLANE(0), b = PLANE(1), c = PLANE(2), d = PLANE(3);
        PUT_SIXTEEN(0);
        PUT_SIXTEEN(1);
        PUT_SIXTEEN(2);
        PUT_SIXTEEN(3);
    }
#endif
    for (; i < n; i++) { EACH(c, DST_CN) out[i * DST_CN + c] = planes[c * RUN + i]; }
}
