/* Solves one problem with lehr or with the plain loop, and prints a line of JSON for each seed. */
#include "moves.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: moves PROBLEM lehr [seeds=FIRST-LAST] [OPTION=VALUE...]   with any of lehr's options\n"
    "       moves PROBLEM loop [seeds=FIRST-LAST] hot=T cold=T steps=N|time=SECONDS\n"
    "PROBLEM is one of:";

enum { INSTANCE_SEED = 2027 };

static const struct {
    const char *name;
    lehr_custom_problem (*describe)(lehr_random *random);
} PROBLEMS[] = {
    {"arrangement", arrangement}, {"bins", bins},           {"bisection", bisection},
    {"circles", circles},         {"clauses", clauses},     {"cluster", cluster},
    {"colouring", colouring},     {"exams", exams},         {"flowshop", flowshop},
    {"hypercube", hypercube},     {"jobshop", jobshop},     {"labs", labs_sequence},
    {"medians", medians},         {"placement", placement}, {"potts", potts},
    {"protein", protein},         {"routing", routing},     {"salesman", salesman},
    {"sudoku", sudoku},           {"tardiness", tardiness},
};
enum { PROBLEM_COUNT = sizeof PROBLEMS / sizeof *PROBLEMS };

typedef struct request {
    bool use_loop;
    uint64_t first_seed, last_seed;
    schedule plan;         /* for the loop */
    lehr_options *options; /* for lehr */
} request;

static _Noreturn void exit_with_usage(void) {
    fputs(USAGE, stderr);
    for (int i = 0; i < PROBLEM_COUNT; i++)
        fprintf(stderr, " %s", PROBLEMS[i].name);
    fputc('\n', stderr);
    exit(2);
}

static lehr_custom_problem problem_named(const char *name) {
    lehr_random random;
    lehr_random_seed(&random, INSTANCE_SEED, 0);
    for (int i = 0; i < PROBLEM_COUNT; i++)
        if (strcmp(name, PROBLEMS[i].name) == 0)
            return PROBLEMS[i].describe(&random);
    exit_with_usage();
}

static double *member_named(schedule *plan, const char *name) {
    if (strcmp(name, "hot") == 0)
        return &plan->hot;
    if (strcmp(name, "cold") == 0)
        return &plan->cold;
    if (strcmp(name, "steps") == 0)
        return &plan->steps;
    if (strcmp(name, "time") == 0)
        return &plan->seconds;
    exit_with_usage();
}

/* An option that lehr refuses makes the solve fail, which reports it. */
static void read_setting(request *asked, char *setting) {
    const char *name = strsep(&setting, "=");
    const char *value = setting ? setting : "on";
    if (strcmp(name, "seeds") == 0) {
        char *rest;
        asked->first_seed = strtoull(value, &rest, 10);
        asked->last_seed = *rest == '-' ? strtoull(rest + 1, &rest, 10) : asked->first_seed;
        if (*rest)
            exit_with_usage();
    } else if (!asked->use_loop) {
        lehr_set(asked->options, name, value, NULL);
    } else if (!lehr_parse_number(value, member_named(&asked->plan, name))) {
        exit_with_usage();
    }
}

static request read_request(const char *solver, char **settings) {
    request asked = {.use_loop = strcmp(solver, "loop") == 0,
                     .first_seed = 1,
                     .last_seed = 1,
                     .options = lehr_options_new()};
    if (!asked.use_loop && strcmp(solver, "lehr") != 0)
        exit_with_usage();
    for (; *settings; settings++)
        read_setting(&asked, *settings);
    const schedule *plan = &asked.plan;
    bool complete = plan->hot > 0 && plan->cold > 0 && (plan->steps > 0 || plan->seconds > 0);
    if (asked.use_loop && !complete)
        exit_with_usage();
    return asked;
}

/* 0 if the result does not report it. */
static double number_in(const lehr_result *result, const char *name) {
    const lehr_field *field = lehr_result_field(result, name);
    return field ? field->numbers[0] : 0;
}

static outcome with_lehr(const lehr_custom_problem *description, lehr_options *options,
                         uint64_t seed) {
    lehr_error error;
    lehr_set_number(options, "seed", (double)seed, NULL);
    lehr_problem *problem = lehr_custom(description, &error);
    lehr_result *result = lehr_solve(problem, options, &error);
    if (!result) {
        fprintf(stderr, "moves: %s\n", error.message);
        exit(1);
    }
    outcome found = {.objective = result->objective,
                     .feasible = result->feasible,
                     .steps = result->steps,
                     .hot = number_in(result, "hot"),
                     .cold = number_in(result, "cold"),
                     .chains = result->chains};
    lehr_result_free(result);
    lehr_problem_free(problem);
    return found;
}

int main(int argc, char **argv) {
    if (argc < 3)
        exit_with_usage();
    lehr_custom_problem problem = problem_named(argv[1]);
    request asked = read_request(argv[2], argv + 3);
    for (uint64_t seed = asked.first_seed; seed <= asked.last_seed; seed++) {
        double began = seconds_on(CLOCK_MONOTONIC);
        double cpu_began = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        outcome found = asked.use_loop ? metropolis_loop(&problem, &asked.plan, seed)
                                       : with_lehr(&problem, asked.options, seed);
        printf("{\"seed\": %" PRIu64 ", \"objective\": %.10g, \"feasible\": %s, \"hot\": %.4g, "
               "\"cold\": %.4g, \"chains\": %d, \"steps\": %" PRIu64
               ", \"seconds\": %.4g, \"cpu\": %.4g}\n",
               seed, found.objective, found.feasible ? "true" : "false", found.hot, found.cold,
               found.chains, found.steps, seconds_on(CLOCK_MONOTONIC) - began,
               seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_began);
        fflush(stdout);
    }
    lehr_options_free(asked.options);
    return 0;
}
