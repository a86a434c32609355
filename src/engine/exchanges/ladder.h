/* Parallel tempering: chains on neighbouring rungs swap temperatures. With more chains than rungs,
 * they form independent copies of the ladder. */
#ifndef LEHR_EXCHANGES_LADDER_H
#define LEHR_EXCHANGES_LADDER_H

#include "engine/measure/series.h"
#include "engine/model.h"

typedef struct lehr_rung {
    double temperature;
    double trials, rejection; /* with the next rung, since the ladder last moved */
} lehr_rung;

typedef enum lehr_leg { LEHR_LEG_NONE, LEHR_LEG_OUT, LEHR_LEG_BACK } lehr_leg;

typedef struct lehr_ladder {
    int32_t rungs, chains;
    int32_t pair; /* copies that are measured together */
    bool placing; /* it still places itself */
    lehr_rung *rung;
    int32_t *chain_at; /* [copy * rungs + rung] */
    int32_t *rung_of;
    int8_t *leg;        /* of each chain's round trip from the first rung */
    double *moved;      /* work space */
    uint64_t next_move; /* a turn */
    uint64_t settled;   /* the series' clock when it last moved */
    lehr_series series;
} lehr_ladder;

/* Lays out a ladder that has its rungs, chains, pair and placing: by a list of temperatures or, if
 * that is NULL, geometrically. False if out of memory; free it either way. */
bool lehr_ladder_init(lehr_ladder *ladder, size_t quantities, const double *list, double cold,
                      double hot);
void lehr_ladder_free(lehr_ladder *ladder);

/* Where this round's observations of a chain's copy on a rung belong. */
static inline lehr_observation *lehr_ladder_cell(const lehr_ladder *ladder, int32_t chain,
                                                 int32_t rung) {
    const lehr_series *series = &ladder->series;
    int32_t group = chain / (ladder->rungs * ladder->pair) % series->groups;
    return lehr_series_cell(series, series->blocks - 1, rung, group);
}

/* Offers swaps to the even or the odd pairs by turns, which keeps chains moving one way (Okabe et
 * al., 2001). */
void lehr_ladder_swap(lehr_ladder *ladder, const lehr_score *scores, uint64_t turn,
                      lehr_random *random);

/* At doubling intervals, moves the inner rungs so that all pairs swap equally often (Syed et al.,
 * 2022). */
void lehr_ladder_place(lehr_ladder *ladder, uint64_t turn);

/* Which chain is where, and how far its round trip has come. */
void lehr_ladder_archive_places(lehr_ladder *ladder, lehr_archive *archive);
void lehr_ladder_archive(lehr_ladder *ladder, lehr_archive *archive);

#endif
