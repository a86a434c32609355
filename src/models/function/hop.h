/* Basin hopping (Wales and Doye 1997): a Metropolis walk over local minima, in which a move is a
 * kick and then a polish. Several hops may be under way at once. */
#ifndef LEHR_FUNCTION_HOP_H
#define LEHR_FUNCTION_HOP_H

#include "models/function/polish.h"

typedef enum lehr_kick_kind {
    LEHR_SHAKE,   /* every coordinate, a little */
    LEHR_REDRAW,  /* a few neighbouring coordinates, anywhere */
    LEHR_BORROW,  /* by the difference between two minima */
    LEHR_AFRESH,  /* to anywhere */
    LEHR_SQUEEZE, /* a shake, after which the polish first settles under a spring */
    LEHR_SCAN,    /* in a fit: to where the change points against the residuals */
    LEHR_KICKS
} lehr_kick_kind;

enum { LEHR_POOL = 12 };

/* One hop under way. */
typedef struct lehr_kick {
    uint32_t kind;
    lehr_proposals tries; /* of which the lowest is polished; empty between hops */
    lehr_proposals scan;  /* or these, whose residuals are kept; the first is the point itself */
    uint32_t scans;       /* that found nothing */
    double distance;      /* that it went, squared */
    double allowance;     /* the rise that the Metropolis rule will accept */
} lehr_kick;

typedef struct lehr_hop {
    double *point;
    double energy;
    double size;     /* of a shake, as a share of the axes */
    double rise;     /* a low quantile of the differences between minima; 0 until one is seen */
    double warmth;   /* the temperature, as a share of that */
    double lowest;   /* since the last restart */
    uint32_t idle;   /* hops since that was reached */
    bool confirming; /* the best minimum looks final, and fresh starts are to show that it is */
    double wins[LEHR_KICKS], costs[LEHR_KICKS];

    /* Minima that this chain has passed through, or that other chains sent. */
    double *pool;
    uint32_t pooled;
} lehr_hop;

void lehr_hop_lay_out(lehr_hop *hop, const lehr_space *space, lehr_arena *arena);
void lehr_kick_lay_out(lehr_kick *kick, const lehr_polish *polish, lehr_arena *arena);
/* Where its points wait to be evaluated. */
lehr_proposals *lehr_kick_proposals(lehr_kick *kick);
void lehr_hop_init(lehr_hop *hop);
/* Moves the walk to a point. */
void lehr_hop_put(lehr_hop *hop, const lehr_space *space, const double *point, double energy);
/* Offers a good point, to shape later kicks. */
void lehr_hop_offer(lehr_hop *hop, const lehr_space *space, const double *point);
/* Carries on a kick: it proposes its tries, or begins the polish. */
void lehr_hop_leave(lehr_hop *hop, lehr_kick *kick, lehr_polish *polish, const lehr_probe *probe,
                    lehr_random *random, double temperature);
/* Takes or rejects the finished polish. The hop has cost this many evaluations. */
void lehr_hop_land(lehr_hop *hop, const lehr_kick *kick, const lehr_descent *descent,
                   uint64_t cost);
/* Its own choice of temperature. */
double lehr_hop_temperature(const lehr_hop *hop);
void lehr_hop_archive(lehr_hop *hop, const lehr_space *space, lehr_archive *archive);
void lehr_kick_archive(lehr_kick *kick, const lehr_space *space, lehr_archive *archive);

#endif
