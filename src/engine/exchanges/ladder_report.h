/* A ladder's averages, errors and verdict. */
#ifndef LEHR_EXCHANGES_LADDER_REPORT_H
#define LEHR_EXCHANGES_LADDER_REPORT_H

#include "engine/exchanges/ladder.h"
#include "engine/measure/census.h"

void lehr_ladder_report(const lehr_ladder *ladder, const lehr_census *census, lehr_fields *fields);

#endif
