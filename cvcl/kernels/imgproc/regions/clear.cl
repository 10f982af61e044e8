KERNEL
{
    CONTEXT;
    const long row = get_global_id(0);
    if (row < ARG(rows)) for (int k = 0; k < DST_COLS; k++) DST[row * DST_COLS + k] = 0;
}
