/* Checks of what the user gives: the description of a function, and points. None compares a NaN,
 * which would trap in a Fortran program that asks for that. */
#ifndef LEHR_FUNCTION_SPEC_H
#define LEHR_FUNCTION_SPEC_H

#include <lehr/function.h>
#include <math.h>

static inline bool lehr_spec_is_fit(const lehr_function_spec *spec) {
    return spec->residuals || spec->jacobian || spec->batch_residuals;
}

static inline bool lehr_spec_lists(const lehr_function_spec *spec, size_t i) {
    return spec->choices && spec->choices[i].count;
}

lehr_status lehr_spec_check(const lehr_function_spec *spec, lehr_error *error);

/* Refuses a point of the wrong length, or with a value that its variable cannot take. It needs the
 * problem's own copy of the spec. */
lehr_status lehr_function_check(const lehr_function_spec *spec, const double *x, size_t length,
                                lehr_error *error);

/* The upper bound of constraints for which the user gives none. */
static inline double lehr_default_upper(const lehr_function_spec *spec) {
    return spec->constraint_lower ? INFINITY : 0;
}

#endif
