/* CMA-ES, restarted with other populations (Auger and Hansen 2005), by turns across the box and
 * around the record. It works in shares of the axes, and the box is mirrored at its faces. */
#ifndef LEHR_FUNCTION_CMAES_H
#define LEHR_FUNCTION_CMAES_H

#include "models/function/gaussian.h"
#include "models/function/probe.h"

/* Past this many variables, no budget is long enough even for the step size to adapt. */
enum { LEHR_CMAES_MOST = 100000 };

typedef struct lehr_ranked {
    double merit;
    uint32_t sample;
} lehr_ranked;

typedef struct lehr_cmaes {
    size_t workers;
    double budget; /* the chain's evaluations, or 0 if that is not known */

    lehr_gaussian gaussian;
    lehr_proposals generation; /* empty between generations */
    lehr_ranked *ranks;
    uint32_t *order;

    uint32_t restarts;
    bool running;
    uint32_t failures;      /* runs in a row that did not beat the record */
    uint32_t settled, idle; /* generations in a row: with alike values; without progress */
    lehr_score median;      /* the best of any generation of this run */
    double lowest, rival;   /* the energies of this run's best, and of the record but for it */
    double strictness;      /* how much more a spread in violation counts than one in energy */
} lehr_cmaes;

void lehr_cmaes_lay_out(lehr_cmaes *cmaes, const lehr_space *space, lehr_arena *arena);
void lehr_cmaes_propose(lehr_cmaes *cmaes, const lehr_probe *probe, lehr_random *random);
/* Learns from the evaluated generation. If the run ends with it, returns its best point. */
const lehr_proposal *lehr_cmaes_learn(lehr_cmaes *cmaes, const lehr_probe *probe);
/* Whether the run is still behind the record when on rugged ground it would have passed it. */
bool lehr_cmaes_lags(const lehr_cmaes *cmaes);
void lehr_cmaes_archive(lehr_cmaes *cmaes, const lehr_space *space, lehr_archive *archive);

#endif
