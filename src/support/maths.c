#include "support/maths.h"

#include <math.h>

/* ln 2 in two parts; the first has few enough bits that its multiples are exact. */
static const double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;

double lehr_exp(double x) {
    if (!(x < 710))
        return x + INFINITY;
    if (x < -746)
        return 0;
    /* exp(x) = 2^k exp(r) with |r| <= ln 2 / 2, where 14 terms of the series are enough. */
    static const double inverse[] = {1.0 / 13, 1.0 / 12, 1.0 / 11, 1.0 / 10, 1.0 / 9,
                                     1.0 / 8,  1.0 / 7,  1.0 / 6,  1.0 / 5,  1.0 / 4,
                                     1.0 / 3,  1.0 / 2,  1.0};
    int k = (int)(x * M_LOG2E + (x < 0 ? -0.5 : 0.5));
    double r = x - k * LN2_HIGH - k * LN2_LOW, sum = 1;
    for (int i = 0; i < 13; i++)
        sum = 1 + sum * (r * inverse[i]);
    return ldexp(sum, k);
}

double lehr_log(double x) {
    if (!(x > 0) || isinf(x))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    /* log(m 2^k) = k ln 2 + 2 atanh(s), with s = (m - 1) / (m + 1) and m near 1. */
    static const double inverse[] = {1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                     1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1.0};
    int k;
    double m = frexp(x, &k);
    if (m < M_SQRT1_2) {
        m *= 2;
        k--;
    }
    double s = (m - 1) / (m + 1), sum = 0;
    for (int i = 0; i < 11; i++)
        sum = sum * (s * s) + inverse[i];
    return k * LN2_HIGH + (2 * s * sum + k * LN2_LOW);
}
