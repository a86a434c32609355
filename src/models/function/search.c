#include "models/function/search.h"

#include "support/maths.h"

static bool shapes(const lehr_space *space) {
    return space->count <= LEHR_COVARIANCE_MOST;
}

void lehr_search_lay_out(lehr_search *search, const lehr_space *space, lehr_arena *arena) {
    LEHR_TAKE(arena, search->spare, space->count);
    lehr_hop_lay_out(&search->hop, space, arena);
    if (shapes(space))
        lehr_covariance_lay_out(&search->covariance, space, arena);
}

void lehr_search_archive(lehr_search *search, const lehr_space *space, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, search->kind);
    LEHR_ARCHIVE(archive, search->began);
    LEHR_ARCHIVE(archive, search->former_record);
    LEHR_ARCHIVE_ARRAY(archive, search->clocks, LEHR_MOVE_KINDS);
    LEHR_ARCHIVE_ARRAY(archive, search->records, LEHR_MOVE_KINDS);
    LEHR_ARCHIVE(archive, search->anneal);
    LEHR_ARCHIVE(archive, search->sweep);
    LEHR_ARCHIVE(archive, search->sweeps);
    LEHR_ARCHIVE(archive, search->temperature);
    LEHR_ARCHIVE(archive, search->cooling);
    LEHR_ARCHIVE(archive, search->former_moves);
    LEHR_ARCHIVE(archive, search->polished);
    lehr_hop_archive(&search->hop, space, archive);
    if (shapes(space))
        lehr_covariance_archive(&search->covariance, space, archive);
    lehr_archive_require(archive, search->kind < (shapes(space) ? LEHR_MOVE_KINDS : LEHR_SHAPING));
}

static void polish_from(lehr_chain *chain, const double *point, double energy) {
    lehr_descent *descent = &chain->polish.descent;
    memcpy(descent->point, point, chain->probe.space->count * sizeof *point);
    lehr_polish_begin(&chain->polish, &chain->probe);
    /* The record itself is polished to the end. */
    if (!lehr_improves(chain->probe.record, energy) &&
        lehr_improves(energy, chain->search.polished))
        descent->former_record = INFINITY;
}

/* ---- The walk's anneals. ---- */

/* The first few are quenches, which is all that a separable function needs. Later, every other one
 * is reheated, by a varied amount. */
static void begin_anneal(lehr_chain *chain) {
    lehr_search *search = &chain->search;
    const lehr_probe *probe = &chain->probe;
    if (probe->record < INFINITY)
        lehr_walk_put(&chain->walk, probe->space, probe->best, probe->record);
    double sweeps = 4;
    if (search->anneal > 0)
        sweeps = 30 * lehr_exp(0.2 * fmin(search->anneal, 50));
    search->sweeps = (uint32_t)sweeps;
    search->temperature = 0;
    if (search->anneal >= 5 && search->anneal % 2)
        search->temperature = chain->walk.rise * lehr_log_uniform(&chain->random, 6);
    search->cooling = lehr_exp(-5 / sweeps);
    search->former_moves = chain->walk.moves;
    search->anneal++;
}

/* Each move returns whether its turn is over, unless it has begun a polish. */
static bool walk(lehr_chain *chain) {
    lehr_search *search = &chain->search;
    lehr_probe *probe = &chain->probe;
    if (search->sweeps == 0)
        begin_anneal(chain);
    bool batched = probe->spec->batch && !probe->spec->change;
    double temperature = 10 * search->sweep < 9 * search->sweeps ? search->temperature : 0;
    if (!(batched ? lehr_walk_batch_sweep : lehr_walk_sweep)(&chain->walk, probe, &chain->random,
                                                             temperature))
        return false;
    search->temperature *= search->cooling;
    chain->walk.calm++;
    if (++search->sweep < search->sweeps)
        return probe->spent - search->began >= 32 && search->anneal > 1;
    search->sweep = search->sweeps = 0;
    if (chain->walk.moves != search->former_moves || search->polished == INFINITY)
        polish_from(chain, chain->walk.point, chain->walk.energy);
    return true;
}

static bool shape(lehr_chain *chain) {
    lehr_covariance *covariance = &chain->search.covariance;
    if (!lehr_covariance_advance(covariance, &chain->probe, &chain->random))
        return false;
    const double *outcome = lehr_covariance_outcome(covariance, chain->probe.space);
    if (outcome)
        polish_from(chain, outcome, covariance->ranks[0].energy);
    return true;
}

static bool hop(lehr_chain *chain) {
    return lehr_hop_leave(&chain->search.hop, &chain->polish, &chain->probe, &chain->random);
}

static bool polish(lehr_chain *chain) {
    lehr_search *search = &chain->search;
    const lehr_descent *descent = &chain->polish.descent;
    if (!lehr_polish_advance(&chain->polish, &chain->probe))
        return false;
    if (!lehr_improves(chain->probe.record, descent->energy))
        search->polished = descent->energy;
    if (search->kind == LEHR_HOPPING)
        lehr_hop_land(&search->hop, descent, &chain->probe);
    else if (descent->energy < INFINITY)
        lehr_hop_offer(&search->hop, chain->probe.space, descent->point);
    return true;
}

/* ---- Turns. ---- */

/* Whether the walk holds the record and still finds better basins along single axes. */
static bool leaping(const lehr_chain *chain) {
    return chain->walk.calm < 40 && chain->search.temperature == 0 &&
           !lehr_improves(chain->probe.record, chain->walk.energy);
}

/* Hops gain most from a fast polish, and the covariance is slow to learn in many dimensions. A
 * record's credit fades as the run outgrows the time that it took. */
static double share(const lehr_chain *chain, uint32_t kind) {
    const lehr_probe *probe = &chain->probe;
    double n = (double)probe->space->count, base = 0.15;
    if (kind == LEHR_HOPPING)
        base = chain->polish.least_squares ? 8 : probe->spec->gradient ? 1 + n / 8 : 1.4;
    else if (kind == LEHR_SHAPING)
        base = fmin(1, 15 / n);
    else if (leaping(chain))
        base = 4;
    double credit = (double)chain->search.records[kind] / (double)probe->spent;
    return base * (1 + (kind == LEHR_WALKING ? 10 : 4) * credit * credit);
}

static void hop_to_record(lehr_chain *chain) {
    const lehr_probe *probe = &chain->probe;
    lehr_space_to_point(probe->space, probe->best, chain->search.spare);
    lehr_hop_put(&chain->search.hop, probe->space, chain->search.spare, probe->record);
}

static void next_turn(lehr_chain *chain) {
    lehr_search *search = &chain->search;
    const lehr_probe *probe = &chain->probe;
    if (lehr_improves(probe->record, search->former_record)) {
        search->records[search->kind] = probe->spent;
        if (search->kind != LEHR_HOPPING)
            hop_to_record(chain);
    }
    search->clocks[search->kind] +=
        (double)(probe->spent - search->began) / share(chain, search->kind);
    search->began = probe->spent;
    search->former_record = probe->record;
    for (uint32_t kind = 0; kind < (shapes(probe->space) ? LEHR_MOVE_KINDS : LEHR_SHAPING); kind++)
        if (search->clocks[kind] < search->clocks[search->kind])
            search->kind = kind;
}

void lehr_search_begin(lehr_chain *chain, bool given) {
    lehr_search *search = &chain->search;
    search->former_record = search->polished = INFINITY;
    lehr_hop_init(&search->hop);
    /* A head start lets the walk finish a separable function before the others warm up. */
    search->clocks[LEHR_WALKING] = -(double)(chain->probe.space->count * chain->probe.space->count);
    if (given)
        polish_from(chain, chain->walk.point, chain->probe.record);
}

void lehr_search_advance(lehr_chain *chain) {
    while (!chain->probe.stopped) {
        bool over = chain->polish.running                ? polish(chain)
                    : chain->search.kind == LEHR_SHAPING ? shape(chain)
                    : chain->search.kind == LEHR_HOPPING ? hop(chain)
                                                         : walk(chain);
        if (over && !chain->polish.running)
            next_turn(chain);
    }
}

void lehr_search_receive(lehr_chain *chain, const double *x, double energy, bool adopt) {
    lehr_search *search = &chain->search;
    const lehr_space *space = chain->probe.space;
    lehr_space_to_point(space, x, search->spare);
    lehr_hop_offer(&search->hop, space, search->spare);
    if (!adopt)
        return;
    if (lehr_improves(energy, chain->probe.record))
        lehr_hop_put(&search->hop, space, search->spare, energy);
    lehr_probe_set_record(&chain->probe, x, energy);
    search->former_record = energy;
}

double lehr_search_temperature(const lehr_search *search) {
    return fmax(search->temperature, lehr_hop_temperature(&search->hop));
}
