/* The pack of a measurement: pairs of whole ladders, or pairs of a population's chains. */
#ifndef LEHR_SPINS_MEASURING_PACK_H
#define LEHR_SPINS_MEASURING_PACK_H

#include "engine/model.h"

/* Gives a model the operations on such packs, for a lehr_measuring_context. */
void lehr_use_measuring_packs(lehr_model *model);

#endif
