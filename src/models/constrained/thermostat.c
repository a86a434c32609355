#include "models/constrained/thermostat.h"

#include "support/maths.h"

#include <float.h>

enum { MOST_WATCHED = 16384 };

/* Temperatures are in typical changes of the objective. */
static const double FIRST_HOT = 1.5;
static const double FIRST_COLD = 0.002;
static const double HOTTEST = 1e4; /* only for a chain that does not move at all */
static const double COLDEST = 1e-6;

/* The end of an anneal falls far below `cold`, which settles reals and the smallest costs. */
static const double TAIL = 0.15;
static const double TAIL_FALL = 1e-3;

/* Freezing sets in where the slow variables are this share of their most. */
static const double ONSET = 0.4;
static const double HOT_MARGIN = 1.2;
/* It is over where the near distance is under twice that at zero, plus this share of that at the
 * onset. */
static const double FROZEN = 0.03;
static const double COLD_MARGIN = 1.2;
static const double REHEAT = 2; /* after an anneal that found nothing better */
static const double LEAST_RANGE = 2;
static const double WIDENING = 1.5; /* of an end beyond which the last anneal could not see */

void lehr_thermostat_init(lehr_thermostat *thermostat, const lehr_mip_search *search,
                          lehr_store *store) {
    int32_t stride = 1 + search->movable_count / MOST_WATCHED;
    *thermostat = (lehr_thermostat){.search = search,
                                    .best = LEHR_UNSCORED,
                                    .hot = FIRST_HOT,
                                    .cold = FIRST_COLD,
                                    .stride = stride,
                                    .watched = search->movable_count / stride};
    LEHR_TAKE(store, thermostat->past, LEHR_LONG_LAG * thermostat->watched);
}

static double relative_temperature(const lehr_thermostat *thermostat, double fraction) {
    double into_tail = fraction - (1 - TAIL);
    if (into_tail > 0)
        return thermostat->cold * lehr_geometric(1, TAIL_FALL, into_tail / TAIL);
    return lehr_geometric(thermostat->hot, thermostat->cold, fraction / (1 - TAIL));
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
    return relative_temperature(thermostat, fmin(thermostat->fraction[reading], 1 - TAIL));
}

void lehr_thermostat_next_anneal(lehr_thermostat *thermostat, lehr_score best) {
    int first = LEHR_LONG_LAG + 1, last = thermostat->readings - LEHR_LONG_LAG;
    thermostat->readings = 0;
    if (last < 2 * first)
        return;
    int peak = first;
    for (int window = first; window <= last; window++)
        if (slow_variables(thermostat, window) > slow_variables(thermostat, peak))
            peak = window;
    double most_slow = slow_variables(thermostat, peak);
    int onset = peak, frozen = peak;
    while (onset > first && slow_variables(thermostat, onset) > ONSET * most_slow)
        onset--;
    double mobile = window_mean(thermostat->near, onset - LEHR_LONG_LAG);
    double still = thermostat->near[last + LEHR_LONG_LAG - 1];
    while (frozen < last && window_mean(thermostat->near, frozen) >
                                still + fmin(still, 3 * FROZEN * mobile) + FROZEN * mobile)
        frozen++;

    double hot = HOT_MARGIN * temperature_of(thermostat, onset);
    double cold = temperature_of(thermostat, frozen + LEHR_LONG_LAG / 2) / COLD_MARGIN;
    if (onset == first)
        hot = fmin(WIDENING * thermostat->hot,
                   mobile > 0 ? fmax(FIRST_HOT, thermostat->hot) : HOTTEST);
    if (frozen + LEHR_LONG_LAG >= last)
        cold = thermostat->cold / WIDENING;
    if (!lehr_better(best, thermostat->best))
        hot = fmax(hot, fmin(FIRST_HOT, REHEAT * thermostat->hot));
    thermostat->best = best;
    thermostat->hot = fmax(hot, LEAST_RANGE * COLDEST);
    thermostat->cold = fmax(COLDEST, fmin(cold, hot / LEAST_RANGE));
}

void lehr_thermostat_archive(lehr_thermostat *thermostat, lehr_archive *archive) {
    lehr_archive_score(archive, &thermostat->best);
    LEHR_ARCHIVE(archive, thermostat->hot);
    LEHR_ARCHIVE(archive, thermostat->cold);
    LEHR_ARCHIVE_ARRAY(archive, thermostat->past, LEHR_LONG_LAG * (size_t)thermostat->watched);
    LEHR_ARCHIVE(archive, thermostat->readings);
    if (!lehr_archive_require(
            archive, thermostat->readings >= 0 && thermostat->readings <= LEHR_READINGS &&
                         thermostat->cold >= COLDEST && thermostat->hot >= thermostat->cold &&
                         thermostat->hot <= HOT_MARGIN * HOTTEST))
        return;
    for (int32_t i = 0; i < thermostat->readings; i++) {
        LEHR_ARCHIVE(archive, thermostat->fraction[i]);
        LEHR_ARCHIVE(archive, thermostat->near[i]);
        LEHR_ARCHIVE(archive, thermostat->far[i]);
        lehr_archive_require(archive, thermostat->fraction[i] >= 0 && thermostat->fraction[i] <= 1);
    }
}
