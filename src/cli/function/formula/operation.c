#include "cli/function/formula/operation.h"

static const cli_function FUNCTIONS[] = {
    {"sqrt", OP_SQRT, 1},
    {"cbrt", OP_CBRT, 1},
    {"exp", OP_EXP, 1},
    {"exp2", OP_EXP2, 1},
    {"expm1", OP_EXPM1, 1},
    {"log", OP_LOG, 1},
    {"ln", OP_LOG, 1},
    {"log2", OP_LOG2, 1},
    {"log10", OP_LOG10, 1},
    {"log1p", OP_LOG1P, 1},
    {"abs", OP_ABS, 1},
    {"fabs", OP_ABS, 1},
    {"sign", OP_SIGN, 1},
    {"floor", OP_FLOOR, 1},
    {"ceil", OP_CEIL, 1},
    {"trunc", OP_TRUNC, 1},
    {"round", OP_ROUND, 1},
    {"rint", OP_RINT, 1},
    {"sin", OP_SIN, 1},
    {"cos", OP_COS, 1},
    {"tan", OP_TAN, 1},
    {"asin", OP_ASIN, 1},
    {"acos", OP_ACOS, 1},
    {"atan", OP_ATAN, 1},
    {"arcsin", OP_ASIN, 1},
    {"arccos", OP_ACOS, 1},
    {"arctan", OP_ATAN, 1},
    {"sinh", OP_SINH, 1},
    {"cosh", OP_COSH, 1},
    {"tanh", OP_TANH, 1},
    {"asinh", OP_ASINH, 1},
    {"acosh", OP_ACOSH, 1},
    {"atanh", OP_ATANH, 1},
    {"arcsinh", OP_ASINH, 1},
    {"arccosh", OP_ACOSH, 1},
    {"arctanh", OP_ATANH, 1},
    {"erf", OP_ERF, 1},
    {"erfc", OP_ERFC, 1},
    {"gamma", OP_GAMMA, 1},
    {"tgamma", OP_GAMMA, 1},
    {"lgamma", OP_LGAMMA, 1},
    {"j0", OP_J0, 1},
    {"j1", OP_J1, 1},
    {"pow", OP_POW, 2},
    {"fmin", OP_FMIN, 2},
    {"fmax", OP_FMAX, 2},
    {"fmod", OP_FMOD, 2},
    {"mod", OP_FMOD, 2},
    {"atan2", OP_ATAN2, 2},
    {"arctan2", OP_ATAN2, 2},
    {"hypot", OP_HYPOT, 2},
    {"copysign", OP_COPYSIGN, 2},
    {"min", OP_MIN, CLI_ANY_COUNT},
    {"max", OP_MAX, CLI_ANY_COUNT},
    {"sum", OP_ADD, CLI_ANY_COUNT},
    {"avg", OP_ADD, CLI_AVERAGED},
};

const cli_function *cli_function_named(const char *name, size_t length) {
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++)
        if (strncmp(FUNCTIONS[i].name, name, length) == 0 && !FUNCTIONS[i].name[length])
            return &FUNCTIONS[i];
    return NULL;
}

bool cli_jumps(cli_operation operation) {
    return (operation >= OP_LESS && operation <= OP_OR) ||
           (operation >= OP_SIGN && operation <= OP_RINT) || operation == OP_NOT ||
           operation == OP_FMOD || operation == OP_ATAN2 || operation == OP_COPYSIGN ||
           operation == OP_SELECT;
}

/* The derivative of lgamma: Abramowitz and Stegun's 6.3.7, 6.3.5 and 6.3.18, to 1e-13. */
static double digamma(double x) {
    const double series_from = 16;
    double sum = 0;
    if (x < 0) {
        sum = -M_PI / tan(M_PI * x);
        x = 1 - x;
    }
    while (x < series_from) {
        sum -= 1 / x;
        x += 1;
    }
    double r = 1 / (x * x);
    return sum + log(x) - 0.5 / x - r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r / 240)));
}

static double slope_by_second(cli_operation operation, double a, double b, double value) {
    // clang-format off
    switch (operation) {
    case OP_SUBTRACT: return -1;
    case OP_DIVIDE:   return -value / b;
    case OP_POW:      return value == 0 ? 0 : value * log(a);
    case OP_MIN:
    case OP_MAX:
    case OP_FMIN:
    case OP_FMAX:     return value != a;
    case OP_FMOD:     return -round((a - value) / b);
    case OP_ATAN2:    return -a / hypot(a, b) / hypot(a, b);
    case OP_HYPOT:    return value == 0 ? 0 : b / value;
    default:          return 0;
    }
    // clang-format on
}

static double slope_of_power(double a, double b, double value) {
    if (b == 0)
        return 0;
    return isnormal(value) ? b * (value / a) : b * pow(a, b - 1);
}

static double slope_by_first(cli_operation operation, double a, double b, double value) {
    // clang-format off
    switch (operation) {
    case OP_FMOD:     return 1;
    case OP_DIVIDE:   return 1 / b;
    case OP_POW:      return slope_of_power(a, b, value);
    case OP_MIN:
    case OP_MAX:
    case OP_FMIN:
    case OP_FMAX:     return value == a;
    case OP_ATAN2:    return b / hypot(a, b) / hypot(a, b);
    case OP_HYPOT:    return value == 0 ? 0 : a / value;
    case OP_ABS:
    case OP_COPYSIGN: return copysign(1, a) * copysign(1, value);
    case OP_NEGATE:   return -1;
    case OP_SQUARE:   return 2 * a;
    case OP_CUBE:     return 3 * a * a;
    case OP_FOURTH:   return 4 * a * a * a;
    case OP_SQRT:     return 0.5 / value;
    case OP_CBRT:     return 1 / (3 * value * value);
    case OP_EXP2:     return M_LN2 * value;
    case OP_EXPM1:    return exp(a);
    case OP_LOG:      return 1 / a;
    case OP_LOG2:     return M_LOG2E / a;
    case OP_LOG10:    return M_LOG10E / a;
    case OP_LOG1P:    return 1 / (1 + a);
    case OP_SIN:      return cos(a);
    case OP_COS:      return -sin(a);
    case OP_TAN:      return 1 + value * value;
    case OP_ASIN:     return 1 / sqrt((1 - a) * (1 + a));
    case OP_ACOS:     return -1 / sqrt((1 - a) * (1 + a));
    case OP_ATAN:     return 1 / (1 + a * a);
    case OP_SINH:     return cosh(a);
    case OP_COSH:     return sinh(a);
    case OP_TANH:     return (1 - value) * (1 + value);
    case OP_ASINH:    return 1 / hypot(1, a);
    case OP_ACOSH:    return 1 / (sqrt(a - 1) * sqrt(a + 1));
    case OP_ATANH:    return 1 / ((1 - a) * (1 + a));
    case OP_ERF:      return M_2_SQRTPI * exp(-a * a);
    case OP_ERFC:     return -M_2_SQRTPI * exp(-a * a);
    case OP_GAMMA:    return value * digamma(a);
    case OP_LGAMMA:   return digamma(a);
    case OP_J0:       return -j1(a);
    case OP_J1:       return 0.5 * (j0(a) - jn(2, a));
    default:          return 0;
    }
    // clang-format on
}

__attribute__((always_inline)) static inline void
fill(cli_operation operation, bool second, const cli_operands *at, double *restrict slopes) {
    for (size_t i = 0; i < at->count; i++)
        slopes[i] = second ? slope_by_second(operation, at->a[i], at->b[i], at->values[i])
                           : slope_by_first(operation, at->a[i], at->b[i], at->values[i]);
}

/* Here and below, the common operations have cases of their own so that their loops are tight. */
__attribute__((flatten)) const double *cli_slopes(cli_operation operation, bool second,
                                                  const cli_operands *at, double *room) {
    if (operation == OP_ADD || (operation == OP_SUBTRACT && !second))
        return NULL;
    if (operation == OP_MULTIPLY)
        return second ? at->a : at->b;
    if (operation == OP_EXP)
        return at->values;
    // clang-format off
    switch (operation) {
    case OP_SUBTRACT: fill(OP_SUBTRACT, second, at, room); break;
    case OP_DIVIDE:   fill(OP_DIVIDE, second, at, room); break;
    case OP_NEGATE:   fill(OP_NEGATE, second, at, room); break;
    case OP_SQUARE:   fill(OP_SQUARE, second, at, room); break;
    default:          fill(operation, second, at, room);
    }
    // clang-format on
    return room;
}

__attribute__((always_inline)) static inline void apply(cli_operation operation,
                                                        const cli_operands *at) {
    const double *a = at->a, *b = at->b;
    double *restrict values = at->values;
    for (size_t i = 0, count = at->count; i < count; i++)
        values[i] = cli_apply(operation, a[i], b[i]);
}

void cli_apply_to_rows(cli_operation operation, const cli_operands *at) {
    // clang-format off
    switch (operation) {
    case OP_ADD:      apply(OP_ADD, at); break;
    case OP_SUBTRACT: apply(OP_SUBTRACT, at); break;
    case OP_MULTIPLY: apply(OP_MULTIPLY, at); break;
    case OP_DIVIDE:   apply(OP_DIVIDE, at); break;
    case OP_NEGATE:   apply(OP_NEGATE, at); break;
    case OP_SQUARE:   apply(OP_SQUARE, at); break;
    case OP_SQRT:     apply(OP_SQRT, at); break;
    case OP_EXP:      apply(OP_EXP, at); break;
    default:          apply(operation, at);
    }
    // clang-format on
}
