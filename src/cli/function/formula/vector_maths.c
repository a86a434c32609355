#include "cli/function/formula/vector_maths.h"

#ifdef LEHR_HAVE_MVEC

#include <immintrin.h>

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
    bool vanishes = _mm256_movemask_pd((lanes)(a < zero_below)) == (1 << LANES) - 1;
    return vanishes ? (lanes){0} : vector_exp(a);
}

AVX2 static lanes apply_to_lanes(cli_operation operation, lanes a, lanes b) {
    switch (operation) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_SQUARE:
        return a * a;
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

AVX2 static bool apply(cli_operation operation, cli_operands at) {
    size_t i = 0;
    for (; i + LANES <= at.count; i += LANES) {
        lanes a, b;
        memcpy(&a, at.a + i, sizeof a);
        memcpy(&b, at.b + i, sizeof b);
        lanes values = apply_to_lanes(operation, a, b);
        memcpy(at.values + i, &values, sizeof values);
    }
    for (; i < at.count; i++)
        at.values[i] = cli_apply(operation, at.a[i], at.b[i]);
    return true;
}

/* Each case becomes a loop of its own. */
AVX2 __attribute__((flatten)) static bool apply_if_known(cli_operation operation,
                                                         const cli_operands *at) {
    // clang-format off
    switch (operation) {
    case OP_ADD:      return apply(OP_ADD, *at);
    case OP_SUBTRACT: return apply(OP_SUBTRACT, *at);
    case OP_MULTIPLY: return apply(OP_MULTIPLY, *at);
    case OP_DIVIDE:   return apply(OP_DIVIDE, *at);
    case OP_SQUARE:   return apply(OP_SQUARE, *at);
    case OP_EXP:      return apply(OP_EXP, *at);
    case OP_LOG:      return apply(OP_LOG, *at);
    case OP_SIN:      return apply(OP_SIN, *at);
    case OP_COS:      return apply(OP_COS, *at);
    case OP_POW:      return apply(OP_POW, *at);
    default:          return false;
    }
    // clang-format on
}

bool cli_apply_by_vectors(cli_operation operation, const cli_operands *at) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           apply_if_known(operation, at);
}

#else

bool cli_apply_by_vectors(cli_operation operation, const cli_operands *at) {
    (void)operation, (void)at;
    return false;
}

#endif
