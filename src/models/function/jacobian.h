/* The Jacobian of a fit's residuals, by forward differences. A parameter's own size may say nothing
 * of the step that suits it: it may be a Unix time, or near 0 in a huge box. So steps are held to
 * those that change the residuals about as much as the other parameters' do. */
#ifndef LEHR_FUNCTION_JACOBIAN_H
#define LEHR_FUNCTION_JACOBIAN_H

#include "models/function/proposals.h"

typedef struct lehr_jacobian {
    double *columns; /* per unit of each real axis */
    double *lengths; /* of the columns */
    double *spans;   /* the sizes of which their steps were a share */
    double *reaches; /* the changes in the coordinates that have a typical effect; 0 if unknown */
    double *effects;
    double share;     /* of a span, in a step */
    uint32_t repeats; /* of this measurement */
} lehr_jacobian;

void lehr_jacobian_lay_out(lehr_jacobian *self, const lehr_space *space, lehr_arena *arena);
void lehr_jacobian_archive(lehr_jacobian *self, const lehr_space *space, lehr_archive *archive);
/* Begins a descent. */
void lehr_jacobian_begin(lehr_jacobian *self, const lehr_space *space);
/* Ends a batch with the neighbours of its latest base. */
void lehr_jacobian_propose(lehr_jacobian *self, const lehr_space *space, lehr_proposals *proposals);
/* Reads them, or the user's derivatives. Returns false if steps were far off, and then it has
 * proposed better ones. `point` is their base, and has these residuals. */
bool lehr_jacobian_read(lehr_jacobian *self, const lehr_space *space, lehr_proposals *proposals,
                        const double *point, const double *residuals, bool first);
/* Takes wider steps from now on, which lose fewer digits to noise. False if they are the widest. */
bool lehr_jacobian_widen(lehr_jacobian *self);

#endif
