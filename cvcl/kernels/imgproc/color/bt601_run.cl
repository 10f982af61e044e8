// Decodes a run in which pairs of pixels share their chroma. Needs: BLUE, V_FIRST.
#include "core/bytes.h"
#include "engine/funnel.h"
#include "imgproc/color/bt601.h"
#include "imgproc/color/colour.h"
#include "engine/words.h"

// Two bytes, `step` apart, as one number. A CPU's vectors load neighbours faster together.
INLINE uint FN(two_bytes)(const uchar *first, const int step)
{
    ANYWHERE(Neighbours, ushort both);
    return step == 1 ? ((const Neighbours *)first)->both : first[0] | first[step] << 8;
}

INLINE void FN(pairs_as_words)(const uchar *luma, const int luma_step, const uchar **chroma, const int chroma_step,
                               const int pairs, uint *ALONE words)
{
    FOR_COLOURS(i, pairs) {
        const uint ys = FN(two_bytes)(luma + 2 * i * luma_step, luma_step);
        const uchar *first = chroma[0] + i * chroma_step;
        const uint uv = chroma_step == 2 ? FN(two_bytes)(first, 1) : *first | chroma[1][i * chroma_step] << 8;
        const uchar u = uv >> 8 * V_FIRST, v = uv >> 8 * !V_FIRST;
        EACH(k, 2) {
            uchar pixel[4];
            bt601_to_colour(ys >> 8 * k & 255, u, v, BLUE, DST_CN, pixel);
            words[2 * (long)i + k] = as_word(pixel, DST_CN);
        }
    }
}

// The pointers are to the pair that holds the first pixel, which is its second if `odd`, and to PAIRS_OF(x, n) in all.
INLINE void FN(colour_run)(const uchar *luma, const int luma_step, const uchar **chroma, const int chroma_step,
                           const int n, const bool odd, uchar *out)
{
#if WIDE
    int levels[(RUN + 1) * DST_CN + 8] = {0};
    FOR_RUN(i, n + 1, RUN + 1) {
        const int at = i / 2 * chroma_step;
        bt601_levels(luma[i * luma_step], chroma[V_FIRST][at], chroma[!V_FIRST][at], BLUE, levels + i * DST_CN);
        if (DST_CN == 4) levels[4 * i + 3] = 255;
    }
    // Whole words pass the branch, and a store takes them as they are.
#define WORDS(n) (((n) * DST_CN + 3) / 4)
    uint words[WORDS(RUN) + 1];
    FOR_RUN(w, WORDS(n), WORDS(RUN)) words[w] = saturated_bytes(levels + 4 * w);
    if (odd) {
        words[WORDS(n)] = saturated_bytes(levels + 4 * WORDS(n));
        FOR_RUN(w, WORDS(n), WORDS(RUN)) words[w] = DST_CN == 4 ? words[w + 1] : funnel(words[w], words[w + 1], 3);
    }
    FOR_RUN(e, n * DST_CN, RUN * DST_CN) out[e] = words[e / 4] >> e % 4 * 8;
#else
    uint words[RUN + 2] RUN_ALIGNED;
    FN(pairs_as_words)(luma, luma_step, chroma, chroma_step, PAIRS_OF(odd, n), words);
    from_words(words + odd, n, DST_CN, out);
#endif
}
