// A float16 convolution on NVIDIA's matrix units. A term is an octet: eight channels of one tap.
// A work-group computes BM filters at BN places, BK terms at a time, and a warp 8 * TM by 4 * TN of them. STAGES panels
// are on their way to local memory at once, without passing through registers.
#include "core/gemm_emit.cl"
#include "dnn/taps.cl"

#define GROUP (BM / TM * (BN / TN))
#define WARP_ROWS (8 * TM)
#define WARP_COLS (4 * TN)
// A panel lies as its source does, or its copies would be split into single octets: weights as [row][k], and patches
// as [k][column]. A row's octets are shuffled so that eight rows' fall in different banks.
#define A_AT(row, k) ((row) * BK + ((k) ^ (row) * BK / 8 % BK))
#define A_SIZE (BM * BK)
#define STAGE_SIZE (A_SIZE + BK * BN)
#define BAND_STEP (WARP_COLS + 8)
#define ADDRESS(pointer) (uint)(size_t)(pointer)
#define AWAIT(pending) asm volatile("cp.async.wait_group %0;" :: "n"(pending) : "memory"); barrier(CLK_LOCAL_MEM_FENCE)
// An octet that is not wanted is not read, and arrives as zeros. The nearest cache keeps the others: neighbouring taps
// meet the same pixels, and neighbouring groups the same weights.
#define COPY(to, from, wanted) \
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" \
        :: "r"(ADDRESS(to)), "l"(from), "r"((wanted) ? 16 : 0) : "memory")

// Places past the last column repeat it, and their results are dropped.
INLINE void FN(request)(CTX, FN(Share) share, int k0, __local uint4 *stage)
{
    const uint item = get_local_id(0), a_k = item % BK, b_k = item / (GROUP / BK);
    EACH(turn, (BM * BK + GROUP - 1) / GROUP) {
        const int row = item / BK + turn * (GROUP / BK), m = share.m0 + row;
        const long first = (long)(share.batch * ARG(m) + m) * ARG(k) + a_k;
        __global const uint4 *from = (__global const uint4 *)TABLE(weights) + first + k0;
        __local uint4 *to = stage + A_AT(item / BK, a_k) + turn * GROUP;
        if (BM * BK >= GROUP || row < BM) COPY(to, from, (m < ARG(m)) & (k0 + a_k < share.end_k));
    }
    EACH(turn, BN * BK / GROUP) {
        const int column = item % (GROUP / BK) + turn * (GROUP / BK), k = k0 + b_k;
        const FN(Tap) tap = FN(planar_tap)(ctx, MIN(share.n0 + column, ARG(n) - 1), share.batch * ARG(k) + k);
        __global const uint4 *from = (__global const uint4 *)TABLE(x) + tap.at;
        COPY(stage + A_SIZE + b_k * BN + column, from, tap.inside & (k < share.end_k));
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// A warp's factors of two terms, in blocks of 16 rows or columns.
typedef struct { uint left[TM / 2][4], right[TN / 4][4]; } FN(Factors);

// Each work-item names one octet, and gets a word of four others.
INLINE void FN(spread)(__local const uint4 *octet, uint *words)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
        : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) : "r"(ADDRESS(octet)) : "memory");
}

INLINE void FN(factors)(__local const uint4 *stage, int top, int left, int k, FN(Factors) *out)
{
    const uint lane = (uint)get_local_id(0) % 32;
    EACH(i, TM / 2) FN(spread)(stage + (top + 16 * i) * BK + A_AT(lane % 16, k + lane / 16), out->left[i]);
    stage += A_SIZE + (k + lane / 8 % 2) * BN + left + lane / 16 * 8 + lane % 8;
    EACH(j, TN / 4) FN(spread)(stage + 16 * j, out->right[j]);
}

INLINE void FN(accumulate)(const FN(Factors) *in, float sums[TM / 2][TN / 2][4])
{
    EACH(i, TM / 2) EACH(j, TN / 2) {
        const uint *a = in->left[i], *b = in->right[j / 2] + j % 2 * 2;
        asm volatile(
            "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+f"(sums[i][j][0]), "+f"(sums[i][j][1]), "+f"(sums[i][j][2]), "+f"(sums[i][j][3])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    }
}

KERNEL
{
    CONTEXT;
    __local uint4 stages[MAX(STAGES * STAGE_SIZE, GROUP / 32 * 4 * BAND_STEP)];
    const FN(Share) share = FN(share)(ctx);
    const uint lane = (uint)get_local_id(0) % 32, warp = (uint)get_local_id(0) / 32;
    const int top = warp % (BM / WARP_ROWS) * WARP_ROWS, left = warp / (BM / WARP_ROWS) * WARP_COLS;

    EACH(each, STAGES) FN(request)(ctx, share, share.first_k + each * BK, stages + each * STAGE_SIZE);
    float sums[TM / 2][TN / 2][4] = {{{0}}};
    FN(Factors) now, next;
    AWAIT(STAGES - 1);
    FN(factors)(stages, top, left, 0, &now);
    int stage = 0;
    PRAGMA(unroll 1) for (int k0 = share.first_k; k0 < share.end_k; k0 += BK) {
        EACH(pair, BK / 2 - 1) {
            FN(factors)(stages + stage, top, left, 2 * pair + 2, &next);
            FN(accumulate)(&now, sums);
            now = next;
        }
        // The panel's last factors are in registers, so its place is free.
        AWAIT(STAGES - 2);
        const int spent = stage;
        stage = stage == (STAGES - 1) * STAGE_SIZE ? 0 : stage + STAGE_SIZE;
        FN(factors)(stages + stage, top, left, 0, &next);
        FN(request)(ctx, share, k0 + STAGES * BK, stages + spent);
        FN(accumulate)(&now, sums);
        now = next;
    }
    AWAIT(0);

    // Sixteen of a warp's rows at a time go through local memory, so that neighbours store neighbours.
    __local float *band = (__local float *)stages + warp * 16 * BAND_STEP;
    EACH(i, TM / 2) {
        EACH(j, TN / 2) EACH(h, 2) {
            __local float *to = band + (lane / 4 + 8 * h) * BAND_STEP + 8 * j + lane % 4 * 2;
            *(__local float2 *)to = vload2(h, sums[i][j]);
        }
        asm volatile("bar.warp.sync -1;" ::: "memory");
        PRAGMA(unroll 4) for (int turn = 0; turn < WARP_COLS / 2 / STORE_N; turn++) {
            const uint at = (lane + 32 * turn) * STORE_N, row = at / WARP_COLS, column = at % WARP_COLS;
            __local const float *from = band + row * BAND_STEP + column;
            float run[4];
            if (STORE_N == 4) vstore4(*(__local const float4 *)from, 0, run);
            else EACH(c, STORE_N) run[c] = from[c];
            FN(emit)(ctx, share.layer, share.m0 + top + 16 * i + row, share.n0 + left + column, run);
        }
        asm volatile("bar.warp.sync -1;" ::: "memory");
    }
}
