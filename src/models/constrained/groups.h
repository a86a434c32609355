/* One-hot groups: disjoint sets of binary variables of which exactly one is 1. Moves shift that 1,
 * so a group's row is never broken. A row that allows at most one gets a slack variable, numbered
 * after the problem's own, which is 1 when no other is. */
#ifndef LEHR_MODELS_CONSTRAINED_GROUPS_H
#define LEHR_MODELS_CONSTRAINED_GROUPS_H

#include "models/constrained/lists.h"
#include "models/constrained/problem.h"

enum { LEHR_NONE = -1 };

typedef struct lehr_groups {
    int32_t count, slacks;
    lehr_lists members;
    int32_t *group; /* per variable, or LEHR_NONE */
    bool *kept;     /* per row: it is a group's */

    /* Per variable: the row that says what choosing it means, such as a machine, a location or a
     * shift; or LEHR_NONE. Two groups exchange their choices by exchanging labels. */
    int32_t *label;

    bool *entangling; /* per row: it has two members of one group */
    bool *entangled;  /* per group: a shift's change is not the sum of its two flips' changes */

    int32_t permutations;  /* sets of groups whose labels are one-hot too */
    int32_t cardinalities; /* other rows that only count variables, and which swaps keep */
} lehr_groups;

/* Running out of memory fails the store. */
void lehr_find_groups(lehr_groups *groups, const lehr_constrained *problem, lehr_store *store);

static inline bool lehr_is_free_binary(const lehr_constrained *problem, int32_t variable) {
    return problem->integer[variable] && problem->lower[variable] == 0 &&
           problem->upper[variable] == 1;
}

/* A row of binary variables whose coefficients have one size. It bounds the count of its true
 * literals: the variables with a positive coefficient, and the negations of the others. */
typedef struct lehr_counting_row {
    double lower, upper; /* whole, or infinite where every count meets them */
    double size;         /* of a coefficient */
    int32_t length, negated;
} lehr_counting_row;

bool lehr_row_counts(const lehr_constrained *problem, int32_t row, lehr_counting_row *counting);

typedef enum lehr_choice {
    LEHR_NO_CHOICE,
    LEHR_EXACTLY_ONE,
    LEHR_AT_MOST_ONE, /* of three or more; a pair is no better as a group, and is cheaper as a row
                       */
    LEHR_NOT_BOTH,
    LEHR_CARDINALITY,
} lehr_choice;

/* How many of the row's variables may be 1, if that is all that the row says. */
lehr_choice lehr_choice_of(const lehr_constrained *problem, int32_t row);

static inline bool lehr_is_exclusive(lehr_choice choice) {
    return choice == LEHR_EXACTLY_ONE || choice == LEHR_AT_MOST_ONE;
}

#endif
