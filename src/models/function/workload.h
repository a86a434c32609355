/* The evaluations of one round of the workers, which are made at once: by the user's batch
 * callback, or on the engine's threads and ranks. Results are taken in the order of the slots, so a
 * halt changes nothing. */
#ifndef LEHR_FUNCTION_WORKLOAD_H
#define LEHR_FUNCTION_WORKLOAD_H

#include "models/function/probe.h"

typedef struct lehr_slot {
    uint32_t lane, item;
} lehr_slot;

typedef struct lehr_workload {
    size_t capacity;
    uint32_t count, taken; /* of the slots; both 0 between rounds */
    lehr_slot *slots;
    double *inputs;  /* for each slot x, and then flags unless a batch callback reads them */
    double *outputs; /* a flag that it is done, and the row */
} lehr_workload;

void lehr_workload_lay_out(lehr_workload *workload, const lehr_function_spec *spec,
                           lehr_arena *arena);
void lehr_workload_archive(lehr_workload *workload, const lehr_function_spec *spec,
                           lehr_archive *archive);

/* Adds the point that the probe has loaded, unless the round holds it already and the probe repeats
 * nothing. */
void lehr_workload_add(lehr_workload *workload, const lehr_probe *probe, lehr_slot slot,
                       bool derivatives);
/* Evaluates the next slot, and others with it. False if it was halted first. */
bool lehr_workload_evaluate(lehr_workload *workload, const lehr_probe *probe);
/* Hands the next slot's result, which must be ready, to the proposals that it came from. */
void lehr_workload_take(lehr_workload *workload, lehr_probe *probe, lehr_proposals *proposals);

/* One slot, on any thread or rank. */
void lehr_workload_work(const lehr_function_problem *problem, const double *input, double *output,
                        lehr_halt halt);

#endif
