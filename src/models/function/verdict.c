#include "models/function/verdict.h"

/* After ten, a better minimum whose basin is a third as large is missed once in twenty. One that
 * the fit itself hints at may be far narrower: a thin peak, or a rate many decades below its bound.
 */
static const uint32_t CONFIRMATIONS[LEHR_DOUBTS] = {10, 30, 300};
/* With many parameters few fresh starts succeed. Noise leaves little to gain, so then it is enough
 * that this many descents of any kind have found nothing better. */
enum { DESCENTS = 15, DESCENTS_PER_VARIABLE = 3 };
/* The run goes on to at least this multiple of what the minimum took to find. */
enum { LEAST_MULTIPLE = 2 };
/* Minima whose energies agree to this share are the same, as most polishes stop a little short. */
static const double SAME = 1e-4;

/* Noise has a Durbin-Watson statistic near 2, give or take 2 / sqrt(m), and a kurtosis near 3. */
static lehr_doubt doubt_of(const lehr_polish *polish) {
    const double deviations = 2.5, odd_kurtosis = 5, spiky_kurtosis = 15;
    if (lehr_marquardt_holds_any(&polish->marquardt, &polish->descent))
        return LEHR_GRAVE_DOUBT;
    const double *residuals = polish->marquardt.residuals;
    size_t m = polish->descent.space->spec->residual_count;
    double squares = lehr_dot(residuals, residuals, m), kurtosis = 0;
    for (size_t i = 0; i < m; i++) {
        double share = residuals[i] * residuals[i] / squares;
        kurtosis += (double)m * share * share;
    }
    if (kurtosis > spiky_kurtosis)
        return LEHR_GRAVE_DOUBT;
    bool correlated = lehr_durbin_watson(residuals, m) < 2 - deviations * 2 / sqrt((double)m);
    return correlated || kurtosis > odd_kurtosis ? LEHR_SOME_DOUBT : LEHR_NO_DOUBT;
}

bool lehr_verdict_add(lehr_verdict *verdict, const lehr_polish *polish, bool fresh,
                      const lehr_probe *probe) {
    const lehr_descent *descent = &polish->descent;
    double energy = descent->energy;
    if (energy == INFINITY)
        return false;
    if (energy < (1 - SAME) * verdict->energy) {
        *verdict =
            (lehr_verdict){.energy = energy, .doubt = doubt_of(polish), .found_at = probe->spent};
        return false;
    }
    verdict->descents++;
    verdict->confirmed += fresh && energy <= (1 + SAME) * verdict->energy + descent->goal.precision;
    bool stands = probe->record.energy >= (1 - SAME) * verdict->energy;
    if (!stands || probe->spent < LEAST_MULTIPLE * verdict->found_at)
        return false;
    if (verdict->confirmed >= CONFIRMATIONS[verdict->doubt])
        return true;
    return verdict->doubt == LEHR_NO_DOUBT && verdict->confirmed > 0 &&
           verdict->descents >= DESCENTS + DESCENTS_PER_VARIABLE * descent->space->count;
}

void lehr_verdict_archive(lehr_verdict *verdict, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, verdict->energy);
    LEHR_ARCHIVE(archive, verdict->doubt);
    LEHR_ARCHIVE(archive, verdict->found_at);
    LEHR_ARCHIVE(archive, verdict->descents);
    LEHR_ARCHIVE(archive, verdict->confirmed);
    lehr_archive_require(archive, verdict->doubt < LEHR_DOUBTS);
}
