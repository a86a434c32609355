/* Parallel tempering: chains on neighbouring rungs swap temperatures. With more chains than rungs,
 * they form several independent ladders whose statistics are pooled. */
#ifndef LEHR_EXCHANGES_LADDER_H
#define LEHR_EXCHANGES_LADDER_H

#include "engine/exchanges/averages.h"
#include "engine/model.h"

typedef struct lehr_rung {
    double temperature;
    double moves, accepted;   /* after the burn-in */
    double offers, swaps;     /* with the next rung, likewise */
    double trials, rejection; /* with the next rung, since the ladder last moved */
    lehr_series energies;
} lehr_rung;

typedef struct lehr_ladder {
    int32_t rungs, chains;
    bool placing; /* it still places itself */
    lehr_rung *rung;
    int32_t *chain_at; /* [ladder * rungs + rung] */
    int32_t *rung_of;
    int8_t *trip;  /* per chain: 1 once it has been at the first rung, 2 once then at the last */
    double *moved; /* work space */
    uint64_t round_trips, burn_in, next_move;
} lehr_ladder;

/* From a list of `rungs` temperatures; or, if that is NULL, geometric from cold to hot for now. */
bool lehr_ladder_new(lehr_ladder *ladder, int32_t rungs, int32_t chains, const double *list,
                     double cold, double hot);
void lehr_ladder_free(lehr_ladder *ladder);

/* Offers swaps to the even or the odd pairs by turns, which keeps chains moving one way (Okabe et
 * al.). They count in the statistics if `counted`. */
void lehr_ladder_swap(lehr_ladder *ladder, const lehr_score *scores, uint64_t turn, bool counted,
                      lehr_random *random);

/* At doubling intervals, moves the inner rungs so that all pairs swap equally often (Syed et al.).
 */
void lehr_ladder_place(lehr_ladder *ladder, uint64_t turn);

void lehr_ladder_record(lehr_ladder *ladder, int32_t chain, double energy, double moves,
                        double accepted);
void lehr_ladder_report(const lehr_ladder *ladder, double sign, lehr_fields *fields);
void lehr_ladder_archive(lehr_ladder *ladder, lehr_archive *archive);

#endif
