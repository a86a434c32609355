/* Stands in for a simulation, for programs.py: `sleeper SHAPE SEED` reads x, sleeps 20 ms, and
 * prints a function whose minimum of 0 lies at a place that follows from the seed. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_VARIABLES = 1000, NANOSECONDS = 20000000 };

/* Schwefel's problem 1.2: a quadratic in which all variables are coupled. */
static double valley(const double *z, int n) {
    double value = 0, sum = 0;
    for (int i = 0; i < n; i++) {
        sum += z[i];
        value += sum * sum;
    }
    return value;
}

static double rosenbrock(const double *z, int n) {
    double value = 0;
    for (int i = 0; i + 1 < n; i++)
        value += 100 * pow(z[i + 1] - z[i] * (z[i] + 2), 2) + z[i] * z[i];
    return value;
}

static double rastrigin(const double *z, int n) {
    double value = 0;
    for (int i = 0; i < n; i++)
        value += z[i] * z[i] + 10 - 10 * cos(2 * M_PI * z[i]);
    return value;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    srand48(strtol(argv[2], NULL, 10));
    double z[MOST_VARIABLES];
    int n = 0;
    for (; n < MOST_VARIABLES && scanf("%lf", &z[n]) == 1; n++)
        z[n] -= 6 * drand48() - 3;
    nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS}, NULL);
    if (strcmp(argv[1], "valley") == 0)
        printf("%.17g\n", valley(z, n));
    else if (strcmp(argv[1], "rosenbrock") == 0)
        printf("%.17g\n", rosenbrock(z, n));
    else
        printf("%.17g\n", rastrigin(z, n));
    return 0;
}
