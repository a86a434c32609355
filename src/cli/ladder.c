/* The readable table of a ladder's averages. */
#include "cli/driver.h"

#include <math.h>

/* As many as fit a wide terminal, of those that the result has. JSON holds all. */
static const struct {
    const char *name, *title;
} AVERAGES[] = {
    {"energy", "mean"},       {"heat_capacity", "heat capacity"}, {"log_z", "ln Z"},
    {"m_abs", "|m|"},         {"m_binder", "m Binder"},           {"q2", "q^2"},
    {"q_binder", "q Binder"}, {"q_length", "q length"},
};
static const struct {
    const char *name, *title;
} RATES[] = {{"acceptance", "acceptance"}, {"swap_rate", "swaps"}, {"families", "families"}};
enum {
    AVERAGE_COUNT = sizeof AVERAGES / sizeof *AVERAGES,
    RATE_COUNT = sizeof RATES / sizeof *RATES,
};

static const lehr_field *column(const lehr_result *result, const char *name, const char *suffix) {
    char key[64];
    snprintf(key, sizeof key, "ladder.%s%s", name, suffix);
    return lehr_result_field(result, key);
}

/* What is withheld or unknown shows as a dash. */
static void print_cell(const lehr_field *field, size_t row, int width, int digits) {
    if (row < field->count && !isnan(field->numbers[row]))
        printf(" %*.*g", width, digits, field->numbers[row]);
    else
        printf(" %*s", width, "-");
}

static void print_heading(const lehr_result *result) {
    const lehr_field *trips = column(result, "round_trips", "");
    const lehr_field *problems = lehr_result_field(result, "problems");
    printf("%s averages",
           column(result, "equilibrium", "")->integer ? "equilibrium" : "non-equilibrium");
    if (trips)
        printf(", with %.0f round trips", trips->numbers[0]);
    if (problems)
        printf(", over %.0f problems", problems->numbers[0]);
    printf(":\n  %11s", "temperature");
    for (int a = 0; a < AVERAGE_COUNT; a++)
        if (column(result, AVERAGES[a].name, ""))
            printf(" %13s %7s", AVERAGES[a].title, "+-");
    for (int r = 0; r < RATE_COUNT; r++)
        if (column(result, RATES[r].name, ""))
            printf(" %10s", RATES[r].title);
    putchar('\n');
}

static void print_row(const lehr_result *result, size_t row) {
    putchar(column(result, "equilibrated", "")->numbers[row] != 0 ? ' ' : '*');
    print_cell(column(result, "temperature", ""), row, 11, 6);
    for (int a = 0; a < AVERAGE_COUNT; a++)
        if (column(result, AVERAGES[a].name, "")) {
            print_cell(column(result, AVERAGES[a].name, ""), row, 13, a == 0 ? 8 : 6);
            print_cell(column(result, AVERAGES[a].name, "_error"), row, 7, 2);
        }
    for (int r = 0; r < RATE_COUNT; r++)
        if (column(result, RATES[r].name, ""))
            print_cell(column(result, RATES[r].name, ""), row, 10, 4);
    putchar('\n');
}

void cli_print_ladder(const lehr_result *result) {
    const lehr_field *temperatures = column(result, "temperature", "");
    const lehr_field *verdict = column(result, "verdict", "");
    if (!temperatures)
        return;
    print_heading(result);
    for (size_t row = 0; row < temperatures->count; row++)
        print_row(result, row);
    if (verdict)
        printf("%s %s\n", column(result, "equilibrium", "")->integer ? " " : "*",
               verdict->texts[0]);
}
