#include "models/function/polish.h"

/* A first step that stays within the basin, and a patience that only a hopeless descent exhausts.
 */
static const double STRIDE = 0.02, PATIENCE = 1000;

static lehr_method method_for(const lehr_probe *probe) {
    size_t n = probe->space->reals;
    if (probe->spec->constraint_count)
        return LEHR_BY_SQP;
    if (probe->spec->residual_count && probe->sign > 0 && n > 0 && n <= LEHR_MARQUARDT_MOST)
        return LEHR_BY_MARQUARDT;
    return LEHR_BY_BFGS;
}

void lehr_polish_lay_out(lehr_polish *polish, const lehr_probe *probe, size_t workers,
                         lehr_arena *arena) {
    lehr_descent *descent = &polish->descent;
    descent->space = probe->space;
    descent->workers = workers;
    LEHR_TAKE(arena, descent->point, probe->space->count);
    LEHR_TAKE(arena, descent->trial, probe->space->count);
    polish->method = method_for(probe);
    if (polish->method == LEHR_BY_SQP)
        lehr_sqp_lay_out(&polish->sqp, descent, arena);
    else if (polish->method == LEHR_BY_MARQUARDT)
        lehr_marquardt_lay_out(&polish->marquardt, descent, arena);
    else
        lehr_bfgs_lay_out(&polish->bfgs, descent, arena);
    lehr_proposals_lay_out(&descent->proposals, probe->space, true, arena);
}

static void rewind_descent(lehr_descent *descent) {
    lehr_proposals_clear(&descent->proposals);
    descent->stage = descent->iterations = 0;
}

void lehr_polish_begin(lehr_polish *polish, const lehr_probe *probe, const double *point) {
    lehr_descent *descent = &polish->descent;
    double record = lehr_valid_energy(probe->record);
    descent->goal =
        (lehr_goal){.stride = STRIDE, .bar = record, .patience = PATIENCE, .record = record};
    memcpy(descent->point, point, probe->space->count * sizeof *point);
    memcpy(descent->trial, point, probe->space->count * sizeof *point);
    rewind_descent(descent);
    polish->running = true;
}

static bool advance_method(lehr_polish *polish) {
    if (polish->method == LEHR_BY_SQP)
        return lehr_sqp_advance(&polish->sqp, &polish->descent);
    if (polish->method == LEHR_BY_MARQUARDT)
        return lehr_marquardt_advance(&polish->marquardt, &polish->descent);
    return lehr_bfgs_advance(&polish->bfgs, &polish->descent);
}

bool lehr_polish_advance(lehr_polish *polish) {
    lehr_descent *descent = &polish->descent;
    if (!advance_method(polish))
        return false;
    polish->running = descent->goal.spring > 0;
    descent->goal.spring = 0;
    rewind_descent(descent);
    return !polish->running;
}

bool lehr_polish_was_smooth(const lehr_polish *polish) {
    return polish->method != LEHR_BY_BFGS || polish->bfgs.differences.refinements <= 1;
}

void lehr_polish_archive(lehr_polish *polish, lehr_archive *archive) {
    lehr_descent *descent = &polish->descent;
    const lehr_space *space = descent->space;
    lehr_archive_flag(archive, &polish->running);
    if (polish->method == LEHR_BY_BFGS)
        lehr_differences_archive(&polish->bfgs.differences, space, archive);
    else if (polish->method == LEHR_BY_SQP)
        lehr_differences_archive(&polish->sqp.differences, space, archive);
    if (!polish->running)
        return;
    lehr_archive_point(archive, space, descent->point);
    lehr_archive_point(archive, space, descent->trial);
    lehr_proposals_archive(&descent->proposals, space, archive);
    LEHR_ARCHIVE(archive, descent->goal.stride);
    LEHR_ARCHIVE(archive, descent->goal.bar);
    LEHR_ARCHIVE(archive, descent->goal.precision);
    LEHR_ARCHIVE(archive, descent->goal.patience);
    LEHR_ARCHIVE(archive, descent->goal.spring);
    LEHR_ARCHIVE(archive, descent->goal.record);
    lehr_archive_flag(archive, &descent->goal.scouting);
    LEHR_ARCHIVE(archive, descent->energy);
    LEHR_ARCHIVE(archive, descent->gain);
    LEHR_ARCHIVE(archive, descent->iterations);
    LEHR_ARCHIVE(archive, descent->stage);
    if (polish->method == LEHR_BY_SQP)
        lehr_sqp_archive(&polish->sqp, descent, archive);
    else if (polish->method == LEHR_BY_MARQUARDT)
        lehr_marquardt_archive(&polish->marquardt, descent, archive);
    else
        lehr_bfgs_archive(&polish->bfgs, descent, archive);
}
