// A key is an integer that orders as its value does. Loops over keys vectorise, where those over floats do not.
#if !IS_FLOAT(SRC_T)
#define KEY_T SRC_T
#define VALUE_OF(key) (key)
#elif BYTES(SRC_T) == 8
#define KEY_T long
#define VALUE_OF(key) PASTE(as_, SRC_T)(FLIPPED(key))
#else
#define KEY_T int
#define VALUE_OF(key) as_float(FLIPPED(key))
#endif
#define FLIPPED(bits) ((bits) ^ ((bits) < 0 ? HIGHEST(KEY_T) : 0))

INLINE KEY_T FN(key)(SRC_T value)
{
#if IS_FLOAT(SRC_T)
    // Adding zero makes -0 tie with 0.
    const KEY_T bits = PASTE(as_, KEY_T)(value + (SRC_T)0);
    return FLIPPED(bits);
#else
    return value;
#endif
}
