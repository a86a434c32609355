#include "models/function/search.h"

#include "models/function/moves.h"

static const lehr_move *move_of(const lehr_lane *lane) {
    return &lehr_function_moves[lane->move];
}

static lehr_proposals *proposals_of(lehr_function_chain *chain, lehr_lane *lane) {
    if (chain->interlude)
        return &chain->cmaes.generation;
    if (lane->polish.running)
        return &lane->polish.descent.proposals;
    return move_of(lane)->proposals(chain, lane);
}

void lehr_function_search_lay_out(lehr_function_chain *chain, lehr_arena *arena) {
    const lehr_space *space = chain->probe.space;
    LEHR_TAKE(arena, chain->spare, space->count);
    lehr_hop_lay_out(&chain->hop, space, arena);
    chain->cmaes.workers = chain->plan->workers;
    chain->cmaes.budget = chain->plan->budget;
    if (chain->plan->moves[LEHR_CMAES])
        lehr_cmaes_lay_out(&chain->cmaes, space, arena);
    chain->workload.capacity = chain->plan->workload;
    lehr_workload_lay_out(&chain->workload, space->spec, arena);
}

/* A slot must name an item that is waiting, and no slot may be left without its derivatives. */
static bool slots_are_sound(lehr_function_chain *chain) {
    const lehr_workload *workload = &chain->workload;
    for (size_t i = workload->taken; i < workload->count; i++) {
        lehr_slot slot = workload->slots[i];
        if (slot.lane >= chain->plan->lanes)
            return false;
        const lehr_proposals *proposals = proposals_of(chain, &chain->lanes[slot.lane]);
        if (slot.item >= proposals->count ||
            (proposals->derivatives && lehr_batch_callback(chain->probe.spec)))
            return false;
    }
    return true;
}

static void archive_lane(lehr_function_chain *chain, lehr_lane *lane, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, lane->move);
    LEHR_ARCHIVE(archive, lane->cost);
    LEHR_ARCHIVE(archive, lane->charged);
    lehr_kick_archive(&lane->kick, chain->probe.space, archive);
    lehr_archive_require(archive, lane->move < LEHR_MOVE_KINDS && chain->plan->moves[lane->move]);
}

void lehr_function_search_archive(lehr_function_chain *chain, lehr_archive *archive) {
    const lehr_space *space = chain->probe.space;
    LEHR_ARCHIVE(archive, chain->anneal.index);
    LEHR_ARCHIVE(archive, chain->anneal.sweep);
    LEHR_ARCHIVE(archive, chain->anneal.sweeps);
    LEHR_ARCHIVE(archive, chain->anneal.temperature);
    LEHR_ARCHIVE(archive, chain->anneal.cooling);
    LEHR_ARCHIVE(archive, chain->anneal.former_moves);
    LEHR_ARCHIVE(archive, chain->anneal.allowance);
    lehr_hop_archive(&chain->hop, space, archive);
    if (chain->plan->moves[LEHR_CMAES])
        lehr_cmaes_archive(&chain->cmaes, space, archive);
    for (size_t i = 0; i < chain->plan->lanes; i++)
        archive_lane(chain, &chain->lanes[i], archive);
    lehr_archive_flag(archive, &chain->interlude);
    lehr_archive_require(archive, !chain->interlude || chain->cmaes.generation.count > 0);
    lehr_workload_archive(&chain->workload, space->spec, archive);
    LEHR_ARCHIVE(archive, chain->leader);
    lehr_archive_score(archive, &chain->credited);
    LEHR_ARCHIVE_ARRAY(archive, chain->clocks, LEHR_MOVE_KINDS);
    LEHR_ARCHIVE_ARRAY(archive, chain->records, LEHR_MOVE_KINDS);
    LEHR_ARCHIVE(archive, chain->polished);
    lehr_archive_flag(archive, &chain->smooth);
    lehr_verdict_archive(&chain->verdict, archive);
    if (lehr_archive_require(archive, chain->leader < chain->plan->lanes))
        lehr_archive_require(archive, slots_are_sound(chain));
}

/* ---- Turns. ---- */

static void hop_to_record(lehr_function_chain *chain) {
    const lehr_probe *probe = &chain->probe;
    lehr_space_to_point(probe->space, probe->best, chain->spare);
    lehr_hop_put(&chain->hop, probe->space, chain->spare, lehr_valid_energy(probe->record));
}

static bool progresses(lehr_score score, lehr_score former) {
    const double clearly_less = 0.99;
    if (score.violation != former.violation)
        return score.violation < clearly_less * former.violation;
    return lehr_improves(score.energy, former.energy);
}

/* Gives the lane's move credit for a new record, and charges it for its evaluations. */
static void account(lehr_function_chain *chain, lehr_lane *lane, bool polishing) {
    if (lane == &chain->lanes[chain->leader] && progresses(chain->probe.record, chain->credited)) {
        chain->credited = chain->probe.record;
        chain->records[lane->move] = chain->probe.asked;
        if (lane->move != LEHR_HOP)
            hop_to_record(chain);
    }
    if (lane->cost == lane->charged)
        return;
    uint32_t payer = polishing ? lehr_payer_of_polish(chain, lane->move) : lane->move;
    chain->clocks[payer] +=
        (double)(lane->cost - lane->charged) / lehr_function_moves[payer].share(chain);
    lane->charged = lane->cost;
}

static void end_turn(lehr_function_chain *chain, lehr_lane *lane) {
    lane->cost = lane->charged = 0;
    for (uint32_t move = 0; chain->plan->lanes == 1 && move < LEHR_MOVE_KINDS; move++)
        if (chain->plan->moves[move] && chain->clocks[move] < chain->clocks[lane->move])
            lane->move = move;
}

static void judge_fit(lehr_function_chain *chain, const lehr_lane *lane) {
    bool fresh = lane->move == LEHR_HOP && lane->kick.kind == LEHR_AFRESH;
    if (lehr_verdict_add(&chain->verdict, &lane->polish, fresh, &chain->probe))
        lehr_probe_stop(&chain->probe, LEHR_CONVERGED);
    chain->hop.confirming =
        chain->verdict.confirmed > 0 && chain->verdict.doubt != LEHR_GRAVE_DOUBT;
}

static bool advance_polish(lehr_function_chain *chain, lehr_lane *lane) {
    lehr_descent *descent = &lane->polish.descent;
    descent->leading = lane == &chain->lanes[chain->leader];
    /* Another lane may have set a record since this descent began. */
    if (!descent->leading)
        descent->goal.record = fmin(descent->goal.record, lehr_valid_energy(chain->probe.record));
    if (!lehr_polish_advance(&lane->polish))
        return false;
    if (!lehr_improves(lehr_valid_energy(chain->probe.record), descent->energy)) {
        chain->polished = descent->energy;
        chain->smooth = lehr_polish_was_smooth(&lane->polish);
    }
    move_of(lane)->land(chain, lane);
    if (chain->plan->ends && lane->polish.method == LEHR_BY_MARQUARDT)
        judge_fit(chain, lane);
    return true;
}

/* On rough ground a polish may creep through the whole budget. Once it has outlasted one down a
 * long smooth valley, CMA-ES gets a generation after each of its gradients. */
static bool is_interlude_due(const lehr_function_chain *chain, const lehr_polish *polish) {
    enum { ITERATIONS = 100, PER_VARIABLE = 8 };
    const lehr_descent *descent = &polish->descent;
    size_t n = descent->space->reals;
    return polish->running && descent->iterations >= ITERATIONS + PER_VARIABLE * n &&
           descent->proposals.count >= n && chain->plan->lanes == 1 && lehr_cmaes_competes(chain);
}

/* A polish that CMA-ES has overtaken must catch up, like any other. */
static void end_interlude(lehr_function_chain *chain, lehr_descent *descent) {
    lehr_cmaes_learn(&chain->cmaes, &chain->probe);
    descent->goal.record = fmin(descent->goal.record, chain->cmaes.lowest);
    descent->goal.bar = fmin(descent->goal.bar, chain->cmaes.lowest);
    chain->interlude = false;
}

/* Takes a lane whose proposals have all been evaluated one stage further. */
static void advance_lane(lehr_function_chain *chain, lehr_lane *lane) {
    if (chain->interlude) {
        end_interlude(chain, &lane->polish.descent);
    } else if (is_interlude_due(chain, &lane->polish)) {
        lehr_cmaes_propose(&chain->cmaes, &chain->probe, &chain->random);
        chain->interlude = true;
        return;
    }
    bool polishing = lane->polish.running;
    bool over = polishing ? advance_polish(chain, lane) : move_of(lane)->advance(chain, lane);
    if (over || lane->polish.running != polishing)
        account(chain, lane, polishing);
    if (over)
        end_turn(chain, lane);
}

/* ---- Rounds. ---- */

/* A polish of the record comes first, and then the moves that are furthest behind their shares. */
static double lateness(const lehr_function_chain *chain, size_t i) {
    const lehr_lane *lane = &chain->lanes[i];
    return i == chain->leader && lane->polish.running ? -INFINITY : chain->clocks[lane->move];
}

/* A polish keeps the lead until it has learnt the curvature, or several would take it by turns. */
static void note_author(lehr_function_chain *chain, size_t lane, lehr_score former) {
    const lehr_polish *ahead = &chain->lanes[chain->leader].polish;
    bool learning = ahead->running && ahead->descent.iterations < chain->probe.space->reals;
    chain->lanes[lane].cost++;
    if (!learning && progresses(chain->probe.record, former))
        chain->leader = (uint32_t)lane;
}

/* Adds a lane's waiting proposals to the workload, which has room for `most` in all. Points that
 * were seen before are settled on the way. Returns whether the lane now waits for the round. */
static bool enlist(lehr_function_chain *chain, size_t lane, size_t most) {
    lehr_proposals *proposals = proposals_of(chain, &chain->lanes[lane]);
    for (uint32_t i = proposals->next; i < proposals->count && chain->workload.count < most; i++) {
        if (!isnan(proposals->items[i].score.energy))
            continue;
        lehr_score former = chain->probe.record;
        if (lehr_probe_recall(&chain->probe, proposals, i))
            note_author(chain, lane, former);
        else
            lehr_workload_add(&chain->workload, &chain->probe, (lehr_slot){(uint32_t)lane, i},
                              proposals->derivatives);
    }
    return lehr_proposals_waiting(proposals);
}

/* A lane that keeps to known points is left for the next round after this many stages. */
enum { MOST_FREE_STAGES = 64 };

static void fill_round(lehr_function_chain *chain) {
    const lehr_probe *probe = &chain->probe;
    size_t most =
        (size_t)fmin((double)chain->workload.capacity, (double)(probe->limit - probe->spent));
    size_t enough = most < chain->plan->workers ? most : chain->plan->workers;
    bool visited[LEHR_MOST_LANES] = {0};
    for (size_t visits = 0; visits < chain->plan->lanes && chain->workload.count < enough;
         visits++) {
        size_t next = 0;
        while (visited[next])
            next++;
        for (size_t i = next + 1; i < chain->plan->lanes; i++)
            if (!visited[i] && lateness(chain, i) < lateness(chain, next))
                next = i;
        visited[next] = true;
        for (int stages = 0; stages < MOST_FREE_STAGES && !probe->stopped; stages++) {
            if (enlist(chain, next, most))
                break;
            advance_lane(chain, &chain->lanes[next]);
        }
    }
}

static void finish_round(lehr_function_chain *chain) {
    lehr_workload *workload = &chain->workload;
    lehr_probe *probe = &chain->probe;
    while (workload->count && probe->spent < probe->limit) {
        if (!lehr_workload_evaluate(workload, probe)) {
            lehr_probe_stop(probe, LEHR_HALTED);
            return;
        }
        size_t lane = workload->slots[workload->taken].lane;
        lehr_score former = probe->record;
        lehr_workload_take(workload, probe, proposals_of(chain, &chain->lanes[lane]));
        note_author(chain, lane, former);
    }
    for (size_t i = 0; chain->plan->lanes > 1 && i < chain->plan->lanes; i++)
        account(chain, &chain->lanes[i], chain->lanes[i].polish.running);
}

/* A batch callback gives no derivatives, and is slower than `change`. */
static bool needs_round(const lehr_function_chain *chain, const lehr_proposals *proposals) {
    if (!chain->workload.capacity || proposals->by_change)
        return false;
    return !proposals->derivatives || !lehr_batch_callback(chain->probe.spec);
}

static void advance_only_lane(lehr_function_chain *chain) {
    lehr_probe *probe = &chain->probe;
    lehr_lane *lane = chain->lanes;
    lehr_proposals *proposals = proposals_of(chain, lane);
    if (!lehr_proposals_waiting(proposals)) {
        advance_lane(chain, lane);
    } else if (needs_round(chain, proposals)) {
        enlist(
            chain, 0,
            (size_t)fmin((double)chain->workload.capacity, (double)(probe->limit - probe->spent)));
        finish_round(chain);
    } else {
        uint64_t asked = probe->asked;
        lehr_probe_evaluate(probe, proposals);
        lane->cost += probe->asked - asked;
    }
}

void lehr_function_search_advance(lehr_function_chain *chain) {
    if (chain->workload.count)
        finish_round(chain);
    while (!chain->probe.stopped) {
        if (chain->plan->lanes == 1) {
            advance_only_lane(chain);
        } else {
            fill_round(chain);
            finish_round(chain);
        }
    }
}

/* ---- The start, and other chains. ---- */

/* The walk and CMA-ES have a lane each, and hops the rest. */
static void assign_lanes(lehr_function_chain *chain) {
    size_t next = 0;
    for (uint32_t move = 0; move < LEHR_MOVE_KINDS && next < chain->plan->lanes; move++)
        if (chain->plan->moves[move])
            chain->lanes[next++].move = move;
    while (next < chain->plan->lanes)
        chain->lanes[next++].move = LEHR_HOP;
}

void lehr_function_search_begin(lehr_function_chain *chain, bool given) {
    enum { HEAD_START = 30 }; /* in sweeps */
    const lehr_probe *probe = &chain->probe;
    chain->credited = LEHR_UNSCORED;
    chain->polished = chain->verdict.energy = INFINITY;
    lehr_hop_init(&chain->hop);
    assign_lanes(chain);
    /* A head start lets the walk finish a separable function before the others warm up. */
    double n = (double)probe->space->count;
    chain->clocks[LEHR_WALK] = -n * fmin(n, HEAD_START);
    if (given) {
        lehr_space_to_point(probe->space, probe->best, chain->spare);
        lehr_polish_from(chain, chain->lanes, chain->spare, probe->record);
    }
}

void lehr_function_search_receive(lehr_function_chain *chain, const double *state, lehr_score score,
                                  bool adopt) {
    const lehr_space *space = chain->probe.space;
    lehr_space_to_point(space, state, chain->spare);
    lehr_hop_offer(&chain->hop, space, chain->spare);
    if (!adopt)
        return;
    if (progresses(score, chain->probe.record))
        lehr_hop_put(&chain->hop, space, chain->spare, lehr_valid_energy(score));
    lehr_probe_set_record(&chain->probe, state, score);
    chain->credited = score;
}

double lehr_function_search_temperature(const lehr_function_chain *chain) {
    return fmax(chain->anneal.temperature, lehr_hop_temperature(&chain->hop));
}
