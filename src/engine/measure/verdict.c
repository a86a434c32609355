#include "engine/measure/verdict.h"

#include <math.h>

static const char *const CAUSES[] = {
    [LEHR_FLAW_DRIFT] = "the averages still drift",
    [LEHR_FLAW_SLOW] = "the run holds too few autocorrelation times",
    [LEHR_FLAW_FROZEN] = "the chains are frozen, and need hotter rungs above them",
    [LEHR_FLAW_FEW_TRIPS] =
        "chains made too few round trips (where few swaps are taken, add rungs)",
    [LEHR_FLAW_SMALL_POPULATION] = "the populations disagree on ln Z (more chains help as well)",
    [LEHR_FLAW_UNREACHED] = "the run ended before it got there",
    [LEHR_FLAW_UNSETTLED] = "the chains had not settled at the hottest when they began to cool",
};

bool lehr_verdict_open(lehr_verdict *verdict, size_t rows, lehr_fields *fields) {
    *verdict = (lehr_verdict){.rows = rows};
    verdict->equilibrated = lehr_add_list(fields, "ladder.equilibrated", LEHR_FLAG, NULL, rows, 0);
    return verdict->equilibrated != NULL;
}

void lehr_verdict_note(lehr_verdict *verdict, size_t row, lehr_flaw flaw, double longer) {
    verdict->equilibrated[row] = flaw == LEHR_FLAWLESS;
    if (flaw == LEHR_FLAWLESS)
        return;
    verdict->failed++;
    verdict->longer = fmax(verdict->longer, ceil(fmax(2, longer)));
    if (flaw > verdict->flaw)
        verdict->flaw = flaw;
}

void lehr_verdict_report(const lehr_verdict *verdict, lehr_fields *fields) {
    lehr_add_flag(fields, "ladder.equilibrium", verdict->failed == 0);
    if (verdict->flaw == LEHR_FLAW_IRREVERSIBLE) {
        lehr_add_text(fields, "ladder.verdict", "the moves are not known to be reversible");
    } else if (verdict->failed) {
        lehr_add_text(fields, "ladder.verdict",
                      "%zu of %zu temperatures are not in equilibrium: %s; run at least %.0f times "
                      "as long",
                      verdict->failed, verdict->rows, CAUSES[verdict->flaw], verdict->longer);
        lehr_add_real(fields, "ladder.longer", verdict->longer);
    } else if (verdict->frozen) {
        lehr_add_text(fields, "ladder.verdict",
                      "at %zu of %zu temperatures the energy changed too seldom to have an error",
                      verdict->frozen, verdict->rows);
    }
}
