/* The test functions that lehr and its peers all call. Each has its minimum, 0, at `optimum`. */
#ifndef LEHR_BENCH_FUNCTION_SUITE_H
#define LEHR_BENCH_FUNCTION_SUITE_H

#include <lehr.h>

enum { SUITE_MOST = 1000 };

typedef struct suite_function {
    double (*shape)(const double *z, size_t n); /* of z = rotation (x - optimum) */
    const double *optimum, *rotation;           /* NULL for none */
    double target;
    double calls, reached; /* so far, and when the target was first met (or 0) */
} suite_function;

double suite_sphere(const double *z, size_t n);
double suite_rastrigin(const double *z, size_t n);
double suite_schwefel(const double *z, size_t n);
double suite_griewank(const double *z, size_t n);
double suite_rosenbrock(const double *z, size_t n);
double suite_pinter(const double *z, size_t n);
double suite_ellipsoid(const double *z, size_t n);

/* A lehr_value_fn, whose `user` is a suite_function. */
double suite_value(const double *x, size_t n, void *user);

/* Runs lehr_minimize with options such as "seed=1 steps=1e5"; false if it fails. */
bool suite_lehr(lehr_value_fn *value, void *user, size_t n, double lower, double upper,
                const char *text);
/* Runs GSL's annealer on one of at most 30 variables. */
void suite_siman(suite_function *function, size_t n, double lower, double upper, int steps,
                 int seed);
/* Restarts one of NLopt's local methods, such as "LD_LBFGS", from random points. */
void suite_nlopt(suite_function *function, size_t n, double lower, double upper, int steps,
                 int seed, const char *method);

/* A cluster of n / 3 atoms, as a lehr_value_fn and a lehr_gradient_fn. */
double suite_lennard_jones(const double *x, size_t n, void *user);
double suite_lennard_jones_gradient(const double *x, size_t n, double *gradient, void *user);

#endif
