/* A batch of points that a move proposes, and their scores once the probe has evaluated them.
 *
 * Every move is a state machine that posts such a batch, and goes on when it is complete. So a
 * chain can be left, and saved, between any two evaluations, and several moves can share workers.
 */
#ifndef LEHR_FUNCTION_PROPOSALS_H
#define LEHR_FUNCTION_PROPOSALS_H

#include "engine/score.h"
#include "models/function/arena.h"
#include "models/function/calls.h"
#include "models/function/space.h"

#define LEHR_NO_AXIS UINT32_MAX

/* One of the batch's base points, perhaps with one coordinate moved to t. */
typedef struct lehr_proposal {
    uint32_t base, axis;
    double t;
    lehr_score score; /* its energy is NaN until it is known, and +inf if there is no value */
} lehr_proposal;

typedef struct lehr_proposals {
    size_t most_bases, most_items;
    size_t width; /* of a vector, or 0 if none are kept */

    uint32_t base_count, count;
    uint32_t next; /* the first item that is not yet evaluated */
    double *bases;
    lehr_proposal *items;

    /* For each item: the constraints, or if there are none, the roots of a fit's losses. */
    double *vectors;

    /* The batch is one point, to be evaluated with the user's derivatives. */
    bool derivatives;
    double *slopes;  /* of the energy, per width of each real axis */
    double *columns; /* of the vector, per unit of each real axis */

    /* The items move from one base, whose energy is known. With the user's `change`, their scores
     * are then rises from that energy, and no candidates for the record. */
    bool by_change;
} lehr_proposals;

/* The caller has set the three sizes. A polish is `for_slopes`, and may ask for derivatives. */
void lehr_proposals_lay_out(lehr_proposals *self, const lehr_space *space, bool for_slopes,
                            lehr_arena *arena);
void lehr_proposals_archive(lehr_proposals *self, const lehr_space *space, lehr_archive *archive);

static inline void lehr_proposals_clear(lehr_proposals *self) {
    self->base_count = self->count = self->next = 0;
    self->derivatives = self->by_change = false;
}

static inline bool lehr_proposals_waiting(const lehr_proposals *self) {
    return self->next < self->count;
}

static inline double *lehr_proposals_base(const lehr_proposals *self, const lehr_space *space,
                                          size_t base) {
    return self->bases + base * space->count;
}

static inline const double *lehr_proposals_vector(const lehr_proposals *self, size_t item) {
    return self->vectors + item * self->width;
}

/* Adds a base that starts as a copy of `point`, unless that is NULL, and returns it. */
static inline double *lehr_add_base(lehr_proposals *self, const lehr_space *space,
                                    const double *point) {
    double *base = lehr_proposals_base(self, space, self->base_count++);
    return point ? memcpy(base, point, space->count * sizeof *base) : base;
}

/* Proposes the latest base with one coordinate moved. */
static inline void lehr_propose_along(lehr_proposals *self, size_t axis, double t) {
    self->items[self->count++] = (lehr_proposal){
        .base = self->base_count - 1, .axis = (uint32_t)axis, .t = t, .score.energy = NAN};
}

/* Adds a base, and proposes it as it will be when the move has returned. */
static inline double *lehr_propose(lehr_proposals *self, const lehr_space *space,
                                   const double *point) {
    double *base = lehr_add_base(self, space, point);
    lehr_propose_along(self, LEHR_NO_AXIS, 0);
    return base;
}

/* The first of the items with the best score. */
size_t lehr_proposals_best(const lehr_proposals *self);

#endif
