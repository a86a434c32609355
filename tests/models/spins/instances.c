#include "instances.h"

#include "support/maths.h"

#include <stdlib.h>

double random_weight(weights kind, lehr_random *random) {
    double sign = lehr_random_below(random, 2) ? 1 : -1;
    switch (kind) {
    case SIGNS:
        return sign;
    case TENTHS:
        return sign * 0.1 * (1 + lehr_random_below(random, 4));
    case HUNDREDS:
        return sign * (1 + lehr_random_below(random, 300));
    case MILLIONS:
        return sign * (1 + lehr_random_below(random, 900000));
    case GAUSSIAN:
        return lehr_random_normal(random);
    default:
        return sign * lehr_exp(-14 * lehr_random_uniform(random));
    }
}

lehr_term *random_terms(recipe made_of, size_t *count) {
    lehr_random random;
    lehr_random_seed(&random, made_of.seed, 0);
    uint32_t sites = (uint32_t)made_of.sites;
    lehr_term *terms = calloc((size_t)made_of.pairs + 2 * sites + 1, sizeof *terms);
    if (!terms)
        abort();
    size_t made = 0;
    for (int32_t k = 0; k < made_of.pairs; k++) {
        uint32_t i = lehr_random_below(&random, sites);
        uint32_t j = (i + 1 + lehr_random_below(&random, sites - 1)) % sites;
        if (made_of.distinct) {
            i = (uint32_t)k % sites;
            j = (i + 1 + 37 * ((uint32_t)k / sites)) % sites;
        }
        terms[made++] =
            (lehr_term){(int32_t)i, (int32_t)j, random_weight(made_of.weights, &random)};
    }
    for (int32_t i = 0; i < made_of.sites; i++) {
        if (made_of.fields)
            terms[made++] = (lehr_term){i, i, random_weight(made_of.weights, &random)};
        if (made_of.hub && i > 0)
            terms[made++] = (lehr_term){0, i, random_weight(made_of.weights, &random)};
    }
    *count = made;
    return terms;
}
