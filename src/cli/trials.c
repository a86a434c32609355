/* What papers report of repeated trials. */
#include "cli/driver.h"

#include <math.h>
#include <string.h>

static double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static json_t *real_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

/* A trial succeeds if it meets the target, or without one, the best value of any trial. */
json_t *cli_trial_statistics(const json_t *trials, const char *target) {
    double count = (double)json_array_size(trials), successes = 0, seconds = 0, sum = 0;
    const char *sense = json_string_value(json_object_get(json_array_get(trials, 0), "sense"));
    double sign = sense && strcmp(sense, "max") == 0 ? -1 : 1, best = INFINITY, goal;
    size_t index;
    const json_t *trial;
    json_array_foreach(trials, index, trial) {
        best = fmin(best, sign * number_in(trial, "objective"));
        sum += number_in(trial, "objective");
        seconds += number_in(trial, "seconds");
    }
    bool aimed = target && lehr_parse_number(target, &goal);
    goal = aimed ? sign * goal : best;
    json_array_foreach(trials, index, trial) {
        successes +=
            json_is_true(json_object_get(trial, "feasible")) &&
            sign * number_in(trial, "objective") <= goal + (aimed ? 0 : 1e-12 * fabs(goal));
    }
    /* The time to succeed with 99% confidence, by restarts (Ronnow et al.). */
    double rate = successes / count, runs = rate >= 0.99 ? 1 : log(0.01) / log1p(-rate);
    return json_pack("{s:I, s:I, s:f, s:o, s:o, s:o, s:f, s:o, s:o}", "trials", (json_int_t)count,
                     "successes", (json_int_t)successes, "success_rate", rate, "goal",
                     real_or_null(sign * goal), "best", real_or_null(sign * best), "mean",
                     real_or_null(sum / count), "mean_seconds", seconds / count,
                     "seconds_per_success", real_or_null(seconds / successes), "time_to_solution",
                     real_or_null(successes > 0 ? runs * seconds / count : NAN));
}

void cli_print_statistics(const json_t *statistics) {
    printf("best: %.15g, mean: %.15g\n", number_in(statistics, "best"),
           number_in(statistics, "mean"));
    printf("success rate: %.3g (%.0f of %.0f trials reached %.15g)\n",
           number_in(statistics, "success_rate"), number_in(statistics, "successes"),
           number_in(statistics, "trials"), number_in(statistics, "goal"));
    if (number_in(statistics, "successes") > 0)
        printf("time to solution: %.3g s at 99%% confidence; %.3g s per success\n",
               number_in(statistics, "time_to_solution"),
               number_in(statistics, "seconds_per_success"));
}
