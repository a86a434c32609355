#include "models/function/algebra.h"

#include <math.h>
#include <stdlib.h>

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

double lehr_dot(const double *a, const double *b, size_t n) {
    const pair *left = (const pair *)a, *right = (const pair *)b;
    pair sums[4] = {0};
    size_t at = 0;
    for (; at + 4 <= n / 2; at += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += left[at + lane] * right[at + lane];
    pair total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; at < n / 2; at++)
        total += left[at] * right[at];
    return total[0] + total[1] + (n % 2 ? a[n - 1] * b[n - 1] : 0);
}

void lehr_add_rows(double *restrict y, size_t n, double keep, const double *weights,
                   const double *rows, size_t count, size_t stride) {
    enum { PAIRS = 4, BLOCK = 2 * PAIRS }; /* a block of y stays in registers */
    size_t at = 0;
    for (; at + BLOCK <= n; at += BLOCK) {
        pair *block = (pair *)(y + at), sums[PAIRS];
        for (size_t lane = 0; lane < PAIRS; lane++)
            sums[lane] = keep * block[lane];
        for (size_t r = 0; r < count; r++) {
            const pair *row = (const pair *)(rows + r * stride + at);
            for (size_t lane = 0; lane < PAIRS; lane++)
                sums[lane] += weights[r] * row[lane];
        }
        for (size_t lane = 0; lane < PAIRS; lane++)
            block[lane] = sums[lane];
    }
    for (; at < n; at++) {
        double sum = keep * y[at];
        for (size_t r = 0; r < count; r++)
            sum += weights[r] * rows[r * stride + at];
        y[at] = sum;
    }
}

void lehr_orthonormalize(double *columns, size_t k, size_t m, double *coordinates) {
    double *column = columns + k * m;
    for (size_t j = 0; j < k; j++) {
        coordinates[j] = lehr_dot(column, columns + j * m, m);
        lehr_add_scaled(column, -coordinates[j], columns + j * m, m);
    }
    coordinates[k] = sqrt(lehr_dot(column, column, m));
    double shrink = coordinates[k] > 0 ? 1 / coordinates[k] : 0;
    for (size_t i = 0; i < m; i++)
        column[i] *= shrink;
}

lehr_rotation lehr_rotation_for(double a, double b) {
    double length = sqrt(a * a + b * b);
    if (length == 0)
        return (lehr_rotation){1, 0};
    return (lehr_rotation){a / length, b / length};
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void lehr_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
}

bool lehr_cholesky(double *matrix, size_t n) {
    for (size_t j = 0; j < n; j++) {
        double *pivot_row = matrix + j * n;
        double pivot = pivot_row[j] - lehr_dot(pivot_row, pivot_row, j);
        if (!(pivot > 0 && pivot < INFINITY))
            return false;
        pivot_row[j] = sqrt(pivot);
        for (size_t i = j + 1; i < n; i++) {
            double *row = matrix + i * n;
            row[j] = (row[j] - lehr_dot(row, pivot_row, j)) / pivot_row[j];
        }
    }
    return true;
}

/* Two rows by two vectors at a time, which halves the loads. An odd n leaves row 0 for the end. */
void lehr_multiply_lower(const double *lower, double *vectors, size_t count, size_t n) {
    for (double *a = vectors; a + n < vectors + count * n; a += 2 * n) {
        double *b = a + n;
        for (size_t i = n; i >= 2; i -= 2) {
            const double *short_row = lower + (i - 2) * n, *long_row = short_row + n;
            pair short_a = {0}, short_b = {0}, long_a = {0}, long_b = {0};
            size_t j = 0;
            for (; j + 2 < i; j += 2) {
                pair of_a = *(pair *)(a + j), of_b = *(pair *)(b + j);
                pair of_short = *(const pair *)(short_row + j),
                     of_long = *(const pair *)(long_row + j);
                short_a += of_short * of_a;
                short_b += of_short * of_b;
                long_a += of_long * of_a;
                long_b += of_long * of_b;
            }
            if (j + 1 < i) {
                short_a[0] += short_row[j] * a[j];
                short_b[0] += short_row[j] * b[j];
                long_a[0] += long_row[j] * a[j];
                long_b[0] += long_row[j] * b[j];
            }
            a[i - 1] = long_a[0] + long_a[1] + long_row[i - 1] * a[i - 1];
            b[i - 1] = long_b[0] + long_b[1] + long_row[i - 1] * b[i - 1];
            a[i - 2] = short_a[0] + short_a[1];
            b[i - 2] = short_b[0] + short_b[1];
        }
        if (n % 2) {
            a[0] *= lower[0];
            b[0] *= lower[0];
        }
    }
}

void lehr_cholesky_add(double *lower, double *v, size_t n) {
    for (size_t j = 0; j < n; j++) {
        if (v[j] == 0)
            continue;
        lehr_rotation rotation = lehr_rotation_for(lower[j * n + j], v[j]);
        for (size_t i = j; i < n; i++)
            lehr_rotate(rotation, &lower[i * n + j], &v[i]);
    }
}

void lehr_solve_lower(const double *lower, double *b, size_t n) {
    for (size_t i = 0; i < n; i++)
        b[i] = (b[i] - lehr_dot(lower + i * n, b, i)) / lower[i * n + i];
}

void lehr_solve_upper(const double *lower, double *b, size_t n) {
    for (size_t i = n; i-- > 0;) {
        b[i] /= lower[i * n + i];
        lehr_add_scaled(b, -b[i], lower + i * n, i);
    }
}
