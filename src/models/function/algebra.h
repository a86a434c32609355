/* The little arithmetic that the moves share. Sums keep one order, however they are vectorised. */
#ifndef LEHR_FUNCTION_ALGEBRA_H
#define LEHR_FUNCTION_ALGEBRA_H

#include <lehr/random.h>
#include <string.h>

/* NaN becomes `low`. */
static inline double lehr_clamp(double value, double low, double high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* In [2^-octaves, 1), and equally likely in each octave. */
static inline double lehr_log_uniform(lehr_random *random, int octaves) {
    uint64_t bits = lehr_random_bits(random);
    uint64_t exponent = 1022 - ((bits & 0xffff) * (uint64_t)octaves >> 16);
    bits = exponent << 52 | bits >> 16 << 4;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Nearly normal, with variance 1: a sum of four uniforms, at a tenth of the exact one's cost. */
static inline double lehr_bell(lehr_random *random) {
    uint64_t bits = lehr_random_bits(random), mask = UINT64_C(0x0000ffff0000ffff);
    uint64_t pairs = (bits & mask) + (bits >> 16 & mask);
    return ((int32_t)(pairs + (pairs >> 32)) - 2 * 65535) * (1.7320508075688772 / 65536);
}

double lehr_dot(const double *a, const double *b, size_t n);

/* y += a x */
static inline void lehr_add_scaled(double *restrict y, double a, const double *restrict x,
                                   size_t n) {
    for (size_t i = 0; i < n; i++)
        y[i] += a * x[i];
}

/* y = keep y + the sum of weights[r] times row r. The `count` rows lie `stride` apart. */
void lehr_add_rows(double *restrict y, size_t n, double keep, const double *weights,
                   const double *rows, size_t count, size_t stride);

/* A step of modified Gram-Schmidt. `columns` holds k orthonormal columns of m values, and then one
 * more, which is made orthonormal to them, or left at zero. Writes its k + 1 coordinates. */
void lehr_orthonormalize(double *columns, size_t k, size_t m, double *coordinates);

/* A plane rotation (Givens). */
typedef struct lehr_rotation {
    double cosine, sine;
} lehr_rotation;

/* The rotation that turns (a, b) onto the first axis. */
lehr_rotation lehr_rotation_for(double a, double b);

static inline void lehr_rotate(lehr_rotation rotation, double *a, double *b) {
    double first = rotation.cosine * *a + rotation.sine * *b;
    *b = rotation.cosine * *b - rotation.sine * *a;
    *a = first;
}

void lehr_sort(double *values, size_t count);

/* Matrices are n by n, in rows, and only their lower triangles are used. */

/* Replaces a symmetric matrix by L, where L L' equals it. False if it is not positive definite. */
bool lehr_cholesky(double *matrix, size_t n);
/* Multiplies each of an even `count` of vectors, which lie one after another, by L. */
void lehr_multiply_lower(const double *lower, double *vectors, size_t count, size_t n);
/* Makes L the factor of L L' + v v'. It overwrites v. */
void lehr_cholesky_add(double *lower, double *v, size_t n);
/* Replace b by the solution of L y = b, and of L' y = b. */
void lehr_solve_lower(const double *lower, double *b, size_t n);
void lehr_solve_upper(const double *lower, double *b, size_t n);

#endif
