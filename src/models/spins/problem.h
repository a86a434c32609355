#ifndef LEHR_SPINS_PROBLEM_H
#define LEHR_SPINS_PROBLEM_H

#include "engine/model.h"
#include "models/spins/graph.h"

typedef struct lehr_spin_problem {
    lehr_problem base;
    lehr_spin_kind kind;
    lehr_term *terms; /* as the user gave them: only these decide a reported value */
    size_t count;
    double offset;
    double magnitude; /* the sum of the coefficients' absolute values */
    bool whole;       /* they are whole numbers, and every sum of them is exact */
    lehr_graph graph;
} lehr_spin_problem;

/* One for each kind. */
extern const lehr_model lehr_spin_models[];

/* Takes over `terms`, whose indices are in range and whose values are finite, even on failure. */
lehr_problem *lehr_spin_problem_new(lehr_spin_kind kind, int32_t variables, lehr_term *terms,
                                    size_t count, double offset, lehr_error *error);
void lehr_spin_problem_free(lehr_problem *problem);
void lehr_spin_fingerprint(const lehr_problem *problem, lehr_archive *archive);
lehr_status lehr_spin_score(const lehr_problem *problem, const double *solution, size_t length,
                            lehr_score *score, lehr_error *error);

/* Checks a solution, and sets its bits in a zeroed state. */
lehr_status lehr_spin_encode(const lehr_spin_problem *problem, const double *solution,
                             size_t length, uint64_t *state, lehr_error *error);
double lehr_spin_objective(const lehr_spin_problem *problem, const uint64_t *state);

/* What a solution holds for a site's bit. */
static inline double lehr_spin_value(lehr_spin_kind kind, bool bit) {
    return kind == LEHR_ISING ? 1 - 2 * bit : bit;
}

#endif
