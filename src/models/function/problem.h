/* The user's function, and the box in which it is searched. */
#ifndef LEHR_FUNCTION_PROBLEM_H
#define LEHR_FUNCTION_PROBLEM_H

#include "engine/model.h"
#include "models/function/calls.h"
#include "models/function/journal.h"
#include "models/function/space.h"
#include "models/function/spec.h"

typedef struct lehr_function_problem {
    lehr_problem base;
    /* Its arrays are owned and complete, and its lists are sorted. The names are those in
     * base.fields. residual_count is 0 unless it is a fit. */
    lehr_function_spec spec;
    lehr_space space;
    lehr_memo known;       /* the user's earlier evaluations, as far as they lie in the box */
    lehr_journal *journal; /* or NULL */
} lehr_function_problem;

extern const lehr_model lehr_function_model;

void lehr_function_destroy(lehr_problem *problem);
void lehr_function_fingerprint(const lehr_problem *problem, lehr_archive *archive);

/* A state is x, and then the constraints' values there, or NaN where those are not known. */
static inline size_t lehr_state_length(const lehr_function_spec *spec) {
    return spec->n + spec->constraint_count;
}

/* Each saves or loads, and an x must pass lehr_function_check. */
void lehr_function_archive_x(lehr_archive *archive, const lehr_function_spec *spec, double *x);
void lehr_function_archive_state(lehr_archive *archive, const lehr_function_spec *spec,
                                 double *state);

/* -1 or 1 if a variable that is neither fixed nor categorical rests on its lower or upper bound,
 * and otherwise 0. */
int lehr_function_side(const lehr_function_spec *spec, size_t i, double value);

#endif
