/* A problem of your own. Describe a state and a move in one of two forms:
 *
 *   simple       `perturb` changes a copy of the state, and `evaluate` gives its objective
 *   incremental  `propose` gives the change in the objective, then `commit` or `undo` follows */
#ifndef LEHR_CUSTOM_H
#define LEHR_CUSTOM_H

#include "core.h"
#include "random.h"

/* What a callback knows of its chain. */
typedef struct lehr_step {
    lehr_random *random; /* draw from this alone, and runs repeat */
    double temperature;  /* 0 in the quench, and 1 while temperatures are being calibrated */
    void *user;
    void
        *scratch; /* the chain's own `scratch_size` bytes, zeroed at first: the pending move, say */
    int chain;
    bool no_move; /* set it in `propose` or `perturb`, with the state untouched, to pass */
} lehr_step;

/* Start it zeroed. Every callback's `user` is the one given here. */
typedef struct lehr_custom_problem {
    void *user;

    /* A state is `state_size` plain bytes, or an object that these three manage. `create` gives an
     * empty state, or NULL on failure. `destroy` is also called by lehr_result_free. */
    size_t state_size;
    void *(*create)(void *user);
    void (*copy)(void *to, const void *from, void *user);
    void (*destroy)(void *state, void *user);

    /* Chains begin at a copy of `start`, or where `initialize` puts them. Give one. */
    const void *start;
    void (*initialize)(void *state, lehr_step *step);

    /* The objective, from scratch. NaN ranks last. */
    double (*evaluate)(const void *state, void *user);

    /* The simple form. Each call of `evaluate` counts as a step. */
    void (*perturb)(void *state, lehr_step *step);

    /* The incremental form. Either `propose` only notes the move and `commit` makes it, or
     * `propose` makes it and `undo` takes it back. Give both if each has work to do. To recover a
     * best state, lehr may undo a move on a copy, or repeat moves on one, so keep all that a move
     * needs in the state and the scratch. */
    double (*propose)(void *state, lehr_step *step);
    void (*commit)(void *state, lehr_step *step);
    void (*undo)(void *state, lehr_step *step);
    size_t scratch_size;

    /* Optional: the number of violated constraints. States with fewer rank first. Chains follow
     * the objective alone, so put penalties in it. Called after each accepted move. */
    int64_t (*violations)(const void *state, void *user);

    /* Optional: the number of variables, which scales a sweep and the default budget. */
    size_t size;
    /* The callbacks may run on several threads at once, on different states. */
    bool thread_safe;
    /* Each move is as likely as its reverse, so averages can be equilibrium averages. */
    bool reversible;

    /* For checkpoints and MPI: text that tells this problem from others. Plain states and scratch
     * are saved as they are, so they must hold no pointers. Other states need `save`, which returns
     * the size and writes only if `capacity` allows, and `load`, which returns false on failure. */
    const char *fingerprint;
    size_t (*save)(const void *state, void *bytes, size_t capacity, void *user);
    bool (*load)(void *state, const void *bytes, size_t size, void *user);
} lehr_custom_problem;

/* The result's `state` is the best one. It is minimised unless the option "maximize" is set. */
LEHR_API lehr_problem *lehr_custom(const lehr_custom_problem *description, lehr_error *error);

#endif
