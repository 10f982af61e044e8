// The mask's weight for channel c of the template's pixel i. Only a float mask has weights other than 0 and 1.
#ifdef MASK_T
#define MASK_AT(i, c) TABLE(mask)[(long)(i) * MASK_CN + (MASK_CN > 1 ? c : 0)]
#define WEIGHT(i, c) (IS_FLOAT(MASK_T) ? (float)MASK_AT(i, c) : (float)(MASK_AT(i, c) != 0))
#else
#define WEIGHT(i, c) 1.0f
#endif
