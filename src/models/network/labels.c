/* From the user's labels to classes, or to values to regress on. */
#include "models/network/problem.h"
#include "support/finite.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Unless told, whole numbers are classes if there are no more of them than this, and they repeat.
 */
enum { MOST_GUESSED = 20 };

/* Classes are kept as the first row that has each, in the order of their labels. */
typedef struct classes {
    const lehr_examples *examples;
    size_t row[LEHR_MAX_CLASSES], count;
} classes;

static int compare(const lehr_examples *examples, size_t a, size_t b) {
    if (examples->texts)
        return strcmp(examples->texts[a], examples->texts[b]);
    return (examples->values[a] > examples->values[b]) -
           (examples->values[a] < examples->values[b]);
}

/* The first class whose label is not below the row's. */
static size_t place_of(const classes *found, size_t row) {
    size_t low = 0, high = found->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare(found->examples, found->row[middle], row) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* False if there are more than `most`. */
static bool collect(classes *found, size_t most) {
    for (size_t row = 0; row < found->examples->rows; row++) {
        size_t place = place_of(found, row);
        if (place < found->count && compare(found->examples, found->row[place], row) == 0)
            continue;
        if (found->count == most)
            return false;
        memmove(found->row + place + 1, found->row + place, (found->count++ - place) * sizeof row);
        found->row[place] = row;
    }
    return true;
}

static lehr_status check_labels(const lehr_examples *examples, bool *whole, lehr_error *error) {
    for (size_t row = 0; row < examples->rows; row++) {
        if (examples->texts && !examples->texts[row])
            return lehr_fail(error, LEHR_ERROR_USAGE, "label %zu is a null pointer", row);
        if (examples->values && !lehr_is_finite(examples->values[row]))
            return lehr_fail(error, LEHR_ERROR_INPUT, "label %zu is %s, but must be finite", row,
                             lehr_spell_nonfinite(examples->values[row]));
        *whole &= examples->values && examples->values[row] == floor(examples->values[row]) &&
                  fabs(examples->values[row]) < 0x1p53;
    }
    return LEHR_OK;
}

static void add_classes(lehr_fields *fields, const classes *found, bool whole) {
    const lehr_examples *examples = found->examples;
    if (examples->texts) {
        const char *texts[LEHR_MAX_CLASSES];
        for (size_t c = 0; c < found->count; c++)
            texts[c] = examples->texts[found->row[c]];
        lehr_add_texts(fields, "network.classes", texts, found->count);
        return;
    }
    double *values = lehr_add_list(fields, "network.classes", whole ? LEHR_INTEGER : LEHR_REAL,
                                   NULL, found->count, 0);
    for (size_t c = 0; values && c < found->count; c++)
        values[c] = examples->values[found->row[c]];
}

lehr_status lehr_network_labels(lehr_network_problem *problem, const lehr_examples *examples,
                                const char *name, double *labels, lehr_error *error) {
    int task = lehr_choose_name(lehr_task_names, name, "task", error);
    if (task < 0)
        return LEHR_ERROR_USAGE;
    bool whole = true;
    lehr_status status = check_labels(examples, &whole, error);
    if (status)
        return status;
    if (examples->texts && task == LEHR_REGRESS)
        return lehr_fail(error, LEHR_ERROR_USAGE, "a regression needs numbers as labels");
    classes found = {.examples = examples};
    if (task == LEHR_TASK_AUTO && !examples->texts)
        task = whole && collect(&found, MOST_GUESSED) && 2 * found.count <= examples->rows
                   ? LEHR_CLASSIFY
                   : LEHR_REGRESS;
    lehr_add_text(&problem->base.fields, "network.task", "%s",
                  lehr_task_names[task == LEHR_REGRESS ? task : LEHR_CLASSIFY]);
    if (task == LEHR_REGRESS) {
        memcpy(labels, examples->values, examples->rows * sizeof *labels);
        return LEHR_OK;
    }
    if (!collect(&found, LEHR_MAX_CLASSES))
        return lehr_fail(error, LEHR_ERROR_INPUT, "the labels fall into more than %d classes",
                         LEHR_MAX_CLASSES);
    if (found.count < 2)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "every row has the same label, so there is nothing to learn");
    for (size_t row = 0; row < examples->rows; row++)
        labels[row] = (double)place_of(&found, row);
    problem->classes = found.count;
    add_classes(&problem->base.fields, &found, whole);
    return LEHR_OK;
}
