#include "cli/trials.h"

#include "cli/command.h"

#include <math.h>
#include <string.h>

/* Two trials reach the same value if they differ by this share of it, which is rounding. */
static const double SAME_VALUE = 1e-12;

/* The time to solution is what restarts need to succeed this surely (Ronnow et al., 2014). */
static const double CERTAINTY = 0.99;

/* The normal quantile of a two-sided 95% interval. */
static const double Z_95 = 1.959963984540054;

typedef struct interval {
    double low, high;
} interval;

static double sign_of(const char *sense) {
    return sense && strcmp(sense, "max") == 0 ? -1 : 1;
}

static double result_sign(const lehr_result *result) {
    return sign_of(lehr_result_field(result, "sense")->texts[0]);
}

/* A model that has no amount of violation counts the constraints that are broken. */
cli_standing cli_result_standing(const lehr_result *result) {
    const lehr_field *violation = lehr_result_field(result, "violation");
    if (!violation)
        violation = lehr_result_field(result, "violations");
    return (cli_standing){.feasible = result->feasible,
                          .violation = violation ? violation->numbers[0] : 0,
                          .energy = result_sign(result) * result->objective};
}

cli_standing cli_saved_standing(const json_t *result) {
    const json_t *violation = json_object_get(result, "violation");
    if (!violation)
        violation = json_object_get(result, "violations");
    const json_t *objective = json_object_get(result, "objective");
    double sign = sign_of(json_string_value(json_object_get(result, "sense")));
    return (cli_standing){
        .feasible = json_is_true(json_object_get(result, "feasible")),
        .violation = json_is_null(violation) ? INFINITY : json_number_value(violation),
        .energy = json_is_number(objective) ? sign * json_number_value(objective) : NAN};
}

bool cli_ranks_before(cli_standing a, cli_standing b) {
    if (isnan(a.energy) || isnan(b.energy))
        return !isnan(a.energy);
    if (a.feasible != b.feasible)
        return a.feasible;
    if (!a.feasible && a.violation != b.violation)
        return a.violation < b.violation;
    return a.energy < b.energy;
}

/* The energy that a trial must reach. */
static double goal_of(const cli_trials *trials) {
    double target;
    if (trials->target && lehr_parse_number(trials->target, &target))
        return trials->sign * target;
    return trials->best.feasible ? trials->best.energy : NAN;
}

static bool reaches(cli_standing standing, double goal, double tolerance) {
    return standing.feasible && standing.energy <= goal + tolerance * fabs(goal);
}

void cli_count_trial(cli_trials *trials, const lehr_result *result) {
    cli_standing standing = cli_result_standing(result);
    if (trials->count == 0 || cli_ranks_before(standing, trials->best)) {
        if (!trials->target && !reaches(trials->best, standing.energy, SAME_VALUE))
            trials->successes = 0;
        trials->best = standing;
    }
    trials->sign = result_sign(result);
    trials->count++;
    trials->successes += reaches(standing, goal_of(trials), trials->target ? 0 : SAME_VALUE);
    trials->sum += standing.energy;
    if (standing.feasible) {
        trials->feasible++;
        trials->feasible_sum += standing.energy;
    }
    trials->seconds += result->seconds;
    trials->squared_seconds += result->seconds * result->seconds;
}

static double objective_of(const cli_trials *trials, double energy) {
    return trials->sign * energy + 0.0; /* never -0 */
}

/* The values of valid and invalid solutions do not mix. */
static double mean_objective(const cli_trials *trials) {
    if (trials->feasible > 0)
        return objective_of(trials, trials->feasible_sum / (double)trials->feasible);
    return objective_of(trials, trials->sum / (double)trials->count);
}

static double success_rate(const cli_trials *trials) {
    return (double)trials->successes / (double)trials->count;
}

static double mean_seconds(const cli_trials *trials) {
    return trials->seconds / (double)trials->count;
}

static double wilson_bound(double successes, double count, double z) {
    double spread = z * sqrt(successes * (1 - successes / count) + z * z / 4);
    return (successes + z * z / 2 + spread) / (count + z * z);
}

/* Wilson's interval with a continuity correction (Newcombe, 1998), which holds for rare successes
 * and rare failures too. */
static interval rate_interval(const cli_trials *trials) {
    double successes = (double)trials->successes, count = (double)trials->count;
    return (interval){successes > 0 ? wilson_bound(successes - 0.5, count, -Z_95) : 0,
                      successes < count ? wilson_bound(successes + 0.5, count, Z_95) : 1};
}

static double time_to_solution(double rate, double seconds) {
    if (rate == 0)
        return INFINITY;
    return rate >= CERTAINTY ? seconds : seconds * log1p(-CERTAINTY) / log1p(-rate);
}

/* A success ends a trial early, so errors in the rate and in the mean time push the same way, and
 * the ends of their intervals are taken together. One trial says nothing of the time's error. */
static interval time_interval(const cli_trials *trials) {
    double count = (double)trials->count, mean = mean_seconds(trials);
    if (count < 2)
        return (interval){0, INFINITY};
    double variance = fmax(0, trials->squared_seconds - count * mean * mean) / (count - 1);
    double factor = exp(Z_95 * sqrt(variance / count) / mean);
    interval rate = rate_interval(trials);
    return (interval){time_to_solution(rate.high, mean / factor),
                      time_to_solution(rate.low, mean * factor)};
}

static json_t *pair_of(interval ends) {
    return json_pack("[oo]", cli_real(ends.low), cli_real(ends.high));
}

json_t *cli_trial_statistics(const cli_trials *trials) {
    double rate = success_rate(trials), seconds = mean_seconds(trials);
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"trials", json_integer(trials->count)},
        {"feasible", json_integer(trials->feasible)},
        {"successes", json_integer(trials->successes)},
        {"success_rate", cli_real(rate)},
        {"success_rate_interval", pair_of(rate_interval(trials))},
        {"goal", cli_real(objective_of(trials, goal_of(trials)))},
        {"best", cli_real(objective_of(trials, trials->best.energy))},
        {"mean", cli_real(mean_objective(trials))},
        {"mean_seconds", cli_real(seconds)},
        {"seconds_per_success", cli_real(seconds / rate)},
        {"time_to_solution", cli_real(time_to_solution(rate, seconds))},
        {"time_to_solution_interval", pair_of(time_interval(trials))},
    };
    json_t *statistics = json_object();
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_object_set_new(statistics, members[i].key, members[i].value);
    return statistics;
}

void cli_print_statistics(const cli_trials *trials) {
    printf("best: %.15g, mean: %.15g", objective_of(trials, trials->best.energy),
           mean_objective(trials));
    if (trials->feasible == 0) {
        printf(", but no trial was feasible\n");
        return;
    }
    if (trials->feasible < trials->count)
        printf(", over the feasible trials (%ld)", trials->feasible);
    double rate = success_rate(trials), seconds = mean_seconds(trials);
    printf("\nsuccess rate: %.3g (%ld of %ld trials reached %.15g)\n", rate, trials->successes,
           trials->count, objective_of(trials, goal_of(trials)));
    interval ends = time_interval(trials);
    if (trials->successes > 0)
        printf("time to solution: %.3g s (95%% interval %.3g to %.3g s); %.3g s per success\n",
               time_to_solution(rate, seconds), ends.low, ends.high, seconds / rate);
    else if (ends.low > 0)
        printf("time to solution: over %.3g s\n", ends.low);
}
