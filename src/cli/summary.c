/* The readable result. */
#include "cli/driver.h"

#include <inttypes.h>
#include <string.h>

enum { SHOWN_VALUES = 24 };

static const char *text_of(const lehr_result *result, const char *name) {
    return lehr_result_field(result, name)->texts[0];
}

static void print_values(const double *values, size_t count) {
    for (size_t i = 0; i < count && i < SHOWN_VALUES; i++)
        printf(" %.12g", values[i]);
    if (count > SHOWN_VALUES)
        printf(" ... (--json or --output gives all %zu)", count);
    putchar('\n');
}

static void print_input(const lehr_result *result) {
    static const char PREFIX[] = "input.";
    const char *separator = "input: ";
    for (const lehr_field *field = result->fields; field < result->fields + result->field_count;
         field++) {
        if (field->rank || strncmp(field->name, PREFIX, strlen(PREFIX)) != 0)
            continue;
        const char *name = field->name + strlen(PREFIX);
        if (field->type == LEHR_TEXT)
            printf("%s%s %s", separator, name, field->texts[0]);
        else if (field->type == LEHR_FLAG)
            printf("%s%s %s", separator, name, field->integer ? "yes" : "no");
        else
            printf("%s%s %.12g", separator, name, field->numbers[0]);
        separator = ", ";
    }
    if (*separator == ',')
        putchar('\n');
}

static void print_samples(const lehr_result *result) {
    const lehr_field *objectives = lehr_result_field(result, "samples.objectives");
    if (!objectives)
        return;
    printf("samples:");
    print_values(objectives->numbers, objectives->count);
}

static const double *column(const lehr_result *result, const char *name) {
    return lehr_result_field(result, name)->numbers;
}

void cli_summarize(const cli_call *call, const lehr_result *result, const json_t *document) {
    const cli_command *command = call->command;
    printf("%s: %.15g\n", command->objective ? command->objective : "objective", result->objective);
    if (result->solution && command->describe) {
        command->describe(call, result, document, stdout);
    } else if (result->solution) {
        printf("solution:");
        print_values(result->solution, result->length);
    }
    print_samples(result);
    cli_print_ladder(result);
    print_input(result);
    printf("stop: %s, after %.3g steps in %.3g s (best at %.3g s)\n", text_of(result, "stop"),
           (double)result->steps, result->seconds, column(result, "best_seconds")[0]);
    printf("run: seed %" PRIu64 ", chains %d, threads %d%s, simd %s, exchange %s\n", result->seed,
           result->chains, result->threads,
           column(result, "placement.pinned")[0] != 0 ? " (pinned)" : "", text_of(result, "simd"),
           text_of(result, "exchange"));
    double idle = column(result, "placement.idle_threads")[0];
    bool has_workers = cli_flag(call, "command") || cli_flag(call, "workers");
    if (idle > 0 && result->seconds > 0.5)
        printf("idle threads: %.0f, which more --%s would use\n", idle,
               has_workers ? "workers" : "chains");
}
