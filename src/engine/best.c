/* The reduction: the best state so far, and the best distinct ones. */
#include "engine/run.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double lehr_rounding(const lehr_run *run, double energy) {
    const lehr_traits *traits = &run->traits;
    /* A sum of changes rounds at the size of the moves, however near zero it ends. */
    bool sums = !traits->integral && !traits->costly && !LEHR_GIVEN(run, TEMPERATURES).given;
    double drift = sums ? fmax(1e-6 * fmin(run->hot, 1e3 * run->cold), 1e-11 * run->hot) : 0;
    return traits->tolerance + drift + 1e-9 * fabs(energy);
}

void lehr_aim(lehr_run *run) {
    const lehr_value *target = &LEHR_GIVEN(run, TARGET);
    double energy = run->setup.sampling ? -INFINITY : run->traits.floor;
    if (target->given) /* a running energy may round to just above a target that it meets */
        energy = fmax(energy, run->setup.sign * target->real + run->traits.tolerance);
    if (run->best.evaluated && run->best.running.violations == 0 &&
        run->best.running.energy <= energy)
        energy = nextafter(run->best.running.energy, -INFINITY);
    run->best.target = energy;
}

bool lehr_evaluate_best(lehr_run *run) {
    lehr_best *best = &run->best;
    if (best->evaluated || !best->found ||
        (run->traits.costly && run->budget && lehr_steps_taken(run) >= run->budget))
        return true;
    best->evaluated = lehr_evaluate_state(run, best->state, &best->fresh);
    return best->evaluated;
}

/* A claim on the target is checked at once, if the budget could bear its being false. */
static bool check_claim(lehr_run *run) {
    const lehr_best *best = &run->best;
    if (best->running.violations ||
        best->running.energy > best->target + lehr_rounding(run, best->running.energy))
        return true;
    uint64_t limit = lehr_chain_limit(run, run->traits.costly);
    for (int c = 0; c < run->chains; c++)
        if (run->chain[c].steps > limit)
            return true;
    bool sound = lehr_evaluate_best(run);
    lehr_aim(run);
    return sound;
}

/* Where the spare state belongs among the samples, or -1 if it is there already. */
static ptrdiff_t place_for_spare(const lehr_run *run, lehr_score score) {
    size_t place = 0;
    for (size_t i = 0; i < run->sample_count; i++) {
        const lehr_kept *sample = &run->samples[i];
        if (fabs(sample->score.energy - score.energy) <= lehr_rounding(run, score.energy) &&
            memcmp(sample->state, run->spare, run->traits.state_size) == 0)
            return -1;
        place += !lehr_better(score, sample->score);
    }
    return (ptrdiff_t)place;
}

static bool offer_sample(lehr_run *run, int chain, bool best) {
    size_t most = (size_t)LEHR_GIVEN(run, SAMPLES).whole, count = run->sample_count;
    lehr_score score = best ? run->chain[chain].best : run->chain[chain].now;
    if (!isfinite(score.energy) ||
        (count == most && !lehr_better(score, run->samples[count - 1].score)))
        return true;
    if (!lehr_fetch(run, chain, best, run->spare))
        return false;
    ptrdiff_t place = place_for_spare(run, score);
    if (place < 0)
        return true;
    void *freed = NULL;
    if (count == most)
        freed = run->samples[--count].state;
    else if (LEHR_RESERVE(run->samples, run->sample_capacity, count + 1))
        freed = lehr_state_new(run);
    if (freed) {
        lehr_kept *sample = run->samples + place;
        memmove(sample + 1, sample, (count - (size_t)place) * sizeof *sample);
        *sample = (lehr_kept){run->spare, score};
        run->sample_count = count + 1;
        run->spare = freed;
    } else {
        lehr_out_of_memory(&run->error);
    }
    return lehr_all_well(run);
}

bool lehr_reduce(lehr_run *run) {
    lehr_best *best = &run->best;
    int leader = 0;
    for (int c = 1; c < run->chains; c++)
        if (lehr_better(run->chain[c].best, run->chain[leader].best))
            leader = c;
    lehr_score score = run->chain[leader].best;
    if (score.energy == -INFINITY)
        return !lehr_fail(&run->error, LEHR_ERROR_OBJECTIVE, "the objective reached %sinfinity",
                          run->setup.sign > 0 ? "minus " : "");
    if (isfinite(score.energy) && (!best->found || lehr_better(score, best->running))) {
        if (!lehr_fetch(run, leader, true, best->state))
            return false;
        /* Drift by rounding alone is no improvement, and must not hold off a stall. */
        if (!best->found || score.violations != best->running.violations ||
            best->running.energy - score.energy > 1e-14 * fabs(score.energy)) {
            best->steps = lehr_steps_taken(run);
            best->seconds = run->seconds;
        }
        best->found = true;
        best->evaluated = false;
        best->running = best->fresh = score;
    }
    for (int c = 0; c < run->chains && LEHR_GIVEN(run, SAMPLES).given; c++)
        if (!offer_sample(run, c, true) ||
            (lehr_better(run->chain[c].best, run->chain[c].now) && !offer_sample(run, c, false)))
            return false;
    return !best->found || run->stop || check_claim(run);
}
