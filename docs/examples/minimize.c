/* The global minimum of Rastrigin's function, which has 11^10 local ones in this box. */
#include <lehr.h>
#include <math.h>
#include <stdio.h>

static double rastrigin(const double *x, size_t n, void *user) {
    (void)user;
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * x[i] + 10 - 10 * cos(6.283185307179586 * x[i]);
    return sum;
}

int main(void) {
    double lower[10], upper[10];
    for (int i = 0; i < 10; i++) {
        lower[i] = -4.5;
        upper[i] = 6.5;
    }
    lehr_error error;
    lehr_result *result = lehr_minimize(rastrigin, NULL, 10, lower, upper, NULL, &error);
    if (!result) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("F = %g at x[0] = %g\n", result->objective, result->solution[0]);
    int found = result->objective < 1e-9;
    lehr_result_free(result);
    return found ? 0 : 1;
}
