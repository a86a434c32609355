/* QAPLIB instances: n, then two n by n matrices, whose numbers wrap freely across lines. */
#include "formats/reading.h"
#include "models/assignment/problem.h"
#include "support/memory.h"

#include <lehr/assignment.h>
#include <stdlib.h>

typedef struct numbers {
    double *values;
    size_t count, capacity;
} numbers;

/* A lone number after n on the first line, such as the best known cost, is not part of the
 * matrices. It is left at the head of the list, and `skipped` is set. */
static bool read_numbers(lehr_scanner *scanner, size_t n, numbers *list, bool *skipped) {
    size_t wanted = 2 * n * n, on_first_line = 0;
    int64_t first_line = scanner->line;
    while (lehr_scan_onward(scanner)) {
        on_first_line += scanner->line == first_line;
        if (list->count == wanted + (on_first_line == 1))
            return lehr_scan_fail(scanner, "found \"%.40s\" after the two %zu by %zu matrices",
                                  lehr_scan_word(scanner), n, n);
        if (!LEHR_RESERVE(list->values, list->capacity, list->count + 1))
            return lehr_scan_out_of_memory(scanner);
        if (!lehr_scan_real(scanner, list->count < n * n ? "a flow" : "a distance",
                            &list->values[list->count]))
            return false;
        list->count++;
    }
    *skipped = on_first_line == 1;
    size_t found = list->count - *skipped;
    return found == wanted ||
           lehr_scan_fail(scanner,
                          "the file ends after %zu of the %zu numbers in two %zu by %zu matrices",
                          found, wanted, n, n);
}

lehr_problem *lehr_qap_read_as(const char *path, const lehr_reading *reading, lehr_error *error) {
    lehr_reading how = {.encoding = lehr_reading_or_none(reading).encoding};
    lehr_scanner scanner;
    numbers list = {0};
    int64_t n = 0;
    bool skipped = false;
    if (lehr_scan_open_as(&scanner, path, how.encoding, error) == LEHR_OK) {
        if (!lehr_scan_onward(&scanner))
            lehr_scan_fail(&scanner, "the file is empty");
        else if (lehr_scan_integer(&scanner, "the number of facilities", 1, LEHR_MAX_FACILITIES,
                                   &n))
            read_numbers(&scanner, (size_t)n, &list, &skipped);
    }
    if (lehr_scan_close(&scanner) != LEHR_OK) {
        free(list.values);
        return NULL;
    }
    for (size_t i = 1; skipped && i < list.count; i++)
        list.values[i - 1] = list.values[i];
    lehr_problem *problem = lehr_assignment_new(list.values, (int32_t)n, 1, error);
    if (!problem)
        return NULL;
    lehr_add_text(&problem->fields, "input.format", "qaplib");
    lehr_report_reading(&problem->fields, &how);
    return lehr_keep_if_whole(problem, error);
}

lehr_problem *lehr_qap_read(const char *path, lehr_error *error) {
    return lehr_qap_read_as(path, NULL, error);
}
