#include "engine/exchanges/ladder.h"

#include "engine/anneal.h"
#include "engine/metropolis.h"
#include "support/memory.h"

#include <stdlib.h>

enum { FIRST_MOVE = 16 }; /* turns, before which too few swaps have been tried */

bool lehr_ladder_init(lehr_ladder *ladder, size_t quantities, const double *list, double cold,
                      double hot) {
    int32_t rungs = ladder->rungs, chains = ladder->chains;
    int32_t groups = (int32_t)fmin(chains / (double)(rungs * ladder->pair), LEHR_MOST_GROUPS);
    ladder->rung = lehr_alloc((size_t)rungs, sizeof *ladder->rung);
    ladder->chain_at = lehr_alloc((size_t)chains, sizeof *ladder->chain_at);
    ladder->rung_of = lehr_alloc((size_t)chains, sizeof *ladder->rung_of);
    ladder->leg = lehr_alloc((size_t)chains, sizeof *ladder->leg);
    ladder->moved = lehr_alloc((size_t)rungs, sizeof *ladder->moved);
    ladder->next_move = FIRST_MOVE;
    if (!ladder->rung || !ladder->chain_at || !ladder->rung_of || !ladder->leg || !ladder->moved)
        return false;
    for (int32_t r = 0; r < rungs; r++)
        ladder->rung[r].temperature =
            list ? fmin(list[r], LEHR_HOTTEST) : lehr_geometric(cold, hot, r / fmax(1, rungs - 1));
    if (!list && rungs > 1) /* without rounding */
        ladder->rung[rungs - 1].temperature = hot;
    for (int32_t c = 0; c < chains; c++) {
        ladder->chain_at[c] = c;
        ladder->rung_of[c] = c % rungs;
    }
    return lehr_series_new(&ladder->series, quantities, rungs, groups);
}

void lehr_ladder_free(lehr_ladder *ladder) {
    free(ladder->rung);
    free(ladder->chain_at);
    free(ladder->rung_of);
    free(ladder->leg);
    free(ladder->moved);
    free(ladder->series.cells);
}

static void count_trips(lehr_ladder *ladder, int32_t base) {
    const int32_t *chain_at = ladder->chain_at + base;
    int8_t *first = &ladder->leg[chain_at[0]], *last = &ladder->leg[chain_at[ladder->rungs - 1]];
    lehr_ladder_cell(ladder, base, 0)->round_trips += *first == LEHR_LEG_BACK && first != last;
    *first = LEHR_LEG_OUT;
    if (*last == LEHR_LEG_OUT)
        *last = LEHR_LEG_BACK;
}

void lehr_ladder_swap(lehr_ladder *ladder, const lehr_score *scores, uint64_t turn,
                      lehr_random *random) {
    for (int32_t base = 0; base < ladder->chains; base += ladder->rungs) {
        int32_t *chain_at = ladder->chain_at + base;
        for (int32_t r = (int32_t)(turn % 2); r + 1 < ladder->rungs; r += 2) {
            lehr_rung *rung = &ladder->rung[r];
            int32_t a = chain_at[r], b = chain_at[r + 1];
            double cost = lehr_swap_cost(1 / rung[0].temperature, lehr_penalized(scores[a]),
                                         1 / rung[1].temperature, lehr_penalized(scores[b]));
            bool taken = lehr_accept(random, cost, 1);
            if (taken) {
                chain_at[ladder->rung_of[b] = r] = b;
                chain_at[ladder->rung_of[a] = r + 1] = a;
            }
            lehr_observation *cell = lehr_ladder_cell(ladder, base, r);
            cell->offers++;
            cell->swaps += taken;
            rung->trials++;
            if (ladder->placing && cost > 0)
                rung->rejection += 1 - lehr_exp(-cost);
        }
        count_trips(ladder, base);
    }
}

/* The small constant keeps rungs apart where every swap is taken. */
static double barrier(const lehr_rung *rung) {
    return rung->rejection / fmax(1, rung->trials) + 0.002;
}

void lehr_ladder_place(lehr_ladder *ladder, uint64_t turn) {
    if (!ladder->placing || turn < ladder->next_move)
        return;
    ladder->next_move = 2 * turn;
    ladder->settled = ladder->series.clock;
    lehr_rung *rung = ladder->rung;
    int32_t pairs = ladder->rungs - 1;
    double total = 0, passed = 0;
    for (int32_t r = 0; r < pairs; r++)
        total += barrier(&rung[r]);
    for (int32_t r = 1, old = 0; r < pairs; r++) {
        double wanted = total * r / pairs;
        while (old + 1 < pairs && passed + barrier(&rung[old]) < wanted)
            passed += barrier(&rung[old++]);
        ladder->moved[r] = lehr_geometric(rung[old].temperature, rung[old + 1].temperature,
                                          (wanted - passed) / barrier(&rung[old]));
    }
    for (int32_t r = 0; r < pairs; r++) {
        if (r > 0)
            rung[r].temperature = ladder->moved[r];
        rung[r].trials = rung[r].rejection = 0;
    }
}

void lehr_ladder_archive_places(lehr_ladder *ladder, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, ladder->next_move);
    LEHR_ARCHIVE_ARRAY(archive, ladder->leg, (size_t)ladder->chains);
    LEHR_ARCHIVE_ARRAY(archive, ladder->chain_at, (size_t)ladder->chains);
    for (int32_t i = 0; i < ladder->chains && lehr_loading(archive); i++) {
        int32_t chain = ladder->chain_at[i];
        if (lehr_archive_require(archive, chain >= 0 && chain < ladder->chains))
            ladder->rung_of[chain] = i % ladder->rungs;
    }
}

static void archive_amount(lehr_archive *archive, double *amount) {
    LEHR_ARCHIVE(archive, *amount);
    lehr_archive_require(archive, *amount >= 0 && isfinite(*amount));
}

void lehr_ladder_archive(lehr_ladder *ladder, lehr_archive *archive) {
    for (lehr_rung *rung = ladder->rung; rung < ladder->rung + ladder->rungs; rung++) {
        archive_amount(archive, &rung->temperature);
        archive_amount(archive, &rung->trials);
        archive_amount(archive, &rung->rejection);
    }
    lehr_archive_flag(archive, &ladder->placing);
    LEHR_ARCHIVE(archive, ladder->settled);
    lehr_ladder_archive_places(ladder, archive);
    lehr_series_archive(&ladder->series, archive);
}
