/* Dynamic programming over the parts of elimination.h. A part's table lists the ways in which paths
 * can cover its inner nodes, told apart only by what they do at its ports. The time is linear in
 * the size of a narrow graph, however few cycles it has (Ziobro and Pilipczuk, 2019). */
#ifndef LEHR_CYCLE_NARROW_H
#define LEHR_CYCLE_NARROW_H

#include "models/tour/cycle/deduction.h"

#include <lehr/random.h>

typedef struct lehr_narrow lehr_narrow;

/* For a deduction that has drawn all its consequences. NULL if out of memory. */
lehr_narrow *lehr_narrow_new(lehr_deduction *known, lehr_random *random);
void lehr_narrow_free(lehr_narrow *self);

/* Does a little more. The edges of a cycle that it finds are set to be in, among the deduction's
 * values alone. */
lehr_finding lehr_narrow_step(lehr_narrow *self);

#endif
