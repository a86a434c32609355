/* Every evaluation of a chain: counted, scored, and remembered if it is the best so far.
 * Any of them may raise `stopped`, after which no more may be begun in this slice. */
#ifndef LEHR_FUNCTION_PROBE_H
#define LEHR_FUNCTION_PROBE_H

#include "models/function/problem.h"
#include "models/function/proposals.h"

enum { LEHR_TALLY_GRADIENT, LEHR_TALLY_CHANGE, LEHR_TALLY_FAILED };

/* Energies that differ by less than this share are put down to rounding. */
#define LEHR_ALIKE 1e-11

static inline bool lehr_improves(double energy, double former) {
    return energy < former - LEHR_ALIKE * fabs(energy);
}

/* The energy of a feasible point, and otherwise +inf. */
static inline double lehr_valid_energy(lehr_score score) {
    return score.violation > 0 ? INFINITY : score.energy;
}

typedef struct lehr_probe {
    const lehr_space *space;
    const lehr_function_spec *spec;
    const lehr_memo *known;
    lehr_journal *journal;
    double sign;
    bool check;

    lehr_slice *slice;
    lehr_outcome outcome;
    bool stopped;

    uint64_t spent;         /* evaluations in the chain's life, */
    uint64_t end, limit;    /* at the slice's end, and at most if a batch runs past that */
    uint64_t asked;         /* those, and the repeats that cost nothing */
    uint32_t repeats;       /* in a row */
    bool memoizes, recalls; /* it keeps its own evaluations; it looks points up */
    lehr_memo memo;

    double *best; /* the record's state */
    lehr_score record;
    double *sizes; /* for each constraint, the furthest that it has been from its bounds */

    double *x;   /* the loaded point, as the callbacks see it */
    double *row; /* of the latest evaluation */
    /* The variables in which x may differ from `best`, so that a new record costs no more to keep
     * than the moves which led to it. A full list stands for all of them. */
    uint32_t *touched;
    size_t touched_count;
} lehr_probe;

void lehr_probe_lay_out(lehr_probe *probe, const lehr_function_problem *problem,
                        const lehr_setup *setup, lehr_arena *arena);
void lehr_probe_begin(lehr_probe *probe, lehr_slice *slice);
/* A graver outcome outranks a lesser one. */
void lehr_probe_stop(lehr_probe *probe, lehr_outcome outcome);
void lehr_probe_set_record(lehr_probe *probe, const double *state, lehr_score score);
void lehr_probe_archive(lehr_probe *probe, lehr_archive *archive);

/* The score of a point without a value, which ranks last. */
static inline lehr_score lehr_probe_failure(const lehr_probe *probe) {
    return probe->spec->constraint_count ? LEHR_UNSCORED : (lehr_score){.energy = INFINITY};
}

/* ---- One point at a time. ---- */

/* Loads a point, or the user's own x, and scores it. */
lehr_score lehr_probe_point(lehr_probe *probe, const double *point);
lehr_score lehr_probe_x(lehr_probe *probe, const double *x);

/* Moves along one axis from the loaded point, which stays loaded until `lehr_probe_move`. */
void lehr_probe_load(lehr_probe *probe, const double *point);
/* The score if coordinate k were t. */
lehr_score lehr_probe_axis(lehr_probe *probe, size_t k, double t);
/* The rise in energy, by the user's `change`. */
double lehr_probe_change(lehr_probe *probe, size_t k, double t);
/* Makes the move. `summed` is the energy there if changes gave it, and otherwise +inf. */
void lehr_probe_move(lehr_probe *probe, size_t k, double t, double summed);

/* ---- Batches. ---- */

/* Evaluates the waiting proposals one by one, until the probe stops. */
void lehr_probe_evaluate(lehr_probe *probe, lehr_proposals *proposals);

/* For evaluations made elsewhere: loads an item, and settles it at no cost if its x has been seen
 * before. Returns whether it did. */
bool lehr_probe_recall(lehr_probe *probe, lehr_proposals *proposals, size_t item);
/* Settles an item with the row that was evaluated at its x. */
void lehr_probe_settle(lehr_probe *probe, lehr_proposals *proposals, size_t item, const double *x,
                       const double *row);

#endif
