#include "models/constrained/annealer.h"

#include "support/maths.h"

/* ---- The kinds of move. Each gets work in proportion to what it has lately gained by it. ---- */

enum { SWEEP, BURST = 4096 };

static const lehr_ejection EJECTIONS[LEHR_BURST_KINDS] = {
    [SWEEP] = {0},
    {.depth = 2, .effort = 24},  /* a swap or an exchange, with almost any partner, */
    {.depth = 2, .effort = 400}, /* or with the best of many */
    {.depth = 2, .effort = 200, .picky = true},
    {.depth = 4, .effort = 60}, /* chains of ejections */
    {.depth = 4, .effort = 200, .picky = true},
    {.depth = 12, .effort = 400},
    {.depth = 128, .effort = 400}, /* a path of a flow, or a closure under precedences */
    {.depth = 2, .effort = 100, .from_rows = true},  /* the repair of a violated row, */
    {.depth = 24, .effort = 400, .from_rows = true}, /* and of what that breaks */
};

static const double RECORD_FADING = 0.998; /* for each burst */
static const double LEAST_SHARE = 0.03;    /* of the best kind's, so that a kind can come back */

static double gain_rate(lehr_move_record record) {
    return record.gain / (record.work + BURST);
}

static void begin_burst(lehr_annealer *annealer) {
    lehr_mip_walker *walker = &annealer->mover.walker;
    lehr_move_record *record = annealer->record;
    record[annealer->kind].work += (double)(walker->work - annealer->burst_start);
    record[annealer->kind].gain += annealer->mover.gain;
    annealer->mover.gain = 0;
    annealer->burst_start = walker->work;
    annealer->burst_end = walker->work + BURST;
    if (walker->form->weighted_rows == 0)
        return;
    double best_rate = 0, most_due = -1;
    for (int k = 0; k < LEHR_BURST_KINDS; k++) {
        record[k].work *= RECORD_FADING;
        record[k].gain *= RECORD_FADING;
        best_rate = fmax(best_rate, gain_rate(record[k]));
    }
    for (int k = 0; k < LEHR_BURST_KINDS; k++) {
        double share = best_rate > 0 ? gain_rate(record[k]) / best_rate : 1;
        double due = (LEAST_SHARE + share) / (record[k].work + 1);
        if (due > most_due) {
            most_due = due;
            annealer->kind = k;
        }
    }
}

/* ---- Weights. After an epoch with no feasible state they rise, and most where rows are violated;
 * after one with a feasible state they all fall. ---- */

enum { EPOCH_WORK = 1000, EPOCH_WORK_EACH = 8 }; /* the second for each variable */

/* A violated row's weight rises by this share, slowly enough for the walker to keep up. */
static const double RISE = 0.003;
/* But an anneal with few epochs must still be able to get the weights right. */
static const double LEAST_TOTAL_RISE = 6;
static const double MOST_RISE = 0.2;
/* Past this many times the mean, it rises in equal steps, lest a few rows drown all others. */
static const double STEEPEST = 10;
static const double COMMON_RISE = 0.5; /* every row's, in such rises */
/* The fall, in such rises. Soft rows let the walker through barriers, so it is feasible only now
 * and then; but towards the end, it must settle in a feasible state. */
static const double FIRST_FALL = 8;
static const double LAST_FALL = 2;
/* A long streak means that the weights are far off: every so many epochs speed their change. */
static const double STREAK = 100;
static const double MOST_HASTE = 16;
static const double LEAST_WEIGHT = 0.1; /* on average, in temperatures */
/* After so many epochs with no feasible state, no weight will help. The walker goes back to its
 * best state, this much stricter than when it was last feasible. */
enum { LOST = 1000 };
static const double RESCUE_STRICTNESS = 30;
/* At each refresh the weights are drawn this far to their mean, so that none fades away. */
static const double SMOOTHING = 0.01;
static const double WIDEST_RATIO = 1e9; /* of a weight or the strictness to its first value */

/* Moves the weights' common factor into the strictness. */
static void normalise_weights(lehr_mip_walker *walker, const double *first_weight) {
    const lehr_form *form = walker->form;
    double total = 0;
    for (int32_t r = 0; r < form->rows; r++)
        if (first_weight[r] > 0)
            total += walker->row[r].weight / first_weight[r];
    if (!(total > 0))
        return;
    double mean = total / form->weighted_rows;
    for (int32_t r = 0; r < form->rows; r++)
        walker->row[r].weight =
            (1 - SMOOTHING) * walker->row[r].weight / mean + SMOOTHING * first_weight[r];
    walker->strictness *= mean;
}

static double present_rise(const lehr_annealer *annealer) {
    double haste = fmin(MOST_HASTE, 1 + fabs((double)annealer->streak) / STREAK);
    double epochs_in_all = (double)annealer->epochs / fmax(0.01, annealer->fraction);
    return fmin(MOST_RISE, fmax(RISE * haste, LEAST_TOTAL_RISE / epochs_in_all));
}

static void tighten(lehr_annealer *annealer) {
    lehr_mip_walker *walker = &annealer->mover.walker;
    const double *first_weight = annealer->mover.search->first_weight;
    double rise = present_rise(annealer);
    for (int32_t i = 0; i < walker->violated.count; i++) {
        int32_t r = walker->violated.item[i];
        lehr_add_weight(walker, r, rise * fmin(walker->row[r].weight, STEEPEST * first_weight[r]));
    }
    walker->strictness = fmin(WIDEST_RATIO, walker->strictness * (1 + COMMON_RISE * rise));
}

/* Heat alone may keep rows met. Weights that fell below it would be too low once it has gone. */
static void loosen(lehr_annealer *annealer) {
    lehr_mover *mover = &annealer->mover;
    double least =
        fmax(1 / WIDEST_RATIO, LEAST_WEIGHT * mover->temperature / mover->search->cost_scale);
    double fall = present_rise(annealer) *
                  lehr_geometric(FIRST_FALL, LAST_FALL, annealer->fraction) /
                  (1 + (double)annealer->rescues);
    annealer->feasible_strictness = mover->walker.strictness;
    mover->walker.strictness = fmax(least, mover->walker.strictness / (1 + fall));
}

/* Some rows are so hard to mend that the walker must never stray far from them. */
static void rescue(lehr_annealer *annealer) {
    lehr_mip_walker *walker = &annealer->mover.walker;
    lehr_go_to(walker, walker->best_x);
    walker->strictness =
        fmin(walker->strictness, RESCUE_STRICTNESS * fmax(1, annealer->feasible_strictness));
    annealer->streak = 0;
    annealer->rescues += annealer->rescues < INT32_MAX;
}

static void end_epoch(lehr_annealer *annealer) {
    lehr_mover *mover = &annealer->mover;
    lehr_mip_walker *walker = &mover->walker;
    annealer->epochs++;
    if (mover->was_feasible) {
        annealer->streak = annealer->streak > 0 ? annealer->streak + 1 : 1;
        loosen(annealer);
    } else {
        annealer->streak = annealer->streak < 0 ? annealer->streak - 1 : -1;
        lehr_note_best(walker);
        tighten(annealer);
        if (annealer->streak < -LOST && walker->best.violation == 0)
            rescue(annealer);
    }
    if (walker->work >= walker->refresh_at) {
        normalise_weights(walker, mover->search->first_weight);
        lehr_go_to(walker, walker->x);
    }
    mover->was_feasible = walker->violated.count == 0;
    annealer->epoch_end =
        walker->work + EPOCH_WORK + EPOCH_WORK_EACH * (uint64_t)mover->search->movable_count;
}

/* ---- The loop. ---- */

static uint64_t earlier(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

void lehr_anneal_until(lehr_annealer *annealer, uint64_t until) {
    lehr_mover *mover = &annealer->mover;
    lehr_mip_walker *walker = &mover->walker;
    while (walker->work < until) {
        if (mover->search->movable_count == 0)
            walker->work = until;
        else if (walker->work >= annealer->epoch_end)
            end_epoch(annealer);
        else if (mover->search->plain)
            lehr_plain_move(mover);
        else if (walker->work >= annealer->burst_end)
            begin_burst(annealer);
        else if (annealer->kind == SWEEP)
            lehr_sweep(mover, earlier(until, earlier(annealer->burst_end, annealer->epoch_end)));
        else
            lehr_compound_move(mover, EJECTIONS[annealer->kind]);
    }
}

void lehr_annealer_archive(lehr_annealer *annealer, lehr_archive *archive) {
    lehr_mover_archive(&annealer->mover, archive);
    LEHR_ARCHIVE(archive, annealer->kind);
    lehr_archive_require(archive, annealer->kind >= 0 && annealer->kind < LEHR_BURST_KINDS);
    LEHR_ARCHIVE(archive, annealer->burst_start);
    LEHR_ARCHIVE(archive, annealer->burst_end);
    for (int k = 0; k < LEHR_BURST_KINDS; k++) {
        LEHR_ARCHIVE(archive, annealer->record[k].work);
        LEHR_ARCHIVE(archive, annealer->record[k].gain);
    }
    LEHR_ARCHIVE(archive, annealer->epoch_end);
    LEHR_ARCHIVE(archive, annealer->epochs);
    LEHR_ARCHIVE(archive, annealer->streak);
    LEHR_ARCHIVE(archive, annealer->feasible_strictness);
    LEHR_ARCHIVE(archive, annealer->rescues);
    lehr_archive_require(archive,
                         annealer->rescues >= 0 && fabs((double)annealer->streak) < 0x1p62);
}
