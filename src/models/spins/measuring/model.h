/* The spin problems as a measurement sees them. */
#ifndef LEHR_SPINS_MEASURING_MODEL_H
#define LEHR_SPINS_MEASURING_MODEL_H

#include "engine/model.h"

/* As `for_measuring` in lehr_model. */
void lehr_spin_measuring(lehr_model *model);

#endif
