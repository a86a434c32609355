/* One attempt at an exact search for a Hamiltonian cycle: deductions, and then one of two methods.
 * Where it stands follows from the graph, the random stream and its work alone. */
#ifndef LEHR_CYCLE_EXACT_H
#define LEHR_CYCLE_EXACT_H

#include "engine/traits.h"
#include "models/tour/cycle/branching.h"
#include "models/tour/cycle/narrow.h"

typedef enum lehr_exact_method { LEHR_NARROW, LEHR_BRANCHING } lehr_exact_method;

/* Fill in the members down to `random`, and zero the rest. */
typedef struct lehr_exact {
    const lehr_space *graph; /* of four nodes or more */
    const lehr_links *fixed; /* or NULL */
    lehr_exact_method method;
    lehr_random random;

    lehr_finding finding;
    lehr_deduction known;
    lehr_narrow *narrow;
    lehr_branching *branching;
} lehr_exact;

/* Goes on until it has a finding, or has done this much work in all. False if it was halted first.
 */
bool lehr_exact_advance(lehr_exact *self, uint64_t work, lehr_halt halt);
/* After LEHR_CYCLE_FOUND, writes the cycle as a state. */
void lehr_exact_cycle(const lehr_exact *self, lehr_links *tour);
/* Leaves it zeroed. */
void lehr_exact_free(lehr_exact *self);

#endif
