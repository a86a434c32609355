/* Every call of the user's function by a chain: counted, and remembered if it is the best so far.
 *
 * Any evaluation may raise `stopped`, after which no more may be made in this slice. So each move
 * is a state machine that can be left, and saved, between any two evaluations. */
#ifndef LEHR_FUNCTION_PROBE_H
#define LEHR_FUNCTION_PROBE_H

#include "models/function/arena.h"
#include "models/function/problem.h"

enum { LEHR_TALLY_GRADIENT, LEHR_TALLY_CHANGE, LEHR_TALLY_FAILED };

typedef struct lehr_probe {
    const lehr_space *space;
    const lehr_function_spec *spec;
    double sign;
    bool check;

    lehr_slice *slice;
    lehr_outcome outcome;
    bool stopped;

    uint64_t spent, end; /* evaluations: in the chain's life, and at the slice's end */
    uint32_t done;       /* of the group of evaluations in progress */
    double *best;        /* the record's x */
    double record;

    double *x;    /* the loaded point, as the callbacks see it */
    double *work; /* the latest residuals, or the user's gradient */
    /* The variables in which x may differ from `best`, so that a new record costs no more to keep
     * than the moves which led to it. A full list stands for all of them. */
    uint32_t *touched;
    size_t touched_count;
    double *rows; /* for batches */
    size_t most_rows;
} lehr_probe;

void lehr_probe_lay_out(lehr_probe *probe, lehr_arena *arena);
void lehr_probe_begin(lehr_probe *probe, lehr_slice *slice);
void lehr_probe_set_record(lehr_probe *probe, const double *x, double energy);
void lehr_probe_archive(lehr_probe *probe, lehr_archive *archive);

/* Energies are +inf where the function has no finite value. */

/* Loads a point, and gives its energy. */
double lehr_probe_point(lehr_probe *probe, const double *point);
/* The same by the user's gradient, whose slopes along the real axes are per axis width. */
double lehr_probe_gradient(lehr_probe *probe, const double *point, double *slopes);
/* The energy of the record's own x, such as the user's start. */
double lehr_probe_record(lehr_probe *probe);

/* Moves along one axis from the loaded point, which stays loaded until `lehr_probe_move`. */
void lehr_probe_load(lehr_probe *probe, const double *point);
/* The rise from `energy`, the loaded point's, if coordinate k were t. Sets *reached to the energy
 * there. With the user's `change` that is a running sum, and no record until the move is made. */
double lehr_probe_axis(lehr_probe *probe, size_t k, double t, double energy, double *reached);
/* `reached` may be NaN, for unknown. */
void lehr_probe_move(lehr_probe *probe, size_t k, double t, double reached);

/* Groups, which go to the user as batches. They return false if they were stopped short, and carry
 * on when called again. */
bool lehr_probe_points(lehr_probe *probe, const double *points, size_t count, double *energies);
/* rises[k] is lehr_probe_axis for moved[k], for each k below `count`. */
bool lehr_probe_axes(lehr_probe *probe, const double *point, double energy, const double *moved,
                     size_t count, double *rises);

#endif
