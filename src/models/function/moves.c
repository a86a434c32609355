#include "models/function/moves.h"

#include "support/maths.h"

static bool holds_record(const lehr_function_chain *chain, lehr_score score) {
    lehr_score record = chain->probe.record;
    return score.violation <= record.violation && !lehr_improves(record.energy, score.energy);
}

void lehr_polish_from(lehr_function_chain *chain, lehr_lane *lane, const double *point,
                      lehr_score score) {
    lehr_polish_begin(&lane->polish, &chain->probe, point);
    if (holds_record(chain, score) && lehr_improves(score.energy, chain->polished))
        lane->polish.descent.goal.record = INFINITY;
}

static void offer_minimum(lehr_function_chain *chain, lehr_lane *lane) {
    const lehr_descent *descent = &lane->polish.descent;
    if (descent->energy < INFINITY)
        lehr_hop_offer(&chain->hop, descent->space, descent->point);
}

static double temperature_or(const lehr_function_chain *chain, double own) {
    return chain->plan->scheduled ? chain->probe.slice->temperature[0] : own;
}

/* From 1 just after a move set a record, to 0 as the run outgrows the time that that took. */
static double credit(const lehr_function_chain *chain, lehr_move_kind move) {
    double share = (double)chain->records[move] / ((double)chain->probe.asked + 1);
    return share * share;
}

bool lehr_cmaes_competes(const lehr_function_chain *chain) {
    const lehr_function_spec *spec = chain->probe.spec;
    return chain->plan->moves[LEHR_CMAES] && !spec->change && !spec->gradient &&
           !spec->residual_count;
}

/* A run of CMA-ES shows its worth only at its end, and the more variables there are, the more of
 * the budget that takes. So the other moves' shares are cut by this factor, until its runs fail or
 * lag behind a clean polish. A budget that holds several runs needs no cut up to a few dozen
 * variables. */
static double fewness(const lehr_function_chain *chain) {
    const double few_if_tight = 10, few_if_ample = 30, tight_per_variable = 1500;
    const double least = 0.025, per_failure = 3;
    if (!lehr_cmaes_competes(chain) || (chain->smooth && lehr_cmaes_lags(&chain->cmaes)))
        return 1;
    double n = (double)chain->probe.space->count, few = few_if_ample;
    if (chain->plan->budget > 0)
        few = few_if_tight * chain->plan->budget / (tight_per_variable * n);
    double ratio = lehr_clamp(few, few_if_tight, few_if_ample) / n;
    double factor = fmax(least, ratio * ratio * ratio);
    for (uint32_t i = 0; i < chain->cmaes.failures && factor < 1; i++)
        factor *= per_failure;
    return fmin(1, factor);
}

/* ---- The walk. ---- */

/* The first anneals are quenches, which is all that a separable function needs. Later, every other
 * one is reheated, by a varied amount. */
static void begin_anneal(lehr_function_chain *chain) {
    enum { FIRST_SWEEPS = 4, SWEEPS = 30, QUENCHES = 5, MOST_GROWTHS = 50, OCTAVES_OF_HEAT = 6 };
    const double growth = 0.2, fall = 5; /* both as natural logarithms */
    lehr_walk_anneal *anneal = &chain->anneal;
    const lehr_probe *probe = &chain->probe;
    if (probe->record.energy < INFINITY)
        lehr_walk_put(&chain->walk, probe->space, probe->best, probe->record);
    double sweeps = FIRST_SWEEPS;
    if (anneal->index > 0)
        sweeps = SWEEPS * lehr_exp(growth * fmin(anneal->index, MOST_GROWTHS));
    anneal->sweeps = (uint32_t)sweeps;
    anneal->temperature = 0;
    if (anneal->index >= QUENCHES && anneal->index % 2)
        anneal->temperature = chain->walk.rise * lehr_log_uniform(&chain->random, OCTAVES_OF_HEAT);
    anneal->cooling = lehr_exp(-fall / sweeps);
    anneal->former_moves = chain->walk.moves;
    anneal->index++;
}

static lehr_proposals *walk_proposals(lehr_function_chain *chain, lehr_lane *lane) {
    (void)lane;
    return &chain->walk.proposals;
}

/* With one worker the walk evaluates its own points, at the least cost for each. */
static uint32_t sweep(lehr_function_chain *chain, lehr_lane *lane, double temperature) {
    lehr_walk *walk = &chain->walk;
    lehr_probe *probe = &chain->probe;
    if (!walk->proposals.most_items) {
        uint64_t asked = probe->asked;
        bool finished = lehr_walk_sweep(walk, probe, &chain->random, temperature);
        lane->cost += probe->asked - asked;
        return finished;
    }
    /* Other lanes run beside it, and a quench keeps up with them. */
    if (temperature == 0 && !lehr_walk_in_batch(walk) && probe->record.energy < INFINITY &&
        !holds_record(chain, walk->score))
        lehr_walk_put(walk, probe->space, probe->best, probe->record);
    uint32_t one_round = (uint32_t)(chain->plan->workers / chain->probe.space->count);
    uint32_t left = chain->anneal.sweeps - chain->anneal.sweep;
    return lehr_walk_batch(walk, chain->probe.space, &chain->random, temperature,
                           left > one_round ? left : one_round);
}

/* From a polished point, leaps to lower basins along single axes are common only if the function is
 * nearly separable. The last of them are the rarest, so the earlier ones pay for the wait. */
static void earn(lehr_function_chain *chain, uint32_t sweeps) {
    const double first_steps = 1000, steps_per_leap = 300, most_sweeps = 200;
    const double most_first_sweeps = 40;
    lehr_walk_anneal *anneal = &chain->anneal;
    double n = (double)chain->probe.space->count;
    double left = fmax(0, anneal->allowance - sweeps * n);
    double each = most_first_sweeps * n;
    if (chain->walk.leaps && fewness(chain) < 1)
        each = fmin(each, steps_per_leap);
    anneal->allowance = fmin(left + each * chain->walk.leaps, most_sweeps * n);
    if (anneal->index == 1)
        anneal->allowance = lehr_clamp(first_steps, 2 * n, most_first_sweeps * n);
    chain->walk.leaps = 0;
}

static bool walk_advance(lehr_function_chain *chain, lehr_lane *lane) {
    enum { LEAST_TURN = 32 };
    const double warm_share = 0.9;
    lehr_walk_anneal *anneal = &chain->anneal;
    if (anneal->sweeps == 0)
        begin_anneal(chain);
    double own = anneal->sweep < warm_share * anneal->sweeps ? anneal->temperature : 0;
    uint32_t sweeps = sweep(chain, lane, temperature_or(chain, own));
    if (sweeps == 0)
        return false;
    for (uint32_t i = 0; i < sweeps; i++)
        anneal->temperature *= anneal->cooling;
    earn(chain, sweeps);
    anneal->sweep += sweeps;
    if (anneal->sweep < anneal->sweeps)
        return lane->cost >= LEAST_TURN && anneal->index > 1;
    anneal->sweep = anneal->sweeps = 0;
    if (chain->walk.moves == anneal->former_moves && chain->polished < INFINITY)
        return true;
    lehr_polish_from(chain, lane, chain->walk.point, chain->walk.score);
    lane->polish.descent.goal.scouting = anneal->index == 1 && chain->plan->moves[LEHR_HOP];
    return false;
}

/* A fit's hops find new basins sooner, unless there are integers or unknown orders of magnitude. */
static bool scans_suffice(const lehr_function_chain *chain) {
    const lehr_space *space = chain->probe.space;
    return chain->lanes[0].polish.method == LEHR_BY_MARQUARDT && chain->polished < INFINITY &&
           space->reals == space->count && !space->unbounded;
}

/* It gets most while it holds the record and still finds better basins along single axes. */
static double walk_share(const lehr_function_chain *chain) {
    const double usual = 0.15, leaping = 4, reward = 10;
    bool abreast = chain->walk.proposals.most_items || holds_record(chain, chain->walk.score);
    bool earned = chain->anneal.allowance > 0 && chain->anneal.temperature == 0;
    bool leaps = (chain->anneal.index <= 1 && chain->polished == INFINITY) || (earned && abreast);
    leaps = leaps && !scans_suffice(chain);
    return (leaps ? leaping : usual * fewness(chain)) * (1 + reward * credit(chain, LEHR_WALK));
}

/* While the shares are cut, a polish would cost the walk many turns. */
lehr_move_kind lehr_payer_of_polish(const lehr_function_chain *chain, lehr_move_kind move) {
    bool own = !chain->plan->moves[LEHR_HOP] || (move == LEHR_WALK && fewness(chain) == 1);
    return own ? move : LEHR_HOP;
}

/* ---- Basin hopping. ---- */

static lehr_proposals *hop_proposals(lehr_function_chain *chain, lehr_lane *lane) {
    (void)chain;
    return lehr_kick_proposals(&lane->kick);
}

static bool hop_advance(lehr_function_chain *chain, lehr_lane *lane) {
    lehr_hop_leave(&chain->hop, &lane->kick, &lane->polish, &chain->probe, &chain->random,
                   temperature_or(chain, lehr_hop_temperature(&chain->hop)));
    return false;
}

static void hop_land(lehr_function_chain *chain, lehr_lane *lane) {
    lehr_hop_land(&chain->hop, &lane->kick, &lane->polish.descent, lane->cost);
}

/* Hops gain most from a fast polish. */
static double hop_share(const lehr_function_chain *chain) {
    const double of_fit = 8, constrained = 4, by_differences = 1.4, per_variable = 0.125,
                 reward = 4;
    const lehr_space *space = chain->probe.space;
    lehr_method method = chain->lanes[0].polish.method;
    double base = by_differences * fewness(chain);
    if (method == LEHR_BY_MARQUARDT)
        base = of_fit;
    else if (method == LEHR_BY_SQP && space->reals == space->count)
        base = constrained;
    else if (space->spec->gradient)
        base = 1 + per_variable * (double)space->count;
    return base * (1 + reward * credit(chain, LEHR_HOP));
}

/* ---- CMA-ES. ---- */

static lehr_proposals *cmaes_proposals(lehr_function_chain *chain, lehr_lane *lane) {
    (void)lane;
    return &chain->cmaes.generation;
}

static bool cmaes_advance(lehr_function_chain *chain, lehr_lane *lane) {
    lehr_cmaes *cmaes = &chain->cmaes;
    if (cmaes->generation.count == 0) {
        lehr_cmaes_propose(cmaes, &chain->probe, &chain->random);
        return false;
    }
    const lehr_proposal *last = lehr_cmaes_learn(cmaes, &chain->probe);
    if (last)
        lehr_polish_from(chain, lane,
                         lehr_proposals_base(&cmaes->generation, chain->probe.space, last->base),
                         last->score);
    return !last;
}

/* A covariance is slow to learn in many variables. */
static double cmaes_share(const lehr_function_chain *chain) {
    const double cheap_up_to = 15, reward = 8;
    double base = 1;
    if (fewness(chain) == 1)
        base = fmin(1, cheap_up_to / (double)chain->probe.space->count);
    return base * (1 + base * reward * credit(chain, LEHR_CMAES));
}

const lehr_move lehr_function_moves[LEHR_MOVE_KINDS] = {
    [LEHR_WALK] = {"walk", walk_proposals, walk_advance, offer_minimum, walk_share},
    [LEHR_HOP] = {"hop", hop_proposals, hop_advance, hop_land, hop_share},
    [LEHR_CMAES] = {"cma", cmaes_proposals, cmaes_advance, offer_minimum, cmaes_share},
};
