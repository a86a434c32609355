#include "engine/exchanges/ladder.h"

#include "engine/metropolis.h"
#include "support/memory.h"

#include <stdlib.h>

bool lehr_ladder_new(lehr_ladder *ladder, int32_t rungs, int32_t chains, const double *list,
                     double cold, double hot) {
    *ladder = (lehr_ladder){.rungs = rungs,
                            .chains = chains,
                            .placing = !list,
                            .rung = lehr_alloc((size_t)rungs, sizeof *ladder->rung),
                            .chain_at = lehr_alloc((size_t)chains, sizeof *ladder->chain_at),
                            .rung_of = lehr_alloc((size_t)chains, sizeof *ladder->rung_of),
                            .trip = lehr_alloc((size_t)chains, sizeof *ladder->trip),
                            .moved = lehr_alloc((size_t)rungs, sizeof *ladder->moved),
                            .next_move = 16};
    if (!ladder->rung || !ladder->chain_at || !ladder->rung_of || !ladder->trip || !ladder->moved)
        return false;
    for (int32_t r = 0; r < rungs; r++)
        ladder->rung[r].temperature =
            list ? fmin(list[r], 1e300) : lehr_geometric(cold, hot, r / fmax(1, rungs - 1));
    for (int32_t c = 0; c < chains; c++) {
        ladder->chain_at[c] = c;
        ladder->rung_of[c] = c % rungs;
    }
    return true;
}

void lehr_ladder_free(lehr_ladder *ladder) {
    free(ladder->rung);
    free(ladder->chain_at);
    free(ladder->rung_of);
    free(ladder->trip);
    free(ladder->moved);
}

static void count_trips(lehr_ladder *ladder, const int32_t *chain_at, bool counted) {
    int8_t *first = &ladder->trip[chain_at[0]], *last = &ladder->trip[chain_at[ladder->rungs - 1]];
    ladder->round_trips += counted && *first == 2 && first != last;
    *first = 1;
    if (*last == 1)
        *last = 2;
}

void lehr_ladder_swap(lehr_ladder *ladder, const lehr_score *scores, uint64_t turn, bool counted,
                      lehr_random *random) {
    for (int32_t base = 0; base < ladder->chains; base += ladder->rungs) {
        int32_t *chain_at = ladder->chain_at + base;
        for (int32_t r = (int32_t)(turn % 2); r + 1 < ladder->rungs; r += 2) {
            lehr_rung *rung = &ladder->rung[r];
            int32_t a = chain_at[r], b = chain_at[r + 1];
            /* The swap multiplies the joint Boltzmann weight by exp(-cost). */
            double cost = (1 / rung[0].temperature - 1 / rung[1].temperature) *
                          (lehr_penalized(scores[b]) - lehr_penalized(scores[a]));
            bool taken = lehr_accept(random, cost, 1);
            if (taken) {
                chain_at[ladder->rung_of[b] = r] = b;
                chain_at[ladder->rung_of[a] = r + 1] = a;
            }
            rung->offers += counted;
            rung->swaps += counted && taken;
            rung->trials++;
            if (ladder->placing && cost > 0)
                rung->rejection += 1 - lehr_exp(-cost);
        }
        count_trips(ladder, chain_at, counted);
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

void lehr_ladder_record(lehr_ladder *ladder, int32_t chain, double energy, double moves,
                        double accepted) {
    lehr_rung *rung = &ladder->rung[ladder->rung_of[chain]];
    rung->moves += moves;
    rung->accepted += accepted;
    if (isfinite(energy))
        lehr_series_add(&rung->energies, energy);
}

void lehr_ladder_report(const lehr_ladder *ladder, double sign, lehr_fields *fields) {
    enum { SWAP_RATE = 6, COLUMNS };
    static const char *const names[COLUMNS] = {"ladder.temperature",
                                               "ladder.energy",
                                               "ladder.energy_error",
                                               "ladder.heat_capacity",
                                               "ladder.heat_capacity_error",
                                               "ladder.acceptance",
                                               "ladder.swap_rate"};
    double *columns[COLUMNS], samples = 0;
    for (int i = 0; i < COLUMNS; i++)
        if (!(columns[i] = lehr_add_list(fields, names[i], LEHR_REAL, NULL,
                                         (size_t)ladder->rungs - (i == SWAP_RATE), 0)))
            return;
    for (int32_t r = 0; r < ladder->rungs; r++) {
        const lehr_rung *rung = &ladder->rung[r];
        lehr_moments energy = lehr_series_moments(&rung->energies);
        double t = rung->temperature;
        double row[COLUMNS] = {t,
                               sign * energy.mean,
                               energy.mean_error,
                               energy.variance / t / t,
                               energy.variance_error / t / t,
                               rung->accepted / rung->moves,
                               rung->swaps / rung->offers};
        for (int i = 0; i < COLUMNS - (r + 1 == ladder->rungs); i++)
            columns[i][r] = row[i];
        samples = fmax(samples, energy.count);
    }
    lehr_add_integer(fields, "ladder.samples", (int64_t)samples);
    lehr_add_integer(fields, "ladder.round_trips", (int64_t)ladder->round_trips);
    lehr_add_integer(fields, "ladder.burn_in", (int64_t)ladder->burn_in);
}

void lehr_ladder_archive(lehr_ladder *ladder, lehr_archive *archive) {
    for (int32_t r = 0; r < ladder->rungs; r++) {
        lehr_rung *rung = &ladder->rung[r];
        double *members[] = {&rung->temperature, &rung->moves,  &rung->accepted, &rung->offers,
                             &rung->swaps,       &rung->trials, &rung->rejection};
        for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
            LEHR_ARCHIVE(archive, *members[i]);
            lehr_archive_require(archive, *members[i] >= 0 && isfinite(*members[i]));
        }
        lehr_series_archive(&rung->energies, archive);
    }
    lehr_archive_flag(archive, &ladder->placing);
    LEHR_ARCHIVE(archive, ladder->round_trips);
    LEHR_ARCHIVE(archive, ladder->burn_in);
    LEHR_ARCHIVE(archive, ladder->next_move);
    LEHR_ARCHIVE_ARRAY(archive, ladder->trip, (size_t)ladder->chains);
    LEHR_ARCHIVE_ARRAY(archive, ladder->chain_at, (size_t)ladder->chains);
    for (int32_t i = 0; i < ladder->chains && lehr_loading(archive); i++) {
        int32_t chain = ladder->chain_at[i];
        if (lehr_archive_require(archive, chain >= 0 && chain < ladder->chains))
            ladder->rung_of[chain] = i % ladder->rungs;
    }
}
