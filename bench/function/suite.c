#include "suite.h"

#include <math.h>
#include <string.h>

double suite_sphere(const double *z, size_t n) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += z[i] * z[i];
    return sum;
}

double suite_rastrigin(const double *z, size_t n) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += z[i] * z[i] + 10 - 10 * cos(2 * M_PI * z[i]);
    return sum;
}

/* The exception: it is never shifted, and its minimum is at 420.97 in each variable. */
double suite_schwefel(const double *z, size_t n) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += 418.9828872724338 - z[i] * sin(sqrt(fabs(z[i])));
    return sum;
}

double suite_griewank(const double *z, size_t n) {
    double product = 1;
    for (size_t i = 0; i < n; i++)
        product *= cos(z[i] / sqrt((double)i + 1));
    return 1 + suite_sphere(z, n) / 4000 - product;
}

double suite_rosenbrock(const double *z, size_t n) {
    double sum = 0;
    for (size_t i = 0; i + 1 < n; i++) {
        double valley = z[i + 1] - z[i] * (z[i] + 2);
        sum += 100 * valley * valley + z[i] * z[i];
    }
    return sum;
}

/* Pintér's function, whose variables stand in a ring. */
double suite_pinter(const double *z, size_t n) {
    double sum = 0;
    for (size_t i = 0; i < n; i++) {
        double before = z[(i + n - 1) % n], after = z[(i + 1) % n], weight = (double)i + 1;
        double a = sin(before * sin(z[i]) + sin(after));
        double b = before * before - 2 * z[i] + 3 * after - cos(z[i]) + 1;
        sum += weight * (z[i] * z[i] + 20 * a * a + log10(1 + weight * b * b));
    }
    return sum;
}

double suite_ellipsoid(const double *z, size_t n) {
    double sum = 0, ratio = pow(1e6, 1 / ((double)n - 1));
    for (size_t i = n; i-- > 0;)
        sum = ratio * sum + z[i] * z[i];
    return sum;
}

double suite_value(const double *x, size_t n, void *user) {
    suite_function *function = user;
    double shifted[SUITE_MOST], rotated[SUITE_MOST];
    if (function->optimum) {
        for (size_t i = 0; i < n; i++)
            shifted[i] = x[i] - function->optimum[i];
        x = shifted;
    }
    if (function->rotation) {
        for (size_t i = 0; i < n; i++) {
            double sum = 0;
            for (size_t j = 0; j < n; j++)
                sum += function->rotation[i * n + j] * x[j];
            rotated[i] = sum;
        }
        x = rotated;
    }
    double value = function->shape(x, n);
    function->calls++;
    if (value <= function->target && function->reached == 0)
        function->reached = function->calls;
    return value;
}

double suite_lennard_jones(const double *x, size_t n, void *user) {
    (void)user;
    double energy = 0;
    for (size_t i = 3; i + 2 < n; i += 3)
        for (size_t j = 0; j < i; j += 3) {
            double a = x[i] - x[j], b = x[i + 1] - x[j + 1], c = x[i + 2] - x[j + 2];
            double inverse = 1 / (a * a + b * b + c * c), sixth = inverse * inverse * inverse;
            energy += 4 * sixth * (sixth - 1);
        }
    return energy;
}

double suite_lennard_jones_gradient(const double *x, size_t n, double *gradient, void *user) {
    (void)user;
    double energy = 0;
    memset(gradient, 0, n * sizeof *gradient);
    for (size_t i = 3; i + 2 < n; i += 3) {
        double on_atom[3] = {0};
        for (size_t j = 0; j < i; j += 3) {
            double apart[3] = {x[i] - x[j], x[i + 1] - x[j + 1], x[i + 2] - x[j + 2]};
            double inverse = 1 / (apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]);
            double sixth = inverse * inverse * inverse;
            energy += 4 * sixth * (sixth - 1);
            double pull = 24 * sixth * (1 - 2 * sixth) * inverse;
            for (size_t axis = 0; axis < 3; axis++) {
                on_atom[axis] += pull * apart[axis];
                gradient[j + axis] -= pull * apart[axis];
            }
        }
        memcpy(gradient + i, on_atom, sizeof on_atom);
    }
    return energy;
}
