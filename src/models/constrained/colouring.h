/* The partner of the annealer for a colouring: a model whose only rows are its groups, in which a
 * cost is paid where two groups choose alike, whichever choice that is. Two colourings breed by
 * Galinier and Hao's partition crossover (1999) and are improved by Hertz and de Werra's tabu
 * search (1987), in the scheme of Moalic and Gondran (2018), "Variations on memetic algorithms for
 * graph coloring problems". A vertex is a group, and a colour the place of a member in it. */
#ifndef LEHR_MODELS_CONSTRAINED_COLOURING_H
#define LEHR_MODELS_CONSTRAINED_COLOURING_H

#include "models/constrained/search.h"
#include "models/constrained/walker.h"

typedef struct lehr_colouring {
    int32_t *colour; /* per vertex */
    double energy;
} lehr_colouring;

/* Two parents, their two children, and the best of this cycle of generations and of the last. */
enum { LEHR_PARENTS = 0, LEHR_CHILDREN = 2, LEHR_ELITES = 4, LEHR_COLOURINGS = 6 };

typedef struct lehr_colourer {
    lehr_mip_walker walker;
    lehr_random random;
    int32_t vertices, colours;
    int32_t *colour_of; /* per variable */
    double key_scale;   /* turns a change into a whole number */

    lehr_colouring colouring[LEHR_COLOURINGS];
    int32_t child;  /* the one that the tabu search is improving: 0 or 1 */
    int64_t left;   /* iterations of that search */
    int64_t length; /* of every such search */
    int32_t generation;

    lehr_subset clashing; /* the vertices that pay */
    int32_t *class_size;  /* per parent and colour, for the crossover */
} lehr_colourer;

bool lehr_is_colouring(const lehr_form *form);

/* Free its walker even if this fails for want of memory. */
bool lehr_colourer_init(lehr_colourer *colourer, const lehr_mip_search *search, uint64_t stream);
/* After the walker's x has been set. */
void lehr_colourer_restart(lehr_colourer *colourer);
/* Makes whole moves until the walker's work is at least `until`. */
void lehr_colour_until(lehr_colourer *colourer, uint64_t until);
void lehr_colourer_archive(lehr_colourer *colourer, lehr_archive *archive);

#endif
