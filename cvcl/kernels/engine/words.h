// Runs of 8-bit colour pixels to and from one word a pixel. A CPU's compiler vectorises loops over words well, and
// those over every third or sixth byte badly.
#include "engine/cache.h"

#if SHUFFLES
typedef uchar Bytes64 __attribute__((ext_vector_type(64)));
ANYWHERE(WordsAt, uint16 all);
#define SHUFFLE_BYTES(a, b, lane) \
    __builtin_shufflevector(a, b, ALL_LANES(lane, 0), ALL_LANES(lane, 16), ALL_LANES(lane, 32), ALL_LANES(lane, 48))

// Bytes only move quickly within their 16. This gives each 16 the four pixels at its start, from a load of 64 bytes,
// which for the `last` pixels ends with them. It prefetches so many pixels `ahead`.
#define FOUR_PIXELS(j, skip) ((j) / 4 * 3 + (j) % 4 + (skip))
INLINE Bytes64 sixteen_pixels(const uchar *pixels, const int cn, const bool last, const int ahead)
{
    PREFETCH(pixels + (long)ahead * cn);
    // Intel's compiler would load the words that are used one by one.
    const uint16 all = ((volatile WordsAt *)(pixels - last * (64 - 16 * cn)))->all;
    const uint16 placed = cn == 4 ? all : last ? SHUFFLE(all, all, FOUR_PIXELS, 4) : SHUFFLE(all, all, FOUR_PIXELS, 0);
    return __builtin_astype(placed, Bytes64);
}
#define PADDED(j, k) ((j + k) / 16 * 16 + (j) / 4 * 3 + (j) % 4)
#define UNPADDED(j, k) ((j + k) / 16 * 16 + ((j) / 3 * 4 + (j) % 3) % 16)
#define JOINED(j, k) ((j + 4 * k) / 3 * 4 + (j + 4 * k) % 3)
#endif

// A loop over words, two vectors at a time.
#if SHUFFLES && defined(__AVX512F__)
#define FOR_COLOURS(i, n) VECTORISE(enable, 32) for (int i = 0; i < (n); i++)
#elif SHUFFLES
#define FOR_COLOURS(i, n) VECTORISE(enable, 16) for (int i = 0; i < (n); i++)
#else
#define FOR_COLOURS(i, n) for (int i = 0; i < (n); i++)
#endif

INLINE uint as_word(const uchar *pixel, const int cn)
{
    return pixel[0] | pixel[1] << 8 | pixel[2] << 16 | (cn == 4 ? (uint)pixel[3] << 24 : 0);
}

// With three channels, the fourth byte holds anything. The next run to be read is likely `ahead` pixels on.
INLINE void to_words(const uchar *pixels, const int cn, const int n, const int ahead, uint *words)
{
    long i = 0;
#if SHUFFLES
    for (; i + 64 <= n; i += 64) EACH(k, 4) {
        const Bytes64 bytes = sixteen_pixels(pixels + (i + 16 * k) * cn, cn, k == 3, ahead);
        const Bytes64 padded = cn == 4 ? bytes : SHUFFLE_BYTES(bytes, bytes, PADDED);
        ((WordsAt *)(words + i))[k].all = __builtin_astype(padded, uint16);
    }
#endif
    for (; i < n; i++) words[i] = as_word(pixels + i * cn, cn);
}

INLINE void from_words(const uint *words, const int n, const int cn, uchar *pixels)
{
    long i = 0;
#if SHUFFLES
    for (; i + 64 <= n; i += 64) {
        WordsAt *to = (WordsAt *)(pixels + i * cn);
        uint16 parts[4];
        EACH(k, 4) {
            const Bytes64 bytes = __builtin_astype(((const volatile WordsAt *)(words + i))[k].all, Bytes64);
            parts[k] = __builtin_astype(cn == 4 ? bytes : SHUFFLE_BYTES(bytes, bytes, UNPADDED), uint16);
            if (cn == 4) to[k].all = parts[k];
        }
        if (cn == 4) continue;
        to[0].all = SHUFFLE(parts[0], parts[1], JOINED, 0);
        to[1].all = SHUFFLE(parts[1], parts[2], JOINED, 1);
        to[2].all = SHUFFLE(parts[2], parts[3], JOINED, 2);
    }
#endif
    for (; i < n; i++) { EACH(c, cn) pixels[i * cn + c] = words[i] >> 8 * c; }
}
