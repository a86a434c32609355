/* Repeated trials: which is the best, and what papers report of them. */
#ifndef LEHR_CLI_TRIALS_H
#define LEHR_CLI_TRIALS_H

#include <jansson.h>
#include <lehr.h>

/* What a trial is ranked by, in this order. */
typedef struct cli_standing {
    bool feasible;
    double violation;
    double energy; /* the objective, negated if it is maximised */
} cli_standing;

cli_standing cli_result_standing(const lehr_result *result);
/* The same for a result that was saved as JSON. */
cli_standing cli_saved_standing(const json_t *result);
bool cli_ranks_before(cli_standing a, cli_standing b);

/* Running totals. Start them zeroed, but for `target`. */
typedef struct cli_trials {
    const char *target; /* the flag's value, or NULL */
    double sign;        /* of energy over objective */
    long count, feasible, successes;
    cli_standing best;
    double sum, feasible_sum; /* of energies */
    double seconds, squared_seconds;
} cli_trials;

/* A trial succeeds if it is feasible and meets the target, or without one, the best of any. */
void cli_count_trial(cli_trials *trials, const lehr_result *result);
/* The result's object "trials". */
json_t *cli_trial_statistics(const cli_trials *trials);
void cli_print_statistics(const cli_trials *trials);

#endif
