#include "models/function/verdict.h"

/* A better minimum whose basin is a third as large is missed once in thirty. One that the fit
 * itself hints at may be far narrower: a thin peak, or a rate many decades below its bound. */
enum { CONFIRMATIONS = 12, CONFIRMATIONS_IN_DOUBT = 300 };
/* The run goes on to at least this multiple of what the minimum took to find. */
enum { LEAST_MULTIPLE = 2 };
/* Minima whose energies agree to this share are the same, as most polishes stop a little short. */
static const double SAME = 1e-4;

bool lehr_verdict_add(lehr_verdict *verdict, const lehr_polish *polish, bool fresh,
                      uint64_t spent) {
    const lehr_descent *descent = &polish->descent;
    double energy = descent->energy;
    if (energy == INFINITY)
        return false;
    if (energy < (1 - SAME) * verdict->energy) {
        bool doubted = lehr_marquardt_doubts(&polish->marquardt, descent);
        *verdict = (lehr_verdict){.energy = energy, .found_at = spent, .doubted = doubted};
        return false;
    }
    verdict->confirmed += fresh && energy <= (1 + SAME) * verdict->energy + descent->goal.precision;
    return verdict->confirmed >= (verdict->doubted ? CONFIRMATIONS_IN_DOUBT : CONFIRMATIONS) &&
           spent >= LEAST_MULTIPLE * verdict->found_at;
}

void lehr_verdict_archive(lehr_verdict *verdict, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, verdict->energy);
    LEHR_ARCHIVE(archive, verdict->found_at);
    LEHR_ARCHIVE(archive, verdict->confirmed);
    lehr_archive_flag(archive, &verdict->doubted);
}
