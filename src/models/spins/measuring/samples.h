/* What is seen in a sheet's lanes. */
#ifndef LEHR_SPINS_SAMPLES_H
#define LEHR_SPINS_SAMPLES_H

#include "models/spins/measuring/sheet.h"

/* Sets all the values, and adds them to the sums and the histograms. */
void lehr_sheet_sample(lehr_sheet *sheet);
/* The sums of one lane, which are kept until they are forgotten. */
void lehr_sheet_observe(const lehr_sheet *sheet, int lane, lehr_observation *observation);
void lehr_sheet_forget(lehr_sheet *sheet);

/* Saves or loads a whole sheet. */
void lehr_sheet_archive(lehr_sheet *sheet, lehr_archive *archive);

#endif
