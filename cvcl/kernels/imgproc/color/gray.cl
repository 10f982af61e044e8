// Needs: BLUE, the source channel that holds blue (0 or 2).
#include "core/pairs.h"

// cv2's weights, which add up to 2^15.
#define WEIGHT(c) ((c) == 1 ? 19235 : (c) == BLUE ? 3735 : (c) == (BLUE ^ 2) ? 9798 : 0)

INLINE void FN(gray)(const SRC_T *pixel, DST_T *out)
{
#if IS_FLOAT(SRC_T)
    out[0] = FMA(float, pixel[BLUE ^ 2], 0.299f, FMA(float, pixel[BLUE], 0.114f, pixel[1] * 0.587f));
#else
    // Doubled, so that the result is a whole byte or two of the sum.
    out[0] = (2u * WEIGHT(0) * pixel[0] + 2u * WEIGHT(1) * pixel[1] + 2u * WEIGHT(2) * pixel[2] + 32768u) >> 16;
#endif
}

#if BYTES(SRC_T) == 1 && SHUFFLES
#include "engine/words.h"
#define WIDENED(j, c) ((j) % 2 ? 64 + (j) : (j) / 16 * 16 + (j) % 16 / 4 * SRC_CN + (c))
#define OUTER(j, k) WIDENED(j + k, (j) % 4)
#define GREEN(j, k) WIDENED(j + k, 1)
#define SHORTS(lane) __builtin_astype(SHUFFLE_BYTES(bytes, (Bytes64)0, lane), Shorts)

// Sixteen pixels, as green plus the weighted distances of blue and red from it.
INLINE void FN(sixteen)(Bytes64 bytes, uchar *out)
{
    typedef short Shorts __attribute__((ext_vector_type(32)));
    typedef int Ints __attribute__((ext_vector_type(32)));
    ANYWHERE(Results, uchar16 all);
    const Shorts green = SHORTS(GREEN);
    Ints terms;
    EACH(j, 32) terms[j] = WEIGHT(j % 2 * 2);
    terms *= __builtin_convertvector(SHORTS(OUTER) - green, Ints);
    const int16 levels = ((terms.even + terms.odd + 16384) >> 15) + __builtin_astype(green, int16);
    ((Results *)out)->all = __builtin_convertvector(levels, uchar16);
}
#endif

// CPUs and NVIDIA's GPUs have instructions for a sum of two products, which compilers do not find in `gray`.
INLINE void FN(gray_run)(const SRC_T *run, const int n, DST_T *ALONE out)
{
#if BYTES(SRC_T) == 1 && WIDE && PTX >= 61
    FOR_RUN(i, n, RUN) {
        int sum = 16384;
        EACH(k, 2) {
            const int pair = i * SRC_CN / 2 + k, c = 2 * pair - i * SRC_CN;
            sum = dot_pair(in_halves(WEIGHT(c), WEIGHT(c + 1)), word_of(run, n * SRC_CN, pair / 2), pair % 2, sum);
        }
        out[i] = sum >> 15;
    }
#else
    long done = 0;
#if BYTES(SRC_T) == 1 && SHUFFLES
    // The next run is on its way while later stages work on this one.
    for (; done + 64 <= n; done += 64) {
        EACH(k, 4) FN(sixteen)(sixteen_pixels(run + (done + 16 * k) * SRC_CN, SRC_CN, k == 3, n), out + done + 16 * k);
    }
#endif
    FOR_RUN(i, n - (int)done, RUN) FN(gray)(run + (done + i) * SRC_CN, out + done + i);
#endif
}
