/* Several threads on one chain, by speculative moves (Witte, Chamberlain and Franklin, 1991).
 *
 * A cool chain refuses nearly every move, and refusals need not wait for each other. So each thread
 * has a walker at the same state, and proposes moves of its own. The first to find one that passes
 * claims the next entry of a log, and writes there the random numbers that made the move. The
 * others drop what they were trying, and repeat it on their own states.
 *
 * A walker takes a repeated move only if it finds the same change in energy. So callbacks that do
 * not repeat themselves cost time, which the engine notices, and never give a wrong state. */
#include "models/custom/steps.h"
#include "support/memory.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    LOG_ENTRIES = 1024, /* a stretch ends when they are used up */
    SPINS = 1000,       /* before a thread that waits for an entry offers its core to the writer */
    /* The first walker to take its share ends the stretch, so shares add up to a little more than
     * is left: by this fraction of the slice. */
    SURPLUS = 16,
};
/* Undoing a move in floating point need not restore the last bits. */
static const double REPEAT_TOLERANCE = 1e-6;

/* An entry's stamp is one of these plus STAMPS times its stretch, so the log needs no clearing. */
enum { CLAIMED, WRITTEN, END, STAMPS };

typedef struct lehr_logged_move {
    _Alignas(64) _Atomic uint64_t stamp;
    lehr_random random;
    double delta;
} logged_move;

/* What the walkers of one chain share, from one meeting to the next. */
typedef struct stretch {
    lehr_walker *leader;
    logged_move *log;
    uint64_t stamp; /* CLAIMED, in this stretch */
    uint64_t share; /* steps for each */
    double temperature, target;
    lehr_halt halt;
} stretch;

/* ---- A step in either form. ---- */

typedef struct proposal {
    double delta;
    lehr_score score; /* in the simple form */
} proposal;

HOT proposal make_proposal(lehr_walker *walker, bool simple) {
    const lehr_custom_context *context = walker->context;
    if (!simple)
        return (proposal){.delta = propose(walker, context, context->sign)};
    lehr_score score = propose_candidate(walker, context);
    return (proposal){score.energy - walker->now.energy, score};
}

HOT void refuse(lehr_walker *walker, bool simple) {
    if (walker->step.no_move)
        walker->step.no_move = false;
    else if (!simple)
        refuse_move(walker, walker->context);
}

/* A candidate that came too late for the chain may still be the best that was ever evaluated. */
HOT void drop(lehr_walker *walker, proposal move, bool simple) {
    if (simple && move.delta <= 0 && lehr_better(move.score, walker->lowest)) {
        swap(&walker->best, &walker->candidate);
        walker->lowest = move.score;
        walker->at_best = false;
    }
    refuse(walker, simple);
}

HOT void take(lehr_walker *walker, proposal move, uint64_t entry, bool simple) {
    if (simple)
        take_candidate(walker, move.score);
    else
        take_move(walker, walker->context, move.delta, entry);
}

/* ---- The log. ---- */

HOT bool is_free(const logged_move *entry, uint64_t stamp) {
    return atomic_load_explicit(&entry->stamp, memory_order_relaxed) < stamp;
}

static bool claim(const stretch *shared, uint64_t entry, uint64_t purpose) {
    _Atomic uint64_t *stamp = &shared->log[entry].stamp;
    uint64_t seen = *stamp;
    return seen < shared->stamp &&
           atomic_compare_exchange_strong(stamp, &seen, shared->stamp + purpose);
}

/* Waits until an entry that is not free has been written. */
static bool ends_stretch(const stretch *shared, uint64_t entry) {
    for (int spins = 0; shared->log[entry].stamp == shared->stamp + CLAIMED; spins++)
        if (spins > SPINS)
            sched_yield();
    return shared->log[entry].stamp == shared->stamp + END;
}

/* Ends the stretch, however far the others have come. Returns where. */
static uint64_t end_stretch(const stretch *shared, uint64_t entry) {
    while (entry < LOG_ENTRIES && !claim(shared, entry, END) && !ends_stretch(shared, entry))
        entry++;
    return entry;
}

/* False, with the state as it was, if the move came out otherwise. */
static bool repeat(lehr_walker *walker, const stretch *shared, uint64_t entry) {
    const logged_move *logged = &shared->log[entry];
    bool simple = walker->context->user.perturb;
    lehr_random own = walker->random;
    walker->random = logged->random;
    proposal move = make_proposal(walker, simple);
    double slack = REPEAT_TOLERANCE * (fabs(logged->delta) + shared->temperature);
    bool same = !walker->step.no_move && fabs(move.delta - logged->delta) <= slack;
    if (same)
        take(walker, move, entry, simple);
    else
        drop(walker, move, simple);
    walker->random = own;
    return same;
}

/* ---- One walker's part in a stretch. ---- */

/* A word at a time, as the last move stored them. A wider load would wait for those stores to reach
 * the cache, which takes as long as a cheap move. */
HOT lehr_random copy_of(const lehr_random *random) {
    const volatile uint64_t *word = random->word;
    return (lehr_random){{word[0], word[1], word[2], word[3]}};
}

/* Proposes moves until this entry is filled, by this walker or another, or its steps are done.
 * Returns whether it made the move. A proposal counts as a step only if it was not overtaken. */
HOT bool search(lehr_walker *walker, const stretch *shared, uint64_t entry, bool simple) {
    logged_move *logged = &shared->log[entry];
    const uint64_t stamp = shared->stamp, share = shared->share;
    const double temperature = shared->temperature;
    const lehr_halt halt = shared->halt;
    uint64_t steps = walker->stint.steps;
    bool made = false;
    do {
        lehr_random before = copy_of(&walker->random);
        proposal move = make_proposal(walker, simple);
        if (!(move.delta <= allowance(walker, temperature)) || walker->step.no_move) {
            refuse(walker, simple);
            if (!is_free(logged, stamp))
                break;
        } else if (claim(shared, entry, CLAIMED)) {
            logged->random = before;
            logged->delta = move.delta;
            atomic_store_explicit(&logged->stamp, stamp + WRITTEN, memory_order_release);
            take(walker, move, entry, simple);
            made = true;
        } else {
            drop(walker, move, simple);
            break;
        }
    } while (++steps < share && !made && !lehr_halted(halt));
    walker->stint.steps = steps;
    walker->stint.accepted += made;
    return made;
}

static bool has_arrived(const lehr_walker *walker, double target) {
    return walker->lowest.energy <= target && walker->lowest.violation == 0;
}

/* Brings `best` up to date, where it lags by some entries of the log. */
static void settle_best(lehr_walker *walker, const stretch *shared) {
    if (walker->owed && !walker->at_best) {
        lehr_walker again = {.context = walker->context,
                             .step = walker->step,
                             .state = walker->best,
                             .now = walker->anchor_score,
                             .lowest = {.energy = -INFINITY, .violation = -INFINITY}};
        again.step.random = &again.random;
        for (uint64_t move = 0; move < walker->owed; move++)
            repeat(&again, shared, walker->anchored + move);
        lehr_walker_confirm_best(walker, again.now);
    }
    walker->owed = 0;
    walker->has_anchor = false;
}

static lehr_walker *member(lehr_walker *leader, int index) {
    return index == 0 ? leader : leader->helpers[index - 1];
}

static void take_part(void *argument, int index) {
    const stretch shared = *(const stretch *)argument;
    lehr_walker *walker = member(shared.leader, index);
    bool simple = walker->context->user.perturb;
    walker->step.temperature = shared.temperature;
    walker->stint = (lehr_stint){0};
    uint64_t entry = 0;
    while (entry < LOG_ENTRIES) {
        if (!is_free(&shared.log[entry], shared.stamp)) {
            if (ends_stretch(&shared, entry))
                break;
            walker->stint.diverged = !repeat(walker, &shared, entry);
            if (walker->stint.diverged)
                break;
            entry++;
        } else if (walker->stint.steps >= shared.share) {
            claim(&shared, entry, END);
        } else if (simple) {
            entry += search(walker, &shared, entry, true);
        } else {
            entry += search(walker, &shared, entry, false);
        }
        if (lehr_halted(shared.halt) || (walker->at_best && has_arrived(walker, shared.target)))
            break;
    }
    walker->stint.lagged = end_stretch(&shared, entry) != entry;
    settle_best(walker, &shared);
}

/* ---- The leader's part. ---- */

/* Helpers take the numbers of the idle chains that follow this one, since callbacks may keep
 * working space for each chain. False if out of memory. */
static bool enlist_helpers(lehr_walker *leader, int count) {
    if (!leader->log)
        leader->log = lehr_alloc(LOG_ENTRIES, sizeof *leader->log);
    while (leader->log && leader->helper_count < count) {
        int number = leader->step.chain + leader->helper_count + 1;
        size_t size = (size_t)(leader->helper_count + 1) * sizeof(lehr_walker *);
        lehr_walker **helpers = realloc(leader->helpers, size);
        if (!helpers)
            return false;
        leader->helpers = helpers;
        lehr_walker *helper = lehr_walker_new(leader->context, number, 1);
        if (!helper)
            return false;
        lehr_walker_seed(helper,
                         LEHR_STREAM_MODEL + lehr_random_below(&leader->random, UINT32_MAX) + 1);
        helpers[leader->helper_count++] = helper;
    }
    return leader->log;
}

static void fall_in(void *argument, int index) {
    const lehr_walker *leader = argument;
    if (index == 0)
        return;
    lehr_walker *helper = leader->helpers[index - 1];
    lehr_custom_state_copy(&leader->context->user, helper->state, leader->state);
    helper->now = leader->now;
    helper->blurred = leader->blurred;
    helper->lowest = leader->lowest;
    helper->at_best = false;
}

/* Adds up a stretch. False if some walker could not repeat a move. */
static bool meet(lehr_walker *leader, int members, lehr_slice *slice) {
    bool repeated = true;
    for (int m = 0; m < members; m++) {
        lehr_walker *walker = member(leader, m);
        if (walker == leader || !leader->stint.diverged) {
            slice->taken += walker->stint.steps;
            slice->accepted[0] += walker->stint.accepted;
        }
        repeated &= !walker->stint.diverged;
        if (walker->stint.lagged)
            leader->in_step = 0;
        if (lehr_better(walker->lowest, leader->lowest)) {
            lehr_walker_get(walker, 0, true, leader->best);
            leader->lowest = walker->lowest;
            leader->at_best = false;
        }
    }
    return repeated;
}

/* It may leave steps for the leader to take alone. */
static lehr_outcome walk_together(lehr_walker *leader, lehr_slice *slice) {
    const lehr_crew *crew = slice->crew;
    uint64_t members = (uint64_t)crew->threads;
    bool repeats = true;
    while (repeats && slice->taken < slice->steps) {
        uint64_t left = slice->steps - slice->taken,
                 share = (left + slice->steps / SURPLUS) / members + 1;
        if (share * members > slice->limit - slice->taken)
            break;
        if (leader->in_step != crew->threads)
            crew->each(crew, crew->threads, fall_in, leader);
        leader->in_step = crew->threads;
        stretch shared = {.leader = leader,
                          .log = leader->log,
                          .stamp = STAMPS * ++leader->stretches,
                          .share = share,
                          .temperature = slice->temperature[0],
                          .target = slice->target,
                          .halt = slice->halt};
        crew->each(crew, crew->threads, take_part, &shared);
        repeats = meet(leader, crew->threads, slice);
        if (has_arrived(leader, slice->target))
            return LEHR_ARRIVED;
        if (lehr_halted(slice->halt))
            return LEHR_HALTED;
    }
    return LEHR_DONE;
}

lehr_outcome lehr_walker_advance(void *pack, lehr_slice *slice) {
    lehr_walker *walker = pack;
    int threads = lehr_crew_threads(slice->crew);
    bool settled = walker->evaluated && !is_lost(walker) &&
                   (walker->context->user.perturb || !walker->audits_left);
    if (threads == 1 || !settled || !enlist_helpers(walker, threads - 1))
        return lehr_walk_alone(walker, slice);
    slice->taken = 0;
    lehr_outcome outcome = walk_together(walker, slice);
    uint64_t together = slice->taken;
    if (outcome != LEHR_DONE || together >= slice->steps)
        return outcome;
    slice->steps -= together;
    outcome = lehr_walk_alone(walker, slice);
    slice->taken += together;
    return outcome;
}
