#include "models/function/polish.h"

void lehr_polish_lay_out(lehr_polish *polish, const lehr_probe *probe, lehr_arena *arena) {
    const lehr_space *space = probe->space;
    polish->least_squares = probe->spec->residuals && probe->sign > 0 && space->reals > 0 &&
                            space->reals <= LEHR_MARQUARDT_MOST;
    LEHR_TAKE(arena, polish->descent.point, space->count);
    LEHR_TAKE(arena, polish->descent.trial, space->count);
    if (polish->least_squares)
        lehr_marquardt_lay_out(&polish->marquardt, space, arena);
    else
        lehr_bfgs_lay_out(&polish->bfgs, space, arena);
}

void lehr_polish_begin(lehr_polish *polish, const lehr_probe *probe) {
    lehr_descent *descent = &polish->descent;
    *descent = (lehr_descent){.point = descent->point,
                              .trial = descent->trial,
                              .stride = 0.02,
                              .bar = probe->record,
                              .patience = 1000,
                              .former_record = probe->record};
    memcpy(descent->trial, descent->point, probe->space->count * sizeof *descent->trial);
    polish->running = true;
}

bool lehr_polish_advance(lehr_polish *polish, lehr_probe *probe) {
    lehr_descent *descent = &polish->descent;
    while (polish->running && !probe->stopped) {
        bool over = polish->least_squares
                        ? lehr_marquardt_advance(&polish->marquardt, descent, probe)
                        : lehr_bfgs_advance(&polish->bfgs, descent, probe);
        polish->running = !over || descent->spring > 0;
        if (over) {
            descent->spring = 0;
            descent->stage = descent->iterations = 0;
        }
    }
    return !polish->running;
}

void lehr_polish_archive(lehr_polish *polish, const lehr_space *space, lehr_archive *archive) {
    lehr_descent *descent = &polish->descent;
    lehr_archive_flag(archive, &polish->running);
    if (!polish->least_squares)
        lehr_differences_archive(&polish->bfgs.differences, space, archive);
    if (!polish->running)
        return;
    lehr_archive_point(archive, space, descent->point);
    lehr_archive_point(archive, space, descent->trial);
    LEHR_ARCHIVE(archive, descent->energy);
    LEHR_ARCHIVE(archive, descent->stride);
    LEHR_ARCHIVE(archive, descent->bar);
    LEHR_ARCHIVE(archive, descent->precision);
    LEHR_ARCHIVE(archive, descent->patience);
    LEHR_ARCHIVE(archive, descent->spring);
    LEHR_ARCHIVE(archive, descent->former_record);
    LEHR_ARCHIVE(archive, descent->gain);
    LEHR_ARCHIVE(archive, descent->iterations);
    LEHR_ARCHIVE(archive, descent->stage);
    if (polish->least_squares)
        lehr_marquardt_archive(&polish->marquardt, space, archive);
    else
        lehr_bfgs_archive(&polish->bfgs, space, archive);
}
