/* The one table of options. It drives the setters, the flags, the help, the bindings' keywords,
 * the reference page, and what a checkpoint holds a resumed run to. */
#ifndef LEHR_ENGINE_OPTIONS_H
#define LEHR_ENGINE_OPTIONS_H

#include <lehr/measure.h>

/* Columns: constant, name, kind of value, role on resuming, what it takes, help. The words of a
 * CHOICE are in the order of its enum. */
// clang-format off
#define LEHR_OPTIONS(X)                                                                            \
    X(TIME, "time", DURATION, BUDGET, "TIME",                                                      \
      "Stop after this long: seconds, or with a unit (90s, 15m, 2h, 7d)")                          \
    X(STEPS, "steps", COUNT, BUDGET, "N", "Stop after this many steps over all chains, such as 1e9") \
    X(SWEEPS, "sweeps", POSITIVE, BUDGET, "N",                                                     \
      "Run one anneal of this many steps per chain and variable")                                  \
    X(TARGET, "target", REAL, FREE, "VALUE", "Stop at a solution this good")                       \
    X(STALL, "stall", PATIENCE, FREE, "N|TIME",                                                    \
      "Stop after this many steps, or this time with its unit, without a better solution")         \
    X(SEED, "seed", SEED, FIXED, "N", "Seed of the random streams (default: a fresh one)")         \
    X(CHAINS, "chains", SMALL, FIXED, "N",                                                         \
      "Number of chains (default: from the problem and the budget)")                               \
    X(THREADS, "threads", SMALL, FREE, "N", "Number of threads (default: the CPUs at hand)")       \
    X(PIN, "pin", CPUS, FREE, "auto|on|off|CPUS",                                                  \
      "Pin threads: when they fill the CPUs at hand, always, never, or to a list such as 0,2,4-7") \
    X(SIMD, "simd", CHOICE, FREE, "auto|baseline|avx2|avx512", "Instruction set of the kernels")   \
    X(EXCHANGE, "exchange", CHOICE, FIXED, "auto|none|best|population|tempering|recombination",    \
      "How chains share what they find")                                                           \
    X(INTERVAL, "interval", POSITIVE, FIXED, "SWEEPS", "Sweeps between exchanges")                 \
    X(SCHEDULE, "schedule", CHOICE, FIXED, "auto|geometric|linear|logarithmic",                    \
      "How the temperature falls from hot to cold")                                                \
    X(HOT, "hot", POSITIVE, FIXED, "T", "First temperature (default: from the problem)")           \
    X(COLD, "cold", POSITIVE, FIXED, "T", "Last temperature before the quench (default: likewise)") \
    X(TEMPERATURES, "temperatures", TEMPERATURES, FIXED, "T,T,...",                                \
      "The schedule as a list, each for an equal time; or the ladder for tempering")               \
    X(QUENCH, "quench", CHOICE, FIXED, "on|off", "End each anneal at zero temperature")            \
    X(ANNEALS, "anneals", SMALL, FIXED, "N",                                                       \
      "Split the budget into this many equal anneals (default: the problem's own plan)")           \
    X(MEASURE, "measure", SWITCH, FIXED, NULL,                                                     \
      "Measure equilibrium averages and their errors, by tempering or with a population")          \
    X(COORDINATES, "coordinates", LIST, FIXED, "POINTS",                                           \
      "A row of coordinates for each spin, from which a measurement gives correlation lengths")    \
    X(BURN_IN, "burn_in", SHARE, FIXED, "SHARE",                                                   \
      "Share of the run that is left out of the averages (default: 0.2)")                          \
    X(MOVES, "moves", CHOICE, FIXED, "auto|plain|walk|hop|cma",                                    \
      "With plain, simple Metropolis moves only; the others each choose one move for a function")  \
    X(MAXIMIZE, "maximize", SWITCH, FIXED, NULL, "Seek the highest value")                         \
    X(MINIMIZE, "minimize", SWITCH, FIXED, NULL, "Seek the lowest value")                          \
    X(START, "start", LIST, FIXED, "SOLUTION", "Start every chain from this solution")             \
    X(STARTS, "starts", LIST, FIXED, "SOLUTIONS",                                                  \
      "Start the chains from these solutions in turn, listed one after another")                   \
    X(SAMPLES, "samples", SMALL, FIXED, "K", "Also return the best K distinct solutions")          \
    X(FINALS, "finals", SWITCH, FIXED, NULL,                                                       \
      "Also return every chain's final state; the chains are then independent by default")         \
    X(HISTORY, "history", AMOUNT, FIXED, "N",                                                      \
      "Most points in the result's history (default: 200)")                                        \
    X(CHECK, "check", SWITCH, FREE, NULL,                                                          \
      "Verify every change in the objective that your own code reports (slow)")                    \
    X(CHECKPOINT, "checkpoint", PATH, FREE, "FILE", "Save the run here, and resume it from here")  \
    X(CHECKPOINT_EVERY, "checkpoint_every", DURATION, FREE, "TIME",                                \
      "Time between saves (default: a minute, or 200 times the cost of a save if that is more)")   \
    X(PAUSE_AFTER, "pause_after", DURATION, FREE, "TIME", "Save and pause after this long")
// clang-format on

typedef enum lehr_option {
#define LEHR_CONSTANT(constant, ...) LEHR_OPTION_##constant,
    LEHR_OPTIONS(LEHR_CONSTANT)
#undef LEHR_CONSTANT
        LEHR_OPTION_COUNT
} lehr_option;

/* A resumed run may change a FREE option, and keeps its BUDGET unless given another. It takes a
 * FIXED option from the checkpoint, and refuses to change it. */
typedef enum lehr_role { LEHR_ROLE_FREE, LEHR_ROLE_BUDGET, LEHR_ROLE_FIXED } lehr_role;

enum { LEHR_QUENCH_ON, LEHR_QUENCH_OFF };
typedef enum lehr_curve {
    LEHR_CURVE_AUTO,
    LEHR_GEOMETRIC,
    LEHR_LINEAR,
    LEHR_LOGARITHMIC
} lehr_curve;

/* All zero unless given. Counts, choices and switches are in `whole`, and the rest in `real`. */
typedef struct lehr_value {
    bool given;
    int64_t whole;
    double real;
    double *list;
    size_t count;
    char *text;
} lehr_value;

typedef struct lehr_observer {
    const char *const *names;
    size_t count;
    lehr_observer_fn *call;
    void *user;
} lehr_observer;

struct lehr_options {
    lehr_value value[LEHR_OPTION_COUNT];
    lehr_schedule_fn *schedule;
    lehr_progress_fn *progress;
    lehr_save_fn *save;
    void *schedule_user, *progress_user, *save_user;
    lehr_observer observer;
    const void *saved;
    size_t saved_size;
    lehr_control *control;
    lehr_error failure; /* of the first setter that failed */
};

#define LEHR_OPTION(options, constant) ((options)->value[LEHR_OPTION_##constant])

enum { LEHR_REQUEST_PAUSE = 1, LEHR_REQUEST_CANCEL = 2 };

lehr_role lehr_option_role(lehr_option option);
/* LEHR_OPTION_COUNT if there is none. A dash may stand for an underscore. */
lehr_option lehr_option_named(const char *name);
/* The word for a CHOICE's value, which is not terminated. */
const char *lehr_option_word(lehr_option option, int64_t value, int *length);
/* Whether a setter could have stored this value, for one that comes from a checkpoint. */
bool lehr_option_allows(lehr_option option, const lehr_value *value);
/* Refuses options that contradict each other. */
lehr_status lehr_options_check(const lehr_options *options, lehr_error *error);

#endif
