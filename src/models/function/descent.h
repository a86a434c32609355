/* A local descent in progress, by any method, and when to give it up. */
#ifndef LEHR_FUNCTION_DESCENT_H
#define LEHR_FUNCTION_DESCENT_H

#include "models/function/probe.h"

/* What the move that asks for a descent wants of it. */
typedef struct lehr_goal {
    double stride;    /* the first step, as a share of the axes */
    double bar;       /* the energy that it has to beat */
    double precision; /* gains smaller than this matter only to a new record */
    double patience;  /* it is given up if this many iterations' gains would not reach the bar */
    /* With the user's gradient: the descent first settles under a spring that draws it to the
     * middle of the box, with this energy per squared share of an axis, and is then let go. */
    double spring;
    double record; /* below this energy it is carried on to the end */
    bool scouting; /* a fit may be left while it creeps and is plainly wrong; hops will be back */
} lehr_goal;

typedef struct lehr_descent {
    const lehr_space *space;
    size_t workers; /* evaluations that can be made at once */
    bool leading;   /* it set the record last, and may spend idle workers on guesses */
    lehr_goal goal;
    lehr_proposals proposals;

    double *point, *trial;
    double energy; /* +inf at the end, if it found no feasible point */
    double gain;   /* per iteration, lately */
    uint32_t iterations;
    uint32_t stage; /* the method's own; 0 at the start */
} lehr_descent;

static inline bool lehr_descent_sets_record(const lehr_descent *descent) {
    return lehr_improves(descent->energy, descent->goal.record);
}

/* Whether to measure a trial's slopes with it, in `differences` more evaluations, before it is
 * known to be good (Schnabel 1987). That saves a round if the slopes leave room for the trial,
 * and is worth the risk if they take no more than two. */
static inline bool lehr_descent_speculates(const lehr_descent *descent, size_t differences) {
    return descent->leading && differences < 2 * descent->workers &&
           differences % descent->workers != 0;
}

/* Notes an iteration that reached `energy`, and says whether another is worth making. */
static inline bool lehr_descent_pays(lehr_descent *descent, double energy) {
    enum { ITERATIONS = 100, PER_VARIABLE = 20, TIMES_FOR_RECORD = 4, ROUGHNESS_OF_SPRING = 30 };
    const double memory = 0.3; /* one poor iteration does not end a descent */
    const lehr_goal *goal = &descent->goal;
    double gain = descent->energy - energy;
    descent->gain = fmax(gain, descent->iterations++ ? memory * descent->gain : 0);
    descent->energy = energy;
    if (goal->spring > 0)
        return descent->iterations < ITERATIONS &&
               descent->gain > ROUGHNESS_OF_SPRING * goal->precision;
    size_t usual = ITERATIONS + PER_VARIABLE * descent->space->reals;
    if (lehr_descent_sets_record(descent))
        return descent->iterations < TIMES_FOR_RECORD * usual;
    return descent->iterations < usual && descent->gain > goal->precision &&
           descent->gain * goal->patience > energy - goal->bar;
}

#endif
