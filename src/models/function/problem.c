#include "models/function/problem.h"

#include "support/memory.h"

#include <float.h>
#include <stdlib.h>

static bool copy_choices(lehr_choices *copy, const lehr_choices *given) {
    double *values = lehr_alloc(given->count, sizeof *values);
    if (!values)
        return false;
    memcpy(values, given->values, given->count * sizeof *values);
    lehr_sort(values, given->count);
    size_t count = 1;
    for (size_t j = 1; j < given->count; j++)
        if (values[j] != values[count - 1])
            values[count++] = values[j];
    *copy = (lehr_choices){values, count};
    return true;
}

static bool copy_variables(lehr_function_spec *spec, const lehr_function_spec *given) {
    size_t n = given->n;
    double *lower = lehr_alloc(n, sizeof *lower), *upper = lehr_alloc(n, sizeof *upper);
    int *kinds = lehr_alloc(n, sizeof *kinds);
    lehr_choices *choices = given->choices ? lehr_alloc(n, sizeof *choices) : NULL;
    spec->lower = lower;
    spec->upper = upper;
    spec->kinds = kinds;
    spec->choices = choices;
    if (!lower || !upper || !kinds || (given->choices && !choices))
        return false;
    for (size_t i = 0; i < n; i++) {
        kinds[i] = given->kinds ? given->kinds[i] : 0;
        if (choices && given->choices[i].count) {
            if (!copy_choices(&choices[i], &given->choices[i]))
                return false;
            kinds[i] &= ~LEHR_VARIABLE_LOG;
            lower[i] = choices[i].values[0];
            upper[i] = choices[i].values[choices[i].count - 1];
            continue;
        }
        if (kinds[i] & LEHR_VARIABLE_CATEGORICAL)
            kinds[i] |= LEHR_VARIABLE_INTEGER;
        bool whole = kinds[i] & LEHR_VARIABLE_INTEGER;
        /* Adding zero turns -0 into 0. */
        lower[i] = (whole ? ceil(given->lower[i]) : given->lower[i]) + 0.0;
        upper[i] = (whole ? floor(given->upper[i]) : given->upper[i]) + 0.0;
    }
    return true;
}

static double *copy_or_fill(const double *given, size_t count, double otherwise) {
    double *values = lehr_alloc(count, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = given ? given[i] : otherwise;
    return values;
}

/* However it ends, the copy holds none of the user's arrays, so that it can be destroyed. */
static bool copy_spec(lehr_function_problem *problem, const lehr_function_spec *given) {
    lehr_function_spec *spec = &problem->spec;
    *spec = *given;
    if (!lehr_spec_is_fit(given))
        spec->residual_count = 0;
    spec->known = NULL;
    spec->known_count = 0;
    spec->log_file = NULL;
    spec->labels = NULL;
    if (given->log_file)
        spec->change = NULL;
    spec->fingerprint = strdup(given->fingerprint ? given->fingerprint : "");
    spec->constraint_lower =
        copy_or_fill(given->constraint_lower, given->constraint_count, -INFINITY);
    spec->constraint_upper =
        copy_or_fill(given->constraint_upper, given->constraint_count, lehr_default_upper(given));
    if (given->names)
        lehr_add_texts(&problem->base.fields, "names", given->names, given->n);
    if (!copy_variables(spec, given) || problem->base.fields.failed)
        return false;
    if (given->names)
        spec->names = problem->base.fields.items[0].texts;
    return spec->fingerprint && spec->constraint_lower && spec->constraint_upper;
}

static bool add_known(lehr_function_problem *problem, const double *entries, size_t count) {
    const lehr_function_spec *spec = &problem->spec;
    for (size_t i = 0; i < count; i++) {
        const double *x = entries + i * (spec->n + problem->known.width);
        bool inside = lehr_function_check(spec, x, spec->n, NULL) == LEHR_OK;
        if (inside && !lehr_memo_add(&problem->known, x, x + spec->n))
            return false;
    }
    return true;
}

static lehr_status build(lehr_function_problem *problem, const lehr_function_spec *given,
                         lehr_error *error) {
    problem->base.model = &lehr_function_model;
    problem->base.maximize = given->maximize;
    if (!copy_spec(problem, given) || !lehr_space_init(&problem->space, &problem->spec))
        return lehr_out_of_memory(error);
    problem->known = (lehr_memo){.n = given->n, .width = lehr_row_width(&problem->spec)};
    if (!add_known(problem, given->known, given->known_count))
        return lehr_out_of_memory(error);
    if (!given->log_file)
        return LEHR_OK;
    problem->journal = lehr_journal_open(given, problem->known.width, error);
    if (!problem->journal)
        return LEHR_ERROR_INPUT;
    const lehr_memo *logged = lehr_journal_rows(problem->journal);
    return add_known(problem, logged->entries, logged->count) ? LEHR_OK : lehr_out_of_memory(error);
}

lehr_problem *lehr_function(const lehr_function_spec *spec, lehr_error *error) {
    if (lehr_spec_check(spec, error) != LEHR_OK)
        return NULL;
    lehr_function_problem *problem = lehr_alloc(1, sizeof *problem);
    if (!problem) {
        lehr_out_of_memory(error);
        return NULL;
    }
    if (build(problem, spec, error) == LEHR_OK)
        return &problem->base;
    lehr_problem_free(&problem->base);
    return NULL;
}

lehr_result *lehr_minimize(lehr_value_fn *value, void *user, size_t n, const double *lower,
                           const double *upper, const lehr_options *options, lehr_error *error) {
    lehr_function_spec spec = {
        .n = n, .lower = lower, .upper = upper, .value = value, .user = user};
    lehr_problem *problem = lehr_function(&spec, error);
    lehr_result *result = lehr_solve(problem, options, error);
    lehr_problem_free(problem);
    return result;
}

void lehr_function_destroy(lehr_problem *base) {
    lehr_function_problem *problem = (lehr_function_problem *)base;
    const lehr_function_spec *spec = &problem->spec;
    lehr_space_free(&problem->space);
    lehr_memo_free(&problem->known);
    lehr_journal_close(problem->journal);
    for (size_t i = 0; spec->choices && i < spec->n; i++)
        free((void *)spec->choices[i].values);
    free((void *)spec->choices);
    free((void *)spec->lower);
    free((void *)spec->upper);
    free((void *)spec->kinds);
    free((void *)spec->constraint_lower);
    free((void *)spec->constraint_upper);
    free((void *)spec->fingerprint);
    free(problem);
}

/* What a function does not use adds nothing, so that its checkpoints outlast new features. */
void lehr_function_fingerprint(const lehr_problem *base, lehr_archive *archive) {
    const lehr_function_spec *spec = &((const lehr_function_problem *)base)->spec;
    uint64_t shape[] = {spec->n,
                        spec->residual_count,
                        spec->gradient != NULL,
                        spec->change != NULL,
                        spec->batch != NULL,
                        spec->maximize};
    LEHR_ARCHIVE_ARRAY(archive, shape, sizeof shape / sizeof *shape);
    LEHR_ARCHIVE_ARRAY(archive, spec->lower, spec->n);
    LEHR_ARCHIVE_ARRAY(archive, spec->upper, spec->n);
    LEHR_ARCHIVE_ARRAY(archive, spec->kinds, spec->n);
    LEHR_ARCHIVE_ARRAY(archive, spec->fingerprint, strlen(spec->fingerprint));
    for (size_t i = 0; i < spec->n; i++)
        if (lehr_spec_lists(spec, i))
            LEHR_ARCHIVE_ARRAY(archive, spec->choices[i].values, spec->choices[i].count);
    if (spec->revision && archive->version > 1)
        LEHR_ARCHIVE(archive, spec->revision);
    if (spec->loss != LEHR_LOSS_SQUARES) {
        uint32_t loss = spec->loss;
        LEHR_ARCHIVE(archive, loss);
        LEHR_ARCHIVE(archive, spec->loss_scale);
    }
    if (spec->constraint_count) {
        LEHR_ARCHIVE_ARRAY(archive, spec->constraint_lower, spec->constraint_count);
        LEHR_ARCHIVE_ARRAY(archive, spec->constraint_upper, spec->constraint_count);
        LEHR_ARCHIVE(archive, spec->constraint_tolerance);
    }
}

void lehr_function_archive_x(lehr_archive *archive, const lehr_function_spec *spec, double *x) {
    LEHR_ARCHIVE_ARRAY(archive, x, spec->n);
    if (lehr_loading(archive))
        lehr_archive_require(archive, lehr_function_check(spec, x, spec->n, NULL) == LEHR_OK);
}

void lehr_function_archive_state(lehr_archive *archive, const lehr_function_spec *spec,
                                 double *state) {
    lehr_function_archive_x(archive, spec, state);
    LEHR_ARCHIVE_ARRAY(archive, state + spec->n, spec->constraint_count);
}

/* The polish lands exactly on a bound, and the record does not leave one for the sake of rounding,
 * so no slack is needed here that would depend on the variable's units. */
int lehr_function_side(const lehr_function_spec *spec, size_t i, double value) {
    if (spec->lower[i] == spec->upper[i] || spec->kinds[i] & LEHR_VARIABLE_CATEGORICAL)
        return 0;
    return (value == spec->upper[i]) - (value == spec->lower[i]);
}
