#include "models/constrained/thermostat.h"

#include "support/maths.h"

#include <float.h>

enum { MOST_WATCHED = 16384 };

/* Temperatures are in typical changes of the objective. */
static const double FIRST_HOT = 1.5;
static const double FIRST_COLD = 0.002;
static const double HOTTEST = 1e4; /* only for a chain that does not move at all */
static const double COLDEST = 1e-6;

/* The end of an anneal falls far below `cold`, which settles reals and the smallest costs. Where
 * the rows slow the chain at any temperature, their changing weights search there as well as heat.
 */
static const double SHORT_TAIL = 0.12;
static const double LONG_TAIL = 0.45;
static const double SLOWED = 0.25; /* slow variables for each quick one, when hottest */
static const double TAIL_FALL = 1e-3;

/* Freezing sets in where the slow variables are this share of their most. */
static const double ONSET = 0.5;
/* It is over where the near distance is under twice that at zero, plus this share of that at the
 * onset. */
static const double FROZEN = 0.03;
static const double COLD_MARGIN = 1.3;
static const double REHEAT = 2; /* after an anneal that found nothing better */
static const double LEAST_RANGE = 3;
static const double WIDENING = 1.5; /* of an end beyond which the last anneal could not see */

void lehr_thermostat_init(lehr_thermostat *thermostat, const lehr_mip_search *search,
                          lehr_store *store) {
    int32_t stride = 1 + search->movable_count / MOST_WATCHED;
    *thermostat = (lehr_thermostat){.search = search,
                                    .best = LEHR_UNSCORED,
                                    .hot = FIRST_HOT,
                                    .cold = FIRST_COLD,
                                    .tail = SHORT_TAIL,
                                    .stride = stride,
                                    .watched = search->movable_count / stride};
    LEHR_TAKE(store, thermostat->past, LEHR_LONG_LAG * thermostat->watched);
}

static double relative_temperature(const lehr_thermostat *thermostat, double fraction) {
    double into_tail = 1 - (1 - fraction) / thermostat->tail;
    if (into_tail > 0) /* slowly at first, in case `cold` was not cold enough */
        return thermostat->cold * lehr_geometric(1, TAIL_FALL, into_tail * sqrt(into_tail));
    return lehr_geometric(thermostat->hot, thermostat->cold, fraction / (1 - thermostat->tail));
}

double lehr_thermostat_temperature(const lehr_thermostat *thermostat, double fraction) {
    return thermostat->search->cost_scale * relative_temperature(thermostat, fraction);
}

/* ---- Readings. ---- */

static float *past_values(const lehr_thermostat *thermostat, int32_t reading) {
    return thermostat->past + reading % LEHR_LONG_LAG * thermostat->watched;
}

void lehr_thermostat_watch(lehr_thermostat *thermostat, double fraction, const double *x) {
    const double real_resolution =
        16; /* a real counts in full once it moves by its reach over this */
    const lehr_mip_search *search = thermostat->search;
    int32_t reading = thermostat->readings;
    if (reading == LEHR_READINGS || fraction * LEHR_READINGS < reading ||
        (reading > 0 && fraction == thermostat->fraction[reading - 1]))
        return;
    float *last = past_values(thermostat, reading + LEHR_LONG_LAG - 1);
    float *oldest = past_values(thermostat, reading);
    double near = 0, far = 0;
    for (int32_t i = 0; i < thermostat->watched; i++) {
        int32_t v = search->movable[i * thermostat->stride];
        double unit =
            search->form.variable[v].integer ? 1 : search->form.reach[v] / real_resolution;
        float value = (float)fmin(fmax(x[v] / unit, -FLT_MAX), FLT_MAX);
        near += fmin(1, fabsf(value - last[i]));
        far += fmin(1, fabsf(value - oldest[i]));
        oldest[i] = value;
    }
    thermostat->fraction[reading] = fraction;
    thermostat->near[reading] = near;
    thermostat->far[reading] = far;
    thermostat->readings++;
}

/* ---- The next range. A window is LEHR_LONG_LAG readings, named by its first. ---- */

static double window_mean(const double *distances, int window) {
    double sum = 0;
    for (int i = 0; i < LEHR_LONG_LAG; i++)
        sum += distances[window + i];
    return sum / LEHR_LONG_LAG;
}

/* The variables that change within the long lag but not the short one, less what chance explains.
 * A far distance is centred half a lag earlier than the near one of the same reading. */
static double slow_variables(const lehr_thermostat *thermostat, int window) {
    double near = window_mean(thermostat->near, window - LEHR_LONG_LAG / 2);
    return window_mean(thermostat->far, window) - near - sqrt(near) / 2;
}

static double temperature_of(const lehr_thermostat *thermostat, int reading) {
    return relative_temperature(thermostat,
                                fmin(thermostat->fraction[reading], 1 - thermostat->tail));
}

/* The first window from `window` on in which the chain is frozen, or else the last. */
static int frozen_from(const lehr_thermostat *thermostat, int window, int last, double mobile) {
    double still = window_mean(thermostat->near, last);
    double most = still + fmin(still, 3 * FROZEN * mobile) + FROZEN * mobile;
    while (window < last && window_mean(thermostat->near, window) > most)
        window++;
    return window;
}

/* Changing weights keep a frozen chain moving slowly, which is no second freezing. */
static int slowest_window(const lehr_thermostat *thermostat, int first, int last) {
    last = frozen_from(thermostat, first, last, window_mean(thermostat->near, 1));
    int peak = first;
    for (int window = first; window <= last; window++)
        if (slow_variables(thermostat, window) > slow_variables(thermostat, peak))
            peak = window;
    return peak;
}

void lehr_thermostat_next_anneal(lehr_thermostat *thermostat, lehr_score best) {
    int first = LEHR_LONG_LAG + 1, last = thermostat->readings - LEHR_LONG_LAG;
    thermostat->readings = 0;
    if (last < 2 * first)
        return;
    int peak = slowest_window(thermostat, first, last), onset = peak;
    while (onset > first &&
           slow_variables(thermostat, onset) > ONSET * slow_variables(thermostat, peak))
        onset--;
    double mobile = window_mean(thermostat->near, onset - LEHR_LONG_LAG);
    int frozen = frozen_from(thermostat, peak, last, mobile);

    double hot = temperature_of(thermostat, onset);
    double cold = temperature_of(thermostat, frozen + LEHR_LONG_LAG / 2) / COLD_MARGIN;
    if (onset == first)
        hot = fmin(WIDENING * thermostat->hot,
                   mobile > 0 ? fmax(FIRST_HOT, thermostat->hot) : HOTTEST);
    if (frozen + LEHR_LONG_LAG >= last)
        cold = thermostat->cold / WIDENING;
    if (!lehr_better(best, thermostat->best))
        hot = fmax(hot, fmin(FIRST_HOT, REHEAT * thermostat->hot));
    if (thermostat->search->sampling) /* which must meet excited states too */
        hot = fmax(hot, FIRST_HOT);
    bool slowed =
        thermostat->hot >= FIRST_HOT && slow_variables(thermostat, first) > SLOWED * mobile;
    thermostat->tail = slowed && onset == first ? LONG_TAIL : SHORT_TAIL;
    thermostat->best = best;
    thermostat->hot = fmax(hot, LEAST_RANGE * COLDEST);
    thermostat->cold = fmax(COLDEST, fmin(cold, hot / LEAST_RANGE));
}

void lehr_thermostat_archive(lehr_thermostat *thermostat, lehr_archive *archive) {
    lehr_archive_score(archive, &thermostat->best);
    LEHR_ARCHIVE(archive, thermostat->tail);
    lehr_archive_require(archive, thermostat->tail >= SHORT_TAIL && thermostat->tail <= LONG_TAIL);
    LEHR_ARCHIVE(archive, thermostat->hot);
    LEHR_ARCHIVE(archive, thermostat->cold);
    LEHR_ARCHIVE_ARRAY(archive, thermostat->past, LEHR_LONG_LAG * (size_t)thermostat->watched);
    LEHR_ARCHIVE(archive, thermostat->readings);
    if (!lehr_archive_require(
            archive, thermostat->readings >= 0 && thermostat->readings <= LEHR_READINGS &&
                         thermostat->cold >= COLDEST && thermostat->hot >= thermostat->cold &&
                         thermostat->hot <= HOTTEST))
        return;
    for (int32_t i = 0; i < thermostat->readings; i++) {
        LEHR_ARCHIVE(archive, thermostat->fraction[i]);
        LEHR_ARCHIVE(archive, thermostat->near[i]);
        LEHR_ARCHIVE(archive, thermostat->far[i]);
        lehr_archive_require(archive, thermostat->fraction[i] >= 0 && thermostat->fraction[i] <= 1);
    }
}
