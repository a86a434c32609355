/* An anneal is cut into rounds, and a round into stages of one temperature. */
#ifndef LEHR_ENGINE_SCHEDULE_H
#define LEHR_ENGINE_SCHEDULE_H

#include "engine/anneal.h"
#include "engine/config.h"

/* Steps are those that each chain has taken since the anneal began. */
typedef struct lehr_stage {
    uint64_t end;
    double temperature; /* in a steady anneal 1, or 0 for the quench */
    double fraction;
} lehr_stage;

typedef struct lehr_round {
    bool open;
    uint64_t index; /* counts over the whole run */
    uint64_t begin, end;
    double former_temperature; /* at the end of the anneal's previous round, or at its start */
    double next_temperature;   /* of the next round, if an exact population needs it; else 0 */
    lehr_stage *stages;
    size_t stage_count, capacity;
} lehr_round;

static inline double lehr_last_temperature(const lehr_round *round) {
    return round->stages[round->stage_count - 1].temperature;
}

typedef struct lehr_schedule {
    const lehr_config *config;
    const lehr_traits *traits;
    lehr_anneal anneal;
    /* How far the finished rounds have come. Following the clock rescales it with anneal.steps. */
    uint64_t at;
    lehr_round round;
} lehr_schedule;

/* What the budget leaves a chain. Under time alone these are estimates. */
typedef struct lehr_allowance {
    uint64_t left;
    bool by_clock;
    double speed;    /* steps a second, if by_clock */
    double meeting;  /* the seconds that the workers take to end a round, if by_clock */
    uint64_t so_far; /* the steps on which that speed rests */
} lehr_allowance;

/* The seconds of the shortest anneal that loses little to such meetings. */
double lehr_worthwhile_anneal(double meeting, double merging_rounds);

void lehr_schedule_begin(lehr_schedule *schedule, const lehr_anneal *anneal);
lehr_status lehr_open_round(lehr_schedule *schedule, lehr_allowance allowance, lehr_error *error);
void lehr_close_round(lehr_schedule *schedule);
void lehr_end_anneal(lehr_schedule *schedule);
bool lehr_annealing(const lehr_schedule *schedule, bool by_clock);

void lehr_schedule_archive(lehr_schedule *schedule, lehr_archive *archive);
void lehr_schedule_free(lehr_schedule *schedule);

#endif
