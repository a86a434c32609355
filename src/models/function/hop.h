/* Basin hopping (Wales and Doye 1997): a Metropolis walk over local minima, in which a move is a
 * kick and then a polish. */
#ifndef LEHR_FUNCTION_HOP_H
#define LEHR_FUNCTION_HOP_H

#include "models/function/polish.h"

enum { LEHR_KICKS = 5, LEHR_POOL = 12 };

typedef struct lehr_hop {
    double *point;
    double energy;
    double size;   /* of a shake, as a share of the axes */
    double rise;   /* a low quantile of the differences between minima; 0 until one is seen */
    double warmth; /* the temperature, as a share of that */
    double lowest; /* since the last restart */
    uint32_t idle; /* hops since that was reached */

    uint32_t kick;  /* in progress */
    uint32_t tries; /* of it, of which the lowest is polished; 0 until they are drawn */
    double *tried, *energies;
    double distance; /* that it went, squared */
    uint64_t began;
    double wins[LEHR_KICKS], costs[LEHR_KICKS];

    /* Minima that this chain has passed through, or that other chains sent. */
    double *pool;
    uint32_t pooled;
} lehr_hop;

void lehr_hop_lay_out(lehr_hop *hop, const lehr_space *space, lehr_arena *arena);
void lehr_hop_init(lehr_hop *hop);
/* Moves the walk to a point. */
void lehr_hop_put(lehr_hop *hop, const lehr_space *space, const double *point, double energy);
/* Offers a good point, to shape later kicks. */
void lehr_hop_offer(lehr_hop *hop, const lehr_space *space, const double *point);
/* Carries on a kick, and returns whether it has ended and begun the polish. */
bool lehr_hop_leave(lehr_hop *hop, lehr_polish *polish, lehr_probe *probe, lehr_random *random);
/* Takes or rejects the finished polish. */
void lehr_hop_land(lehr_hop *hop, const lehr_descent *descent, const lehr_probe *probe);
double lehr_hop_temperature(const lehr_hop *hop);
void lehr_hop_archive(lehr_hop *hop, const lehr_space *space, lehr_archive *archive);

#endif
