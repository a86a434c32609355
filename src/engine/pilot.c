#include "engine/pilot.h"

#include "support/maths.h"

/* A tooth dwells, cools quickly, and ends at zero. */
static const double TOOTH[LEHR_TOOTH_LEVELS] = {1, 1, 1, 1, 1, 0.6, 0.3, 0};

/* Shares of the fall. A slow anneal keeps up with the first part of it by itself, and the last is
 * mostly the work of time, which any temperature would do. */
static const double TOP_SHARE = 0.05, HOT_SHARE = 0.35, COLD_SHARE = 0.73, FROZEN_SHARE = 0.98;
/* A drop of less than this, relative to the energy, is rounding. */
static const double ROUNDING = 1e-12;

static double tooth_temperature(const lehr_anneal *pilot, double tooth) {
    return lehr_geometric(pilot->hot, pilot->cold, tooth / (LEHR_TEETH - 1));
}

double lehr_pilot_temperature(const lehr_anneal *pilot, uint64_t level) {
    uint64_t tooth = level / LEHR_TOOTH_LEVELS;
    return TOOTH[level % LEHR_TOOTH_LEVELS] * tooth_temperature(pilot, (double)tooth);
}

/* The nearest curve that never rises, by pooling adjacent violators (Ayer et al., 1955). */
static void fit_falling(const double *energies, double *fitted) {
    double mean[LEHR_TEETH];
    int size[LEHR_TEETH], pools = 0;
    for (int tooth = 0; tooth < LEHR_TEETH; tooth++) {
        mean[pools] = energies[tooth];
        size[pools++] = 1;
        while (pools > 1 && mean[pools - 1] > mean[pools - 2]) {
            pools--;
            size[pools - 1] += size[pools];
            mean[pools - 1] += (mean[pools] - mean[pools - 1]) * size[pools] / size[pools - 1];
        }
    }
    for (int pool = 0, tooth = 0; pool < pools; pool++)
        for (int i = 0; i < size[pool]; i++)
            fitted[tooth++] = mean[pool];
}

/* A tooth stands for the temperatures half a tooth to either side of its own. */
static double quantile(const lehr_anneal *pilot, const double *passed, double share) {
    double wanted = share * passed[LEHR_TEETH - 1];
    int tooth = 1;
    while (tooth < LEHR_TEETH - 1 && passed[tooth] < wanted)
        tooth++;
    double within = (wanted - passed[tooth - 1]) / (passed[tooth] - passed[tooth - 1]);
    return tooth_temperature(pilot, tooth - 0.5 + within);
}

/* A gain counts by its share of what is still to gain, so that large penalties do not hide the
 * objective below them. That is blurred by the noise of a drop made of steps of the size T. */
bool lehr_find_fall(const lehr_anneal *pilot, const double energies[LEHR_TEETH], double negligible,
                    lehr_fall *fall) {
    double fitted[LEHR_TEETH], passed[LEHR_TEETH] = {0};
    for (int tooth = 0; tooth < LEHR_TEETH; tooth++)
        if (!isfinite(energies[tooth]))
            return false;
    fit_falling(energies, fitted);
    double lowest = fitted[LEHR_TEETH - 1], drop = fitted[0] - lowest;
    if (!(drop > ROUNDING * fabs(lowest)) || !isfinite(drop))
        return false;
    for (int tooth = 1; tooth < LEHR_TEETH; tooth++) {
        double noise = negligible + sqrt(drop) * sqrt(tooth_temperature(pilot, tooth));
        double before = fitted[tooth - 1] - lowest + noise, after = fitted[tooth] - lowest + noise;
        passed[tooth] = passed[tooth - 1] + lehr_log(before / after);
    }
    if (!(passed[LEHR_TEETH - 1] > 0))
        return false;
    *fall = (lehr_fall){.top = quantile(pilot, passed, TOP_SHARE),
                        .hot = quantile(pilot, passed, HOT_SHARE),
                        .cold = quantile(pilot, passed, COLD_SHARE),
                        .frozen = quantile(pilot, passed, FROZEN_SHARE)};
    return true;
}

/* ---- The lag. ---- */

/* Shares of the final lag. Below the first a lag has healed, so that what came before it does not
 * matter; at the second it has formed. */
static const double HEALED = 0.6, FORMED = 0.9;

static double dwell_at(const lehr_dwells *dwells, double temperature) {
    double share = lehr_log(dwells->hot / temperature) / lehr_log(dwells->hot / dwells->cold);
    double tooth = fmin(1, fmax(0, share)) * (LEHR_TEETH - 1);
    int before = (int)fmin(tooth, LEHR_TEETH - 2);
    const double *energy = dwells->energies + before;
    return energy[0] + (tooth - before) * (energy[1] - energy[0]);
}

static double dwell_temperature(const lehr_dwells *dwells, int tooth) {
    return lehr_geometric(dwells->hot, dwells->cold, (double)tooth / (LEHR_TEETH - 1));
}

/* With its neighbours, against thermal noise. */
static double smoothed(const double lag[LEHR_TEETH], int tooth) {
    int before = tooth > 0 ? tooth - 1 : tooth, after = tooth + 1 < LEHR_TEETH ? tooth + 1 : tooth;
    return (lag[before] + 2 * lag[tooth] + lag[after]) / 4;
}

double lehr_find_lag(const lehr_dwells *shorter, const lehr_dwells *longer) {
    double lag[LEHR_TEETH], onset = 0;
    for (int tooth = 0; tooth < LEHR_TEETH; tooth++)
        lag[tooth] = dwell_at(shorter, dwell_temperature(longer, tooth)) - longer->energies[tooth];
    double final = smoothed(lag, LEHR_TEETH - 1);
    if (!(final > 0))
        return 0;
    for (int tooth = LEHR_TEETH - 1; tooth >= 0 && smoothed(lag, tooth) >= HEALED * final; tooth--)
        if (smoothed(lag, tooth) >= FORMED * final)
            onset = dwell_temperature(longer, tooth);
    return onset;
}
