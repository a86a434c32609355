#include "cli/function/formula.h"

#include <ctype.h>
#include <math.h>
#include <muParserDLL.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FORMULA = 19999, EXCERPT = 36 };

typedef struct symbol {
    char *name;
    size_t variable; /* SIZE_MAX unless it is one */
    const double *column;
    double constant;
} symbol;

typedef struct evaluator {
    cli_formula *formula;
    muParserHandle_t parser;
    struct evaluator *next;
    double slots[]; /* one for each symbol */
} evaluator;

struct cli_formula {
    const char *text;
    size_t from;
    char *source; /* as muparser gets it, with every character in its place */
    symbol *symbols;
    size_t count, most;
    bool starved; /* of memory */

    pthread_key_t key;
    evaluator *evaluators;
};

/* muparser keeps its error text, and more, in globals. */
static pthread_mutex_t parsing = PTHREAD_MUTEX_INITIALIZER;

/* Names may hold letters beyond ASCII. UTF-8 begins dashes and mathematical signs with 0xe2. */
static bool in_name(char letter) {
    unsigned char byte = (unsigned char)letter;
    return byte < 0x80 ? isalnum(byte) || byte == '_' : byte != 0xe2;
}

static bool continues_letter(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Fails with a message, and the text around `at` with a caret under it. */
static lehr_status point_at(const cli_formula *formula, size_t at, const char *message,
                            const char *detail, lehr_error *error) {
    const char *text = formula->text;
    size_t length = strlen(text);
    at = formula->from + at < length ? formula->from + at : length;
    size_t first = at > EXCERPT ? at - EXCERPT : 0, last = first + 2 * (size_t)EXCERPT;
    last = last < length ? last : length;
    while (first > 0 && continues_letter(text[first]))
        first--;
    while (continues_letter(text[last]))
        last--;
    int column = first ? 4 : 1;
    for (size_t i = first; i < at; i++)
        column += !continues_letter(text[i]);
    return lehr_fail(error, LEHR_ERROR_USAGE, "%s%.600s\n  %s%.*s%s\n  %*s", message, detail,
                     first ? "..." : "", (int)(last - first), text + first,
                     last < length ? "..." : "", column, "^");
}

/* muparser calls this for each new name, in the same order for every parser. */
static double *slot_for(const char *name, void *user) {
    evaluator *self = user;
    cli_formula *formula = self->formula;
    size_t i = 0;
    while (i < formula->count && strcmp(formula->symbols[i].name, name) != 0)
        i++;
    if (i == formula->count) {
        formula->symbols[i] = (symbol){.name = strdup(name), .variable = SIZE_MAX};
        formula->count += formula->symbols[i].name != NULL;
        formula->starved |= formula->symbols[i].name == NULL;
    }
    return &self->slots[i];
}

/* muparser's own min and max would hide an argument that has no value. */
static double extreme(const double *values, int count, double sign) {
    double best = values[0];
    for (int i = 1; i < count; i++)
        if (sign * values[i] > sign * best || isnan(values[i]))
            best = values[i];
    return best;
}

static double least(const double *values, int count) {
    return extreme(values, count, -1);
}

static double greatest(const double *values, int count) {
    return extreme(values, count, 1);
}

/* Makes this thread's evaluator; NULL if out of memory. The caller holds the lock. */
static evaluator *add_evaluator(cli_formula *formula, int *results) {
    static const struct {
        const char *name;
        double (*function)(double);
    } extras[] = {{"floor", floor}, {"ceil", ceil},    {"round", round}, {"erf", erf},
                  {"erfc", erfc},   {"gamma", tgamma}, {"arcsin", asin}, {"arccos", acos},
                  {"arctan", atan}, {"expm1", expm1},  {"log1p", log1p}};
    /* The spare slots keep other threads off this one's cache lines. */
    evaluator *self = calloc(1, sizeof *self + (formula->most + 8) * sizeof *self->slots);
    if (!self)
        return NULL;
    *self = (evaluator){formula, mupCreate(muBASETYPE_FLOAT), formula->evaluators};
    formula->evaluators = self;
    for (size_t i = 0; i < sizeof extras / sizeof *extras; i++)
        mupDefineFun1(self->parser, extras[i].name, extras[i].function, true);
    mupDefineFun2(self->parser, "pow", pow, true);
    mupDefineFun2(self->parser, "mod", fmod, true);
    mupDefineMultFun(self->parser, "min", least, true);
    mupDefineMultFun(self->parser, "max", greatest, true);
    mupDefineConst(self->parser, "_pi", M_PI); /* muparser's has only 13 digits */
    char letters[256] = {0};
    for (int byte = 1, count = 0; byte < 256; byte++)
        if (in_name((char)byte))
            letters[count++] = (char)byte;
    mupDefineNameChars(self->parser, letters);
    mupSetVarFactory(self->parser, slot_for, self);
    mupSetExpr(self->parser, formula->source);
    *results = 0;
    if (!mupError(self->parser))
        mupEvalMulti(self->parser, results);
    return formula->starved || pthread_setspecific(formula->key, self) ? NULL : self;
}

static lehr_status explain(const cli_formula *formula, muParserHandle_t parser, lehr_error *error) {
    const char *source = formula->source;
    char message[200];
    snprintf(message, sizeof message, "%s", mupGetErrorMsg(parser));
    char *position = strstr(message, " at position");
    if (position || (position = strstr(message, " at expression position")))
        *position = 0;
    message[0] = (char)tolower((unsigned char)message[0]);
    size_t length = strlen(source), at = (size_t)mupGetErrorPos(parser);
    at = at < length ? at : length;
    /* An unknown function was taken for a variable, and its bracket for the fault. */
    size_t bracket = at > 0 && source[at] != '(' ? at - 1 : at, name = bracket;
    while (name > 0 && in_name(source[name - 1]))
        name--;
    if (source[bracket] != '(' || name == bracket || isdigit((unsigned char)source[name]) ||
        !strstr(message, "nexpected parenthesis \"("))
        return point_at(formula, at, "in the formula: ", message, error);
    snprintf(message, sizeof message, "'%.*s'", (int)(bracket - name), source + name);
    return point_at(formula, name, "in the formula: unknown function ", message, error);
}

static lehr_status parse(cli_formula *formula, lehr_error *error) {
    size_t at;
    cli_formula_respell(formula->source);
    const char *trap = cli_formula_trap(formula->source, &at);
    if (trap)
        return point_at(formula, at, "in the formula: ", trap, error);
    int results;
    pthread_mutex_lock(&parsing);
    evaluator *first = add_evaluator(formula, &results);
    lehr_status status = !first         ? lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory")
                         : results == 1 ? LEHR_OK
                                        : explain(formula, first->parser, error);
    pthread_mutex_unlock(&parsing);
    return status;
}

cli_formula *cli_formula_new(const char *text, size_t from, size_t to, lehr_error *error) {
    if (to - from > LONGEST_FORMULA) {
        lehr_fail(error, LEHR_ERROR_USAGE, "a formula has at most %d characters; use --plugin",
                  LONGEST_FORMULA);
        return NULL;
    }
    cli_formula *formula = calloc(1, sizeof *formula);
    if (!formula || pthread_key_create(&formula->key, NULL) != 0) {
        free(formula);
        lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    formula->text = text;
    formula->from = from;
    formula->source = strndup(text + from, to - from);
    formula->most = to - from + 1;
    formula->symbols = calloc(formula->most, sizeof *formula->symbols);
    if (!formula->source || !formula->symbols)
        lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    else if (parse(formula, error) == LEHR_OK)
        return formula;
    cli_formula_free(formula);
    return NULL;
}

void cli_formula_free(cli_formula *formula) {
    if (!formula)
        return;
    for (evaluator *self = formula->evaluators, *next; self; self = next) {
        next = self->next;
        mupRelease(self->parser);
        free(self);
    }
    pthread_key_delete(formula->key);
    for (size_t i = 0; formula->symbols && i < formula->count; i++)
        free(formula->symbols[i].name);
    free(formula->symbols);
    free(formula->source);
    free(formula);
}

static size_t place_of(const char *source, const char *name) {
    const char *at = source;
    while ((at = strstr(at, name)) &&
           ((at > source && in_name(at[-1])) || in_name(at[strlen(name)])))
        at++;
    return at ? (size_t)(at - source) : 0;
}

lehr_status cli_formula_bind(cli_formula *formula, const cli_variables *variables,
                             cli_column_fn *column, void *user, lehr_error *error) {
    for (size_t i = 0; i < formula->count; i++) {
        symbol *self = &formula->symbols[i];
        size_t variable = cli_variables_find(variables, self->name);
        if (variable < variables->count) {
            self->variable = variable;
            continue;
        }
        self->constant = !strcmp(self->name, "pi") ? M_PI : !strcmp(self->name, "e") ? M_E : 0;
        lehr_error reason = {.status = LEHR_ERROR_USAGE};
        if (column)
            self->column = column(self->name, self->constant != 0, user, &reason);
        if (reason.status != LEHR_ERROR_USAGE)
            return lehr_fail(error, reason.status, "%s", reason.message);
        if (self->column || self->constant != 0)
            continue;
        char message[200];
        snprintf(message, sizeof message, "in the formula: '%.100s' is not declared with --var%s",
                 self->name, column ? ", and " : "");
        return point_at(formula, place_of(formula->source, self->name), message, reason.message,
                        error);
    }
    return LEHR_OK;
}

bool cli_formula_uses(const cli_formula *formula, size_t variable) {
    for (size_t i = 0; i < formula->count; i++)
        if (formula->symbols[i].variable == variable)
            return true;
    return false;
}

const char *cli_formula_name_of(const cli_formula *formula, const double *column) {
    for (size_t i = 0; i < formula->count; i++)
        if (formula->symbols[i].column == column)
            return formula->symbols[i].name;
    return NULL;
}

static evaluator *own_evaluator(cli_formula *formula, cli_call *call) {
    evaluator *self = pthread_getspecific(formula->key);
    if (self)
        return self;
    int results;
    pthread_mutex_lock(&parsing);
    self = add_evaluator(formula, &results);
    if (!self) {
        lehr_fail(&call->failure, LEHR_ERROR_MEMORY, "out of memory");
        lehr_cancel(call->control);
    }
    pthread_mutex_unlock(&parsing);
    return self;
}

void cli_formula_evaluate(cli_formula *formula, cli_call *call, const double *x, size_t first,
                          size_t count, double *values) {
    evaluator *self = own_evaluator(formula, call);
    const symbol *symbols = formula->symbols;
    size_t used = self ? formula->count : 0;
    for (size_t i = 0; i < used; i++)
        self->slots[i] =
            symbols[i].variable == SIZE_MAX ? symbols[i].constant : x[symbols[i].variable];
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < used; i++)
            if (symbols[i].column)
                self->slots[i] = symbols[i].column[first + row];
        values[row] = self ? mupEval(self->parser) : NAN;
    }
}
