/* The model `hamilton`: a tour's chain, which takes turns with an exact search once its rotations
 * have had time to solve an easy graph. The figures come from `./dev bench cycles`. */
#include "models/tour/cycle/exact.h"
#include "models/tour/map.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Steps for each node, before the first turn; steps in a turn; and the work that takes as long as a
 * rotation. */
enum { PATIENCE = 64, TURN = 1024, WORK_A_STEP = 48 };
/* One chain in so many has an exact search, and one in so many begins it with tables. The others
 * keep all their steps for graphs that only rotations solve. */
enum { SEARCHING_CHAINS = 2, NARROW_CHAINS = 8 };
/* For more, numbering the edges would overrun a time limit. */
enum { MOST_EDGES = 1000000 };
/* A checkpoint holds only an attempt's steps, and a resumed run does their work again. So attempts
 * double from a second or two, but only to half a minute. */
enum { FIRST_ATTEMPT = 1 << 24, MOST_DOUBLINGS = 4 };

typedef struct cycle_pack {
    const lehr_map *map;
    void *chain;
    int number;
    bool searching;     /* false once the exact search has no more to give */
    uint64_t rotations; /* steps before its next turn */
    uint64_t turn;      /* steps left of that */
    uint32_t attempt;   /* the first is with tables */
    uint64_t steps;     /* that the attempt has had */
    lehr_exact exact;
} cycle_pack;

static const lehr_model *const TOUR = &lehr_tsp_model;
static const char REFUTATIONS[] = "refutations"; /* searches that proved there to be no cycle */

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* ---- The exact search. ---- */

static uint64_t attempt_steps(uint32_t attempt) {
    return (uint64_t)FIRST_ATTEMPT << least(attempt, MOST_DOUBLINGS);
}

static void begin_attempt(cycle_pack *pack, uint32_t attempt) {
    lehr_exact_free(&pack->exact);
    pack->attempt = attempt;
    pack->steps = 0;
    pack->exact = (lehr_exact){.graph = &pack->map->space,
                               .fixed = pack->map->fixed,
                               .method = attempt == 0 ? LEHR_NARROW : LEHR_BRANCHING};
    uint64_t stream = ((uint64_t)pack->number + 1) << 32 | attempt;
    lehr_random_seed(&pack->exact.random, pack->map->setup.seed, LEHR_STREAM_MODEL + stream);
}

static lehr_outcome take_cycle(cycle_pack *pack, const lehr_slice *slice) {
    lehr_links *tour = lehr_alloc((size_t)pack->map->space.size, sizeof *tour);
    if (!tour) {
        lehr_out_of_memory(slice->error);
        return LEHR_FAILED;
    }
    lehr_exact_cycle(&pack->exact, tour);
    double missing = lehr_tour_length(pack->map, tour);
    TOUR->put(pack->chain, 0, tour, (lehr_score){.energy = missing});
    free(tour);
    return missing <= slice->target ? LEHR_ARRIVED : LEHR_DONE;
}

/* Does the work of the steps that the attempt has had. */
static lehr_outcome catch_up(cycle_pack *pack, const lehr_slice *slice) {
    if (!lehr_exact_advance(&pack->exact, pack->steps * WORK_A_STEP, slice->halt))
        return LEHR_HALTED;
    lehr_finding finding = pack->exact.finding;
    if (finding == LEHR_NO_MEMORY) {
        lehr_out_of_memory(slice->error);
        return LEHR_FAILED;
    }
    if (finding == LEHR_SEARCHING && pack->steps < attempt_steps(pack->attempt))
        return LEHR_DONE;
    slice->tally[0] += finding == LEHR_NO_CYCLE;
    bool never_began = pack->attempt > 0 && !pack->exact.branching;
    lehr_outcome outcome = finding == LEHR_CYCLE_FOUND ? take_cycle(pack, slice) : LEHR_DONE;
    pack->searching = finding == LEHR_SEARCHING || (finding == LEHR_GAVE_UP && !never_began);
    begin_attempt(pack, pack->attempt + 1);
    return outcome;
}

/* ---- Steps. ---- */

static lehr_outcome rotate(cycle_pack *pack, lehr_slice *slice) {
    lehr_slice own = *slice;
    own.steps = slice->steps - slice->taken;
    own.limit = slice->limit - slice->taken;
    if (pack->searching)
        own.steps = least(own.steps, pack->rotations);
    lehr_outcome outcome = TOUR->advance(pack->chain, &own);
    slice->taken += own.taken;
    pack->rotations -= least(own.taken, pack->rotations);
    return outcome;
}

static lehr_outcome search(cycle_pack *pack, lehr_slice *slice) {
    uint64_t steps = least(slice->steps - slice->taken, pack->turn);
    slice->taken += steps;
    pack->steps += steps;
    pack->turn -= steps;
    if (pack->turn == 0)
        pack->rotations = pack->turn = TURN;
    return catch_up(pack, slice);
}

static lehr_outcome advance(void *opaque, lehr_slice *slice) {
    cycle_pack *pack = opaque;
    slice->taken = 0;
    lehr_outcome outcome = catch_up(pack, slice);
    while (outcome == LEHR_DONE && slice->taken < slice->steps) {
        if (slice->taken > 0 && lehr_halted(slice->halt))
            return LEHR_HALTED;
        bool due = pack->searching && pack->rotations == 0;
        outcome = due ? search(pack, slice) : rotate(pack, slice);
    }
    return outcome;
}

/* ---- The rest of the seam. ---- */

static void pack_free(void *opaque) {
    cycle_pack *pack = opaque;
    if (pack->chain)
        TOUR->pack_free(pack->chain);
    lehr_exact_free(&pack->exact);
    free(pack);
}

static bool may_search(const lehr_map *map, int number) {
    const lehr_space *graph = &map->space;
    return number % SEARCHING_CHAINS == 0 && !map->setup.plain && !map->problem->impossible &&
           graph->size >= 4 && graph->first[graph->size] / 2 <= MOST_EDGES;
}

static void *pack_new(const void *context, int first, int count) {
    const lehr_map *map = context;
    cycle_pack *pack = lehr_alloc(1, sizeof *pack);
    if (!pack)
        return NULL;
    *pack = (cycle_pack){.map = map,
                         .chain = TOUR->pack_new(context, first, count),
                         .number = first,
                         .searching = may_search(map, first),
                         .rotations = PATIENCE * (uint64_t)map->space.size,
                         .turn = TURN};
    begin_attempt(pack, first % NARROW_CHAINS != 0);
    if (pack->chain)
        return pack;
    pack_free(pack);
    return NULL;
}

static void *chain_of(void *pack) {
    return ((cycle_pack *)pack)->chain;
}

static void start(void *pack, uint64_t anneal, const void *state) {
    TOUR->start(chain_of(pack), anneal, state);
}

static void measure(void *pack, lehr_score *now, lehr_score *best) {
    TOUR->measure(chain_of(pack), now, best);
}

static void get(void *pack, int index, bool best, void *state) {
    TOUR->get(chain_of(pack), index, best, state);
}

static void put(void *pack, int index, const void *state, lehr_score score) {
    TOUR->put(chain_of(pack), index, state, score);
}

static void absorb(void *pack, int index, const void *donor, lehr_score score) {
    TOUR->absorb(chain_of(pack), index, donor, score);
}

static void archive_pack(void *opaque, lehr_archive *archive) {
    cycle_pack *pack = opaque;
    TOUR->archive_pack(pack->chain, archive);
    lehr_archive_flag(archive, &pack->searching);
    LEHR_ARCHIVE(archive, pack->rotations);
    LEHR_ARCHIVE(archive, pack->turn);
    LEHR_ARCHIVE(archive, pack->attempt);
    if (lehr_loading(archive))
        begin_attempt(pack, pack->attempt);
    LEHR_ARCHIVE(archive, pack->steps);
    lehr_archive_require(archive, pack->turn >= 1 && pack->turn <= TURN);
    lehr_archive_require(archive, pack->steps <= attempt_steps(pack->attempt) + TURN);
    lehr_archive_require(archive, may_search(pack->map, pack->number) ||
                                      (!pack->searching && pack->steps == 0));
}

/* Only a tally reaches here from every thread and rank. */
static void report(const void *context, const void *best, lehr_fields *fields) {
    const lehr_map *map = context;
    lehr_tour_report(context, best, fields);
    bool refuted = false;
    for (const lehr_field *field = fields->items; field < fields->items + fields->count; field++)
        refuted |= strcmp(field->name, REFUTATIONS) == 0 && field->numbers[0] > 0;
    if (refuted)
        lehr_add_text(fields, "impossible", "an exhaustive search found none%s",
                      map->fixed ? " with the fixed edges" : "");
}

const lehr_model lehr_hamilton_model = {
    .name = "hamilton",
    .destroy = lehr_tour_destroy,
    .fingerprint = lehr_tour_fingerprint,
    .prepare = lehr_tour_prepare,
    .release = lehr_map_free,
    .evaluate = lehr_tour_evaluate,
    .archive_state = lehr_tour_archive_state,
    .pack_new = pack_new,
    .pack_free = pack_free,
    .start = start,
    .advance = advance,
    .measure = measure,
    .get = get,
    .put = put,
    .archive_pack = archive_pack,
    .workings = 4,
    .tallies = {REFUTATIONS},
    .score = lehr_tour_score,
    .encode = lehr_tour_encode,
    .decode = lehr_tour_decode,
    .absorb = absorb,
    .report = report,
};
