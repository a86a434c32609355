/* States that give each of n items one of n places: facilities' locations, queens' columns. */
#ifndef LEHR_MODELS_ASSIGNMENT_PERMUTATION_H
#define LEHR_MODELS_ASSIGNMENT_PERMUTATION_H

#include "support/archive.h"

/* Checks that a solution holds n places numbered from `first`, and renumbers them from 0. `noun`
 * names a place in messages. */
lehr_status lehr_read_places(const double *solution, size_t length, int32_t n, int first,
                             const char *noun, int32_t *places, lehr_error *error);
/* The same, where no place may be taken twice. */
lehr_status lehr_read_permutation(const double *solution, size_t length, int32_t n, int first,
                                  const char *noun, int32_t *places, lehr_error *error);
void lehr_write_places(const int32_t *places, int32_t n, int first, double *solution);

/* Returns whether the archive is still sound. */
bool lehr_archive_permutation(lehr_archive *archive, int32_t *places, int32_t n);

#endif
