/* A local descent in progress, by either method, and when to give it up. */
#ifndef LEHR_FUNCTION_DESCENT_H
#define LEHR_FUNCTION_DESCENT_H

#include "models/function/probe.h"

/* Energies that differ by less than this share are put down to rounding. */
#define LEHR_ALIKE 1e-11

static inline bool lehr_improves(double energy, double former) {
    return energy < former - LEHR_ALIKE * fabs(energy);
}

typedef struct lehr_descent {
    double *point, *trial;
    double energy;
    /* Set by the move that asks for the descent. */
    double stride;    /* the first step, as a share of the axes */
    double bar;       /* the energy that it has to beat */
    double precision; /* gains smaller than this matter only to a new record */
    double patience;  /* it is given up if this many iterations' gains would not reach the bar */
    /* With the user's gradient: the descent first settles under a spring that draws it to the
     * middle of the box, with this energy per squared share of an axis, and is then let go. */
    double spring;

    double former_record; /* when it began */
    double gain;          /* per iteration, lately */
    uint32_t iterations;
    uint32_t stage; /* the method's own; 0 at the start */
} lehr_descent;

/* Notes an iteration that reached `energy`, and says whether another is worth making. */
static inline bool lehr_descent_pays(lehr_descent *descent, size_t dimension, double energy) {
    double gain = descent->energy - energy;
    descent->gain = fmax(gain, descent->iterations++ ? 0.3 * descent->gain : 0);
    descent->energy = energy;
    if (descent->spring > 0)
        return descent->iterations < 100 && descent->gain > 30 * descent->precision;
    size_t usual = 100 + 20 * dimension;
    if (lehr_improves(energy, descent->former_record))
        return descent->iterations < 4 * usual;
    return descent->iterations < usual && descent->gain > descent->precision &&
           descent->gain * descent->patience > energy - descent->bar;
}

#endif
