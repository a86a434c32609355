#include "cli/function/formula/vector_maths.h"

#ifdef LEHR_HAVE_MVEC

enum { LANES = 4 };
typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));
#define AVX2 __attribute__((target("avx2,fma")))

/* Their names under the x86-64 vector function ABI. */
AVX2 lanes vector_exp(lanes) __asm__("_ZGVdN4v_exp");
AVX2 lanes vector_log(lanes) __asm__("_ZGVdN4v_log");
AVX2 lanes vector_sin(lanes) __asm__("_ZGVdN4v_sin");
AVX2 lanes vector_cos(lanes) __asm__("_ZGVdN4v_cos");
AVX2 lanes vector_pow(lanes, lanes) __asm__("_ZGVdN4vv_pow");

/* libmvec is slow to underflow, as the tails of every peak do. */
AVX2 static lanes exp_with_tails(lanes a) {
    const double zero_below = -746;
    bool vanishes = true;
    for (int lane = 0; lane < LANES; lane++)
        vanishes &= a[lane] < zero_below;
    return vanishes ? (lanes){0} : vector_exp(a);
}

AVX2 static lanes apply_to_lanes(cli_operation operation, lanes a, lanes b) {
    switch (operation) {
    case OP_EXP:
        return exp_with_tails(a);
    case OP_LOG:
        return vector_log(a);
    case OP_SIN:
        return vector_sin(a);
    case OP_COS:
        return vector_cos(a);
    default:
        return vector_pow(a, b);
    }
}

AVX2 static void apply(cli_operation operation, const cli_operands *at) {
    size_t i = 0;
    for (; i + LANES <= at->count; i += LANES) {
        lanes a, b;
        memcpy(&a, at->a + i, sizeof a);
        memcpy(&b, at->b + i, sizeof b);
        lanes values = apply_to_lanes(operation, a, b);
        memcpy(at->values + i, &values, sizeof values);
    }
    cli_apply_to_rows(operation,
                      &(cli_operands){at->a + i, at->b + i, at->values + i, at->count - i});
}

bool cli_apply_by_vectors(cli_operation operation, const cli_operands *at) {
    bool exists = operation == OP_EXP || operation == OP_LOG || operation == OP_POW ||
                  operation == OP_SIN || operation == OP_COS;
    if (!exists || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return false;
    apply(operation, at);
    return true;
}

#else

bool cli_apply_by_vectors(cli_operation operation, const cli_operands *at) {
    (void)operation, (void)at;
    return false;
}

#endif
