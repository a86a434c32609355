/* What the migration of older checkpoints needs of the exchange `tempering`. */
#ifndef LEHR_EXCHANGES_TEMPERING_H
#define LEHR_EXCHANGES_TEMPERING_H

#include "engine/exchanges/ladder.h"

/* The exchange's ladder, laid out afresh with this many rungs. NULL if out of memory. */
lehr_ladder *lehr_tempering_lay_out(void *own, int32_t rungs);

#endif
