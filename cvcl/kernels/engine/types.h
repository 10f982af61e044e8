// Element types, their traits and saturating conversions, and the structs that Python packs.
#pragma OPENCL FP_CONTRACT OFF
// Some drivers print a count of warnings whatever the options say.
#pragma clang diagnostic ignored "-Weverything"
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if LOOPS && defined(__clang__)
// Compilers otherwise keep to half of an AVX-512 register.
#define INLINE static inline __attribute__((always_inline, min_vector_width(512)))
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

// Few devices compute in half, so a float16 is held as the float of the same value.
typedef float f16;
typedef uchar boolean;

// (stored as, unsigned type of its size, bytes, is float, is signed, promoted to, lowest, highest)
#define TRAITS_boolean (uchar, uchar, 1, 0, 0, int, 0, 1)
#define TRAITS_uchar (uchar, uchar, 1, 0, 0, int, 0, 255)
#define TRAITS_char (char, uchar, 1, 0, 1, int, (-128), 127)
#define TRAITS_ushort (ushort, ushort, 2, 0, 0, int, 0, 65535)
#define TRAITS_short (short, ushort, 2, 0, 1, int, (-32768), 32767)
#define TRAITS_uint (uint, uint, 4, 0, 0, long, 0, UINT_MAX)
#define TRAITS_int (int, uint, 4, 0, 1, int, INT_MIN, INT_MAX)
#define TRAITS_ulong (ulong, ulong, 8, 0, 0, ulong, 0, ULONG_MAX)
#define TRAITS_long (long, ulong, 8, 0, 1, long, LONG_MIN, LONG_MAX)
#define TRAITS_f16 (ushort, ushort, 2, 1, 1, float, (-INFINITY), INFINITY)
#define TRAITS_float (float, uint, 4, 1, 1, float, (-INFINITY), INFINITY)
#define TRAITS_double (double, ulong, 8, 1, 1, double, (-INFINITY), INFINITY)
#define TRAIT_0(a, b, c, d, e, f, g, h) a
#define TRAIT_1(a, b, c, d, e, f, g, h) b
#define TRAIT_2(a, b, c, d, e, f, g, h) c
#define TRAIT_3(a, b, c, d, e, f, g, h) d
#define TRAIT_4(a, b, c, d, e, f, g, h) e
#define TRAIT_5(a, b, c, d, e, f, g, h) f
#define TRAIT_6(a, b, c, d, e, f, g, h) g
#define TRAIT_7(a, b, c, d, e, f, g, h) h
#define TRAIT_(pick, traits) pick traits
#define TRAIT(pick, T) TRAIT_(pick, TRAITS_##T)
#define STORED(T) TRAIT(TRAIT_0, T)
#define UNSIGNED(T) TRAIT(TRAIT_1, T)
#define BYTES(T) TRAIT(TRAIT_2, T)
#define IS_FLOAT(T) TRAIT(TRAIT_3, T)
#define IS_SIGNED(T) TRAIT(TRAIT_4, T)
#define PROMOTED(T) TRAIT(TRAIT_5, T)
#define LOWEST(T) TRAIT(TRAIT_6, T)
#define HIGHEST(T) TRAIT(TRAIT_7, T)

// PoCL does not vectorise around builtins, so these stand in for min, max and clamp. Arguments are evaluated twice.
#define MIN(a, b) ((b) < (a) ? (b) : (a))
#define MAX(a, b) ((b) > (a) ? (b) : (a))
#define CLAMP(v, low, high) ((v) > (low) ? ((v) < (high) ? (v) : (high)) : (low))

// ROUND(T, v) is rint, and FLOOR, SQRT and FMA are what they say, for T float or double, in forms that vectorise.
#if LOOPS && defined(__clang__)
#define rint_float __builtin_rintf
#define rint_double __builtin_rint
#define floor_float __builtin_floorf
#define floor_double __builtin_floor
#define root_float __builtin_sqrtf
#define root_double __builtin_sqrt
#define fma_float __builtin_fmaf
#define fma_double __builtin_fma
#else
#define rint_float rint
#define rint_double rint
#define floor_float floor
#define floor_double floor
#define root_float sqrt
#define root_double sqrt
#define fma_float fma
#define fma_double fma
#endif
#define ROUND(T, v) PASTE(rint_, T)(v)
#define FLOOR(T, v) PASTE(floor_, T)(v)
#define SQRT(T, v) PASTE(root_, T)(v)
#define FMA(T, a, b, c) PASTE(fma_, T)(a, b, c)

// UNPACK(T, v) turns an element as it is stored into its value, and PACK(T, v) back. Only f16 differs.
INLINE float half_value(ushort bits) { return vload_half(0, (const half *)&bits); }
#define HALF_BITS(T) \
    INLINE ushort half_bits_##T(T v) { ushort bits; vstore_half_rte(v, 0, (half *)&bits); return bits; }
HALF_BITS(float)
#define IS_HALF(T) (IS_FLOAT(T) && BYTES(T) == 2)
#define UNPACK(T, v) (IS_HALF(T) ? (T)half_value((ushort)(v)) : (T)(v))
#define PACK(T, v) (IS_HALF(T) ? (STORED(T))half_bits_float((float)(v)) : (STORED(T))(v))

// SAT(TO, FROM, v) rounds ties to even and clamps; NaN gives the integer 0.
#define SAT(TO, FROM, v) PASTE(PASTE(sat_, TO), PASTE(_, PROMOTED(FROM)))(v)

#define SAT_BUILTIN(TO, FROM, mode) INLINE TO sat_##TO##_##FROM(FROM v) { return convert_##TO##_##mode(v); }
#define SAT_CAST(TO, FROM, value) INLINE TO sat_##TO##_##FROM(FROM v) { return value; }
#define SAT_CLAMP(TO, FROM) SAT_CAST(TO, FROM, (TO)CLAMP(v, (FROM)LOWEST(TO), (FROM)HIGHEST(TO)))
#if LOOPS
#define SAT_ROUND(TO, FROM) \
    INLINE TO sat_##TO##_##FROM(FROM v) \
    { \
        if (IS_SIGNED(TO)) v = v == v ? v : 0; \
        v = v > (FROM)LOWEST(TO) ? v : (FROM)LOWEST(TO); \
        v = v < (FROM)HIGHEST(TO) ? v : (FROM)HIGHEST(TO); \
        return (TO)(int)ROUND(FROM, v); \
    }
#else
#define SAT_ROUND(TO, FROM) SAT_BUILTIN(TO, FROM, sat_rte)
#endif
// The highest value of these types is not a float: the comparison is with the power of two above it.
#define SAT_ROUND_WIDE(TO, FROM) \
    INLINE TO sat_##TO##_##FROM(FROM v) \
    { \
        v = v == v ? ROUND(FROM, v) : 0; \
        return v >= (FROM)HIGHEST(TO) ? HIGHEST(TO) : v <= (FROM)LOWEST(TO) ? LOWEST(TO) : (TO)v; \
    }
#define SAT_FROM_ANY(FROM) SAT_CAST(boolean, FROM, v != 0) SAT_CAST(float, FROM, (float)v)
#define SAT_FROM_INTEGER(FROM) SAT_FROM_ANY(FROM) SAT_CAST(f16, FROM, half_value(half_bits_float((float)v)))
#define SAT_FROM_SIGNED(FROM) \
    SAT_FROM_INTEGER(FROM) SAT_CLAMP(uchar, FROM) SAT_CLAMP(char, FROM) SAT_CLAMP(ushort, FROM) SAT_CLAMP(short, FROM) \
    SAT_CLAMP(int, FROM) SAT_CAST(long, FROM, v) SAT_CAST(ulong, FROM, MAX(v, 0))
#define SAT_FROM_ULONG(TO) SAT_CAST(TO, ulong, (TO)MIN(v, (ulong)HIGHEST(TO)))
#define SAT_FROM_FLOAT(FROM) \
    SAT_FROM_ANY(FROM) SAT_ROUND(uchar, FROM) SAT_ROUND(char, FROM) SAT_ROUND(ushort, FROM) SAT_ROUND(short, FROM) \
    SAT_ROUND_WIDE(uint, FROM) SAT_ROUND_WIDE(int, FROM) SAT_ROUND_WIDE(ulong, FROM) SAT_ROUND_WIDE(long, FROM) \
    SAT_CAST(f16, FROM, half_value(half_bits_##FROM(v)))

SAT_FROM_SIGNED(int) SAT_CAST(uint, int, MAX(v, 0))
SAT_FROM_SIGNED(long) SAT_CLAMP(uint, long)
SAT_FROM_INTEGER(ulong) SAT_FROM_ULONG(uchar) SAT_FROM_ULONG(char) SAT_FROM_ULONG(ushort) SAT_FROM_ULONG(short)
SAT_FROM_ULONG(uint) SAT_FROM_ULONG(int) SAT_FROM_ULONG(ulong) SAT_FROM_ULONG(long)
SAT_FROM_FLOAT(float)
#ifdef cl_khr_fp64
HALF_BITS(double)
SAT_FROM_FLOAT(double)
SAT_CAST(double, int, v) SAT_CAST(double, long, v) SAT_CAST(double, ulong, v)
SAT_CAST(double, float, v) SAT_CAST(double, double, v)
#endif

// Steps and offsets are in bytes. Past one leading dimension, `rows` is the innermost, and an Axis each of the rest.
typedef struct { long offset, ystep, xstep, cstep; int cols, rows; } View;
typedef struct { long size, step; } Axis;
typedef struct { int cols, rows; } Size;
// The pixels to compute, cut into tiles of one work-group, `across` to a row and 2^`log_width` work-items wide.
// Before those come `edge_tiles` for the runs at a stencil's left and right edges. `reciprocal` is that of `across`.
// With `uncached`, the images outgrow a CPU's caches.
typedef struct { int cols, rows, across, tiles, log_width, band, edge_tiles, groups, pass, uncached; uint reciprocal; } Grid;

// AVX-512 code loads some constants under a mask. While all lanes are off, their page is never brought in, and each
// such load takes hundreds of cycles.
#if FLAT_MEMORY
__constant uchar beside_constants = 1;
#define TOUCH_CONSTANTS (void)*(volatile __constant uchar *)&beside_constants;
#else
#define TOUCH_CONSTANTS
#endif

#define CTX const Context *ctx
#define TABLE(name) TABLE_##name
