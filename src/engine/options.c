#include "engine/options.h"

#include "engine/measure/columns.h"
#include "engine/model.h"
#include "engine/values.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    lehr_option_info info;
    lehr_kind kind;
    lehr_role role;
} TABLE[] = {
#define ROW(constant, name, kind, role, value, help)                                               \
    {{name, value, help}, LEHR_KIND_##kind, LEHR_ROLE_##role},
    LEHR_OPTIONS(ROW)
#undef ROW
};

const lehr_option_info *lehr_option_at(size_t index) {
    return index < LEHR_OPTION_COUNT ? &TABLE[index].info : NULL;
}

lehr_role lehr_option_role(lehr_option option) {
    return TABLE[option].role;
}

lehr_option lehr_option_named(const char *name) {
    lehr_option option = 0;
    for (; option < LEHR_OPTION_COUNT; option++) {
        const char *a = TABLE[option].info.name, *b = name;
        while (*a && *a == (*b == '-' ? '_' : *b))
            a++, b++;
        if (!*a && !*b)
            break;
    }
    return option;
}

const char *lehr_option_word(lehr_option option, int64_t value, int *length) {
    const char *word = TABLE[option].info.value;
    for (; value > 0; value--)
        word += strcspn(word, "|") + 1;
    *length = (int)strcspn(word, "|");
    return word;
}

bool lehr_option_allows(lehr_option option, const lehr_value *value) {
    return TABLE[option].role != LEHR_ROLE_FREE &&
           lehr_value_fits(value, TABLE[option].kind, TABLE[option].info.value);
}

lehr_options *lehr_options_new(void) {
    return calloc(1, sizeof(lehr_options));
}

static void clear(lehr_value *value) {
    free(value->list);
    free(value->text);
}

void lehr_options_free(lehr_options *options) {
    for (int i = 0; options && i < LEHR_OPTION_COUNT; i++)
        clear(&options->value[i]);
    free(options);
}

/* Sets from `text`, or if that is NULL from the numbers. */
static lehr_status assign(lehr_options *options, const char *name, const char *text,
                          const double *numbers, size_t count, lehr_error *error) {
    lehr_option option = name ? lehr_option_named(name) : LEHR_OPTION_COUNT;
    if (option == LEHR_OPTION_COUNT)
        return lehr_fail(error, LEHR_ERROR_USAGE, "unknown option \"%s\"", name ? name : "");
    lehr_kind kind = TABLE[option].kind;
    const char *words = TABLE[option].info.value;
    lehr_value value = {.given = true};
    lehr_status status = text ? lehr_value_from_text(&value, kind, words, text)
                              : lehr_value_from_list(&value, kind, numbers, count);
    if (!status) {
        clear(&options->value[option]);
        options->value[option] = value;
        return LEHR_OK;
    }
    clear(&value);
    if (status == LEHR_ERROR_MEMORY)
        return lehr_out_of_memory(error);
    char found[100] = "those values";
    if (text)
        snprintf(found, sizeof found, "\"%.80s\"", text);
    else if (numbers && count == 1)
        snprintf(found, sizeof found, "%g", *numbers);
    return lehr_fail(error, status, "%s takes %s, not %s", name, lehr_kind_expects(kind, words),
                     found);
}

static lehr_status set(lehr_options *options, const char *name, const char *text,
                       const double *numbers, size_t count, lehr_error *error) {
    if (!options)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the options are a null pointer");
    lehr_error failure;
    lehr_status status = assign(options, name, text, numbers, count, &failure);
    if (status && !options->failure.status)
        options->failure = failure;
    if (status && error)
        *error = failure;
    return status;
}

lehr_status lehr_set(lehr_options *options, const char *name, const char *value,
                     lehr_error *error) {
    return set(options, name, value ? value : "", NULL, 0, error);
}

lehr_status lehr_set_number(lehr_options *options, const char *name, double value,
                            lehr_error *error) {
    return set(options, name, NULL, &value, 1, error);
}

lehr_status lehr_set_list(lehr_options *options, const char *name, const double *values,
                          size_t count, lehr_error *error) {
    return set(options, name, NULL, values, count, error);
}

void lehr_set_schedule(lehr_options *options, lehr_schedule_fn *schedule, void *user) {
    options->schedule = schedule;
    options->schedule_user = user;
}

void lehr_set_progress(lehr_options *options, lehr_progress_fn *progress, void *user) {
    options->progress = progress;
    options->progress_user = user;
}

void lehr_set_observer(lehr_options *options, const char *const *names, size_t count,
                       lehr_observer_fn *observer, void *user) {
    options->observer = (lehr_observer){names, observer ? count : 0, observer, user};
}

void lehr_set_checkpoint(lehr_options *options, const void *bytes, size_t size, lehr_save_fn *save,
                         void *user) {
    options->saved = bytes;
    options->saved_size = bytes ? size : 0;
    options->save = save;
    options->save_user = user;
}

void lehr_set_control(lehr_options *options, lehr_control *control) {
    options->control = control;
}

void lehr_cancel(lehr_control *control) {
    __atomic_fetch_or(&control->request, LEHR_REQUEST_CANCEL, __ATOMIC_RELAXED);
}

void lehr_pause(lehr_control *control) {
    __atomic_fetch_or(&control->request, LEHR_REQUEST_PAUSE, __ATOMIC_RELAXED);
}

#define GIVEN(constant) LEHR_OPTION(options, constant).given
#define WHOLE(constant) LEHR_OPTION(options, constant).whole

static const char *contradiction_to_measure(const lehr_options *options) {
    lehr_exchange exchange = (lehr_exchange)WHOLE(EXCHANGE);
    if (exchange && exchange != LEHR_EXCHANGE_TEMPERING && exchange != LEHR_EXCHANGE_POPULATION)
        return "measure needs the exchange tempering or population";
    if (GIVEN(TARGET) || GIVEN(STALL))
        return "a measurement runs to the end of its budget, so it takes no target or stall";
    if (GIVEN(QUENCH) && WHOLE(QUENCH) != LEHR_QUENCH_OFF)
        return "a measurement takes no quench";
    if (WHOLE(SCHEDULE) != LEHR_CURVE_AUTO || options->schedule || GIVEN(ANNEALS))
        return "a measurement takes temperatures, or hot and cold, but no schedule or anneals";
    if (WHOLE(MOVES) > LEHR_MOVES_WALK)
        return "a measurement needs reversible moves, which hop and cma are not";
    return NULL;
}

static const char *contradiction(const lehr_options *options) {
    if (WHOLE(MEASURE) && contradiction_to_measure(options))
        return contradiction_to_measure(options);
    bool tempering = WHOLE(EXCHANGE) == LEHR_EXCHANGE_TEMPERING;
    bool curve = WHOLE(SCHEDULE) != LEHR_CURVE_AUTO;
    if (GIVEN(STEPS) && GIVEN(SWEEPS))
        return "give steps or sweeps, not both";
    if (WHOLE(MAXIMIZE) && WHOLE(MINIMIZE))
        return "give maximize or minimize, not both";
    if (GIVEN(START) && GIVEN(STARTS))
        return "give start or starts, not both";
    if (GIVEN(SAMPLES) && WHOLE(FINALS))
        return "give samples or finals, not both";
    if (GIVEN(TEMPERATURES) && (GIVEN(HOT) || GIVEN(COLD) || curve || options->schedule))
        return "a list of temperatures leaves no room for hot, cold or a schedule";
    if (curve && options->schedule)
        return "give a named schedule or a callback, not both";
    if (GIVEN(HOT) && LEHR_OPTION(options, HOT).real < LEHR_OPTION(options, COLD).real)
        return "hot must be at least cold";
    if (tempering && (curve || options->schedule || GIVEN(ANNEALS)))
        return "tempering keeps its temperatures fixed, so it takes no schedule or anneals";
    if (!tempering && !WHOLE(MEASURE) && GIVEN(BURN_IN))
        return "burn_in needs measure, or the exchange tempering";
    if (GIVEN(CHECKPOINT) && (options->save || options->saved_size))
        return "give a checkpoint file or a checkpoint in memory, not both";
    if ((GIVEN(PAUSE_AFTER) || GIVEN(CHECKPOINT_EVERY)) && !GIVEN(CHECKPOINT) && !options->save)
        return "pause_after and checkpoint_every need a checkpoint";
    if (!lehr_simd_supported((lehr_simd)WHOLE(SIMD)))
        return "this processor lacks the instruction set that simd asks for";
    return NULL;
}

#undef GIVEN
#undef WHOLE

lehr_status lehr_options_check(const lehr_options *options, lehr_error *error) {
    if (options->failure.status)
        return lehr_fail(error, options->failure.status, "%s", options->failure.message);
    const char *message = contradiction(options);
    if (message)
        return lehr_fail(error, LEHR_ERROR_USAGE, "%s", message);
    return lehr_check_quantity_names(options->observer.names, options->observer.count, error);
}
