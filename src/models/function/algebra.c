#include "models/function/algebra.h"

#include <math.h>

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
