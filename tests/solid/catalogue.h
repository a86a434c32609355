/* A small problem for every model and every way of making one. */
#ifndef LEHR_TESTS_CATALOGUE_H
#define LEHR_TESTS_CATALOGUE_H

#include <lehr.h>

typedef struct catalogued {
    const char *name;
    lehr_problem *(*make)(lehr_error *error);
    double steps; /* enough for several rounds */
} catalogued;

enum { CATALOGUE_SIZE = 19 };
extern const catalogued CATALOGUE[CATALOGUE_SIZE];

#endif
