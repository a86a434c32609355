/* A kick for fits, which finds narrow peaks. Like a matched filter, it compares the residuals of a
 * minimum with the changes that many jumps would make to them. */
#ifndef LEHR_FUNCTION_SCAN_H
#define LEHR_FUNCTION_SCAN_H

#include "models/function/proposals.h"

void lehr_scan_lay_out(lehr_proposals *scan, const lehr_space *space, lehr_arena *arena);
/* Proposes the start itself, and then copies with one coordinate, a few or all drawn anew. */
void lehr_scan_propose(lehr_proposals *scan, const lehr_space *space, const double *start,
                       lehr_random *random);
/* The item that matches best. Sets what it may gain, as a multiple of what chance would give. */
size_t lehr_scan_best(const lehr_proposals *scan, double *promise);

#endif
