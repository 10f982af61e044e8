#ifdef USE_threshold
// `under` says that the threshold lies below every value of the type.
INLINE SRC_T FN(threshold)(SRC_T value, SRC_T limit, SRC_T top, uchar under)
{
    const bool above = (value > limit) | under, within = (value <= limit) & !under;
    const SRC_T zero = 0;
    return MODE == 0 ? (above ? top : zero)
         : MODE == 1 ? (within ? top : zero)
         : MODE == 2 ? (above ? top : value)
         : MODE == 3 ? (within ? zero : value)
                     : (above ? zero : value);
}
#endif

#ifdef USE_exceeds
INLINE uchar FN(exceeds)(uchar value, uchar mean, short margin, uchar above, uchar otherwise)
{
    return (short)(value - mean) > margin ? above : otherwise;
}
#endif
