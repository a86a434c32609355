/* A pack is one chain. It runs the default search, or a single Metropolis walk at the engine's
 * temperatures. */
#ifndef LEHR_FUNCTION_PACK_H
#define LEHR_FUNCTION_PACK_H

#include "models/function/plan.h"

typedef struct lehr_function_sample {
    lehr_score score;
    double state[];
} lehr_function_sample;

typedef struct lehr_function_context {
    const lehr_function_problem *problem;
    lehr_setup setup;
    lehr_function_plan plan;
    const double *best_known; /* the x of the best of the user's earlier evaluations, or NULL */
    lehr_function_sample *sampled; /* the best that calibration met; chain 0 begins with it */
} lehr_function_context;

size_t lehr_function_pack_bytes(const lehr_function_context *context);

/* Members of lehr_model. */
lehr_status lehr_function_calibrate(const void *context, const void *start, lehr_slice *slice,
                                    double *hot, double *cold);
void *lehr_function_pack_new(const void *context, int first, int count);
void lehr_function_pack_free(void *pack);
void lehr_function_start(void *pack, uint64_t anneal, const void *state);
lehr_outcome lehr_function_advance(void *pack, lehr_slice *slice);
void lehr_function_measure(void *pack, lehr_score *now, lehr_score *best);
void lehr_function_get(void *pack, int chain, bool best, void *state);
void lehr_function_put(void *pack, int chain, const void *state, lehr_score score);
void lehr_function_absorb(void *pack, int chain, const void *donor, lehr_score score);
void lehr_function_archive_pack(void *pack, lehr_archive *archive);

#endif
