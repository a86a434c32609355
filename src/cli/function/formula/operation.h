/* The operators and functions of formulas. Each gives what it gives in C, on doubles. */
#ifndef LEHR_CLI_OPERATION_H
#define LEHR_CLI_OPERATION_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// clang-format off
typedef enum cli_operation {
    /* Of two operands. */
    OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_POW,
    OP_LESS, OP_AT_MOST, OP_GREATER, OP_AT_LEAST, OP_EQUAL, OP_UNEQUAL, OP_AND, OP_OR,
    OP_MIN, OP_MAX, OP_FMIN, OP_FMAX, OP_FMOD, OP_ATAN2, OP_HYPOT, OP_COPYSIGN,
    /* Of one. */
    OP_NEGATE, OP_NOT, OP_SQUARE, OP_CUBE, OP_FOURTH, OP_SQRT, OP_CBRT,
    OP_EXP, OP_EXP2, OP_EXPM1, OP_LOG, OP_LOG2, OP_LOG10, OP_LOG1P,
    OP_ABS, OP_SIGN, OP_FLOOR, OP_CEIL, OP_TRUNC, OP_ROUND, OP_RINT,
    OP_SIN, OP_COS, OP_TAN, OP_ASIN, OP_ACOS, OP_ATAN,
    OP_SINH, OP_COSH, OP_TANH, OP_ASINH, OP_ACOSH, OP_ATANH,
    OP_ERF, OP_ERFC, OP_GAMMA, OP_LGAMMA, OP_J0, OP_J1,
    /* The parts of `a ? b : c`, which the evaluators handle themselves. */
    OP_SKIP_UNLESS, OP_SKIP_IF, OP_SELECT,
} cli_operation;
// clang-format on

static inline bool cli_takes_two(cli_operation operation) {
    return operation < OP_NEGATE;
}

/* Whether its result can leap when an operand changes in the last place. */
bool cli_jumps(cli_operation operation);

/* Such a function applies its operation from left to right, and perhaps divides by the count. */
enum { CLI_ANY_COUNT = -1, CLI_AVERAGED = -2 };

typedef struct cli_function {
    const char *name;
    cli_operation operation;
    int arguments; /* 1, 2, or one of the above */
} cli_function;

/* The function named by these `length` bytes, or NULL. */
const cli_function *cli_function_named(const char *name, size_t length);

/* An operation's operands and results in `count` rows. */
typedef struct cli_operands {
    const double *a, *b;
    double *values;
    size_t count;
} cli_operands;

/* Writes the values. */
void cli_apply_to_rows(cli_operation operation, const cli_operands *at);
/* The values' derivatives by the first or the second operand, perhaps written in `room`; or NULL if
 * all are 1. Those of an operation that only ever jumps, such as floor, are 0. */
const double *cli_slopes(cli_operation operation, bool second, const cli_operands *at,
                         double *room);

/* pow(x, 3) or pow(x, 4), to the last bit, and mostly without the call.
 *
 * The power of x's 13 leading bits is exact, and the rest adds a small correction. Their sum is
 * right to 0.003 of its last place, and pow to 0.52. So the two round alike unless the sum lies
 * near halfway between two doubles, which is Ziv's test (ACM TOMS 17, 1991). */
static inline double cli_small_power(double x, int exponent) {
    const double least = 0x1p-32, most = 0x1p32; /* beyond these, pow's error grows */
    const double margin = 1.05;                  /* trusts a rounding of up to 0.5 / 1.05 places */
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits &= ~UINT64_C(0) << 40;
    double head;
    memcpy(&head, &bits, sizeof head);

    double square = head * head;
    double exact = square * (exponent == 3 ? head : square);
    double secant = exponent == 3 ? x * (x + head) + square : (x + head) * (x * x + square);
    double correction = (x - head) * secant;
    double sum = exact + correction;
    double rounding = correction - (sum - exact);
    if (fabs(x) > least && fabs(x) < most && sum + margin * rounding == sum)
        return sum;
    return x == 0 ? exact : pow(x, exponent);
}

static inline double cli_lesser(double a, double b) {
    return b < a ? b : a;
}

/* An operation of one operand ignores b. */
__attribute__((always_inline)) static inline double cli_apply(cli_operation operation, double a,
                                                              double b) {
    // clang-format off
    switch (operation) {
    case OP_ADD:      return a + b;
    case OP_SUBTRACT: return a - b;
    case OP_MULTIPLY: return a * b;
    case OP_DIVIDE:   return a / b;
    case OP_POW:      return pow(a, b);
    case OP_LESS:     return a < b;
    case OP_AT_MOST:  return a <= b;
    case OP_GREATER:  return a > b;
    case OP_AT_LEAST: return a >= b;
    case OP_EQUAL:    return a == b;
    case OP_UNEQUAL:  return a != b;
    case OP_AND:      return a != 0 && b != 0;
    case OP_OR:       return a != 0 || b != 0;
    /* Unlike fmin and fmax, these do not hide an operand that has no value. */
    case OP_MIN:      return isnan(b) ? b : cli_lesser(a, b);
    case OP_MAX:      return isnan(b) ? b : -cli_lesser(-a, -b);
    case OP_FMIN:     return fmin(a, b);
    case OP_FMAX:     return fmax(a, b);
    case OP_FMOD:     return fmod(a, b);
    case OP_ATAN2:    return atan2(a, b);
    case OP_HYPOT:    return hypot(a, b);
    case OP_COPYSIGN: return copysign(a, b);
    case OP_NEGATE:   return -a;
    case OP_NOT:      return a == 0;
    case OP_SQUARE:   return a * a; /* as C compilers have pow(a, 2) */
    case OP_CUBE:     return cli_small_power(a, 3);
    case OP_FOURTH:   return cli_small_power(a, 4);
    case OP_SQRT:     return sqrt(a);
    case OP_CBRT:     return cbrt(a);
    case OP_EXP:      return exp(a);
    case OP_EXP2:     return exp2(a);
    case OP_EXPM1:    return expm1(a);
    case OP_LOG:      return log(a);
    case OP_LOG2:     return log2(a);
    case OP_LOG10:    return log10(a);
    case OP_LOG1P:    return log1p(a);
    case OP_ABS:      return fabs(a);
    case OP_SIGN:     return isnan(a) ? a : (a > 0) - (a < 0);
    case OP_FLOOR:    return floor(a);
    case OP_CEIL:     return ceil(a);
    case OP_TRUNC:    return trunc(a);
    case OP_ROUND:    return round(a);
    case OP_RINT:     return rint(a);
    case OP_SIN:      return sin(a);
    case OP_COS:      return cos(a);
    case OP_TAN:      return tan(a);
    case OP_ASIN:     return asin(a);
    case OP_ACOS:     return acos(a);
    case OP_ATAN:     return atan(a);
    case OP_SINH:     return sinh(a);
    case OP_COSH:     return cosh(a);
    case OP_TANH:     return tanh(a);
    case OP_ASINH:    return asinh(a);
    case OP_ACOSH:    return acosh(a);
    case OP_ATANH:    return atanh(a);
    case OP_ERF:      return erf(a);
    case OP_ERFC:     return erfc(a);
    case OP_GAMMA:    return tgamma(a);
    case OP_LGAMMA:   return lgamma_r(a, &(int){0});
    case OP_J0:       return j0(a);
    case OP_J1:       return j1(a);
    default:          return NAN;
    }
    // clang-format on
}

#endif
