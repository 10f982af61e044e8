#ifdef USE_threshold
// The modes are cv2's, and so is the side on which each puts NaN.
INLINE SRC_T FN(threshold)(SRC_T value, SRC_T limit, SRC_T top)
{
    const SRC_T zero = 0;
    return MODE == 0 ? (value > limit ? top : zero)
         : MODE == 1 ? (value <= limit ? top : zero)
         : MODE == 2 ? (value > limit ? limit : value)
         : MODE == 3 ? (value <= limit ? zero : value)
                     : (value > limit ? zero : value);
}
#endif

#ifdef USE_exceeds
INLINE uchar FN(exceeds)(uchar value, uchar mean, short margin, uchar above, uchar otherwise)
{
    return (short)(value - mean) > margin ? above : otherwise;
}
#endif
