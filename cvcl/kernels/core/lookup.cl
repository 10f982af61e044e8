// A signed source indexes by its bit pattern.
#define INDEX(v) (uint)(UNSIGNED(SRC_T))(v)

#ifdef USE_look_up
INLINE DST_T FN(look_up)(SRC_T value, __global const STORED(DST_T) *lut) { return UNPACK(DST_T, lut[INDEX(value)]); }
#endif

#ifdef USE_look_up_channels
INLINE void FN(look_up_channels)(const SRC_T *pixel, DST_T *out, __global const STORED(DST_T) *lut)
{
    EACH(c, DST_CN) out[c] = UNPACK(DST_T, lut[INDEX(pixel[c]) * DST_CN + c]);
}
#endif
