// CPU compilers shuffle badly at a stride of several pixels. It is faster to compute every column, then thin them.
#define THINS (LOOPS && DST_CN > 1 && DST_CN <= 4)

#if THINS
// Copies n pixels that lie `step` apart.
INLINE void FN(thin)(const DST_T *columns, const int step, const int n, DST_T *out)
{
    ANYWHERE(Pixel, DST_T element[DST_CN + DST_CN % 2]);
    PRAGMA(clang loop vectorize(disable) unroll_count(8)) for (size_t i = 0; i + 1 < n; i++)
        *(Pixel *)(out + i * DST_CN) = *(const Pixel *)(columns + i * step * DST_CN);
    if (n) { EACH(c, DST_CN) out[(n - 1) * DST_CN + c] = columns[(n - 1) * step * DST_CN + c]; }
}
#endif
