/* exp and log from IEEE arithmetic alone, so that decisions repeat with any C library. */
#ifndef LEHR_SUPPORT_MATHS_H
#define LEHR_SUPPORT_MATHS_H

double lehr_exp(double x);
double lehr_log(double x);

/* The point at `fraction` of the way from a to b on a logarithmic scale. */
static inline double lehr_geometric(double a, double b, double fraction) {
    return a == b ? a : a * lehr_exp(fraction * (lehr_log(b) - lehr_log(a)));
}

#endif
