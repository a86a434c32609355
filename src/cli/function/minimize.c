/* lehr minimize and lehr maximize: of a formula, a plugin or a program. */
#include "cli/function/commands.h"
#include "cli/function/constraints.h"
#include "cli/function/failure.h"
#include "cli/function/flags.h"
#include "cli/function/formula/evaluate.h"
#include "cli/function/plugin.h"
#include "cli/function/program.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORKERS = 65536 };

typedef struct objective {
    cli_call *call;
    cli_variables variables;
    cli_constraints constraints;
    /* One of these three gives F. */
    cli_formula formula;
    cli_plugin plugin;
    cli_program *program;
    char *fingerprint;
} objective;

/* ---- Callbacks. ---- */

static double formula_value(const double *x, size_t n, void *user) {
    (void)n;
    objective *self = user;
    double value = NAN;
    if (!cli_formula_value(&self->formula, x, &value))
        cli_cancel_for_memory(self->call);
    return value;
}

static double plugin_value(const double *x, size_t n, void *user) {
    const objective *self = user;
    return self->plugin.value(x, n, NULL);
}

static double plugin_gradient(const double *x, size_t n, double *gradient, void *user) {
    const objective *self = user;
    return self->plugin.gradient(x, n, gradient, NULL);
}

static double program_value(const double *x, size_t n, void *user) {
    (void)n;
    const objective *self = user;
    return cli_program_run(self->program, x, NULL);
}

static double program_with_constraints(const double *x, size_t n, double *values, size_t m,
                                       void *user) {
    (void)m;
    const objective *self = user;
    double *known = calloc(n + self->constraints.outputs, sizeof *known);
    if (!known) {
        cli_cancel_for_memory(self->call);
        return NAN;
    }
    memcpy(known, x, n * sizeof *x);
    double value = cli_program_run(self->program, x, known + n);
    cli_constraints_evaluate(&self->constraints, known, values);
    free(known);
    return value;
}

static void constraint_values(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)n, (void)m;
    const objective *self = user;
    cli_constraints_evaluate(&self->constraints, x, values);
}

static void constraint_jacobian(const double *x, size_t n, double *values, double *jacobian,
                                size_t m, void *user) {
    (void)n, (void)m;
    const objective *self = user;
    cli_constraints_differentiate(&self->constraints, x, values, jacobian);
}

/* ---- The three kinds of objective. ---- */

static lehr_status use_formula(objective *self, lehr_function_spec *spec, lehr_error *error) {
    spec->value = formula_value;
    spec->thread_safe = true;
    const char *text = self->call->operands[0];
    cli_source source = {text, 0, strlen(text), cli_variables_resolve, &self->variables};
    return cli_parse_formula(&self->formula, &source, error);
}

static lehr_status use_plugin(objective *self, lehr_function_spec *spec, lehr_error *error) {
    lehr_status status = cli_plugin_load(&self->plugin, self->call, error);
    spec->value = plugin_value;
    spec->gradient = self->plugin.gradient ? plugin_gradient : NULL;
    spec->revision = self->plugin.revision;
    return status;
}

static lehr_status use_program(objective *self, lehr_function_spec *spec, lehr_error *error) {
    self->program = cli_program_new(self->call, &self->variables, self->constraints.outputs, error);
    if (!self->program)
        return error->status;
    if (self->constraints.count)
        spec->constrained = program_with_constraints;
    else
        spec->value = program_value;
    spec->expensive = true;
    spec->revision = cli_program_revision(self->program);
    return LEHR_OK;
}

static lehr_status use_objective(objective *self, lehr_function_spec *spec, lehr_error *error) {
    if (cli_flag(self->call, "command"))
        return use_program(self, spec, error);
    if (self->constraints.count) {
        spec->constraints = constraint_values;
        spec->constraint_jacobian = constraint_jacobian;
    }
    return cli_flag(self->call, "plugin") ? use_plugin(self, spec, error)
                                          : use_formula(self, spec, error);
}

/* ---- Flags. ---- */

static lehr_status check_flags(const cli_call *call, bool maximize, lehr_error *error) {
    static const struct {
        const char *name, *needs, *refusal;
    } COMPANIONS[] = {
        {"gradient", "plugin", "--gradient needs --plugin"},
        {"timeout", "command", "--timeout needs --command; see also --time"},
        {"template", "command", "--template needs --command"},
        {"keep_runs", "command", "--keep-runs needs --command"},
    };
    if (call->operand_count + !!cli_flag(call, "plugin") + !!cli_flag(call, "command") != 1)
        return lehr_fail(error, LEHR_ERROR_USAGE, "give one of a formula, --plugin and --command");
    for (size_t i = 0; i < sizeof COMPANIONS / sizeof *COMPANIONS; i++)
        if (cli_flag(call, COMPANIONS[i].name) && !cli_flag(call, COMPANIONS[i].needs))
            return lehr_fail(error, LEHR_ERROR_USAGE, "%s", COMPANIONS[i].refusal);
    const char *opposite = maximize ? "minimize" : "maximize";
    if (cli_flag(call, opposite))
        return lehr_fail(error, LEHR_ERROR_USAGE, "--%s contradicts the command; use `lehr %s`",
                         opposite, opposite);
    return LEHR_OK;
}

/* Workers are for slow evaluations, and there is a thread for each unless --threads says otherwise.
 */
static lehr_status read_workers(const cli_call *call, lehr_function_spec *spec, lehr_error *error) {
    const char *workers = cli_flag(call, "workers"), *threads = cli_flag(call, "threads");
    spec->thread_safe = workers || threads;
    spec->expensive = workers != NULL;
    lehr_status status = cli_whole_flag(call, "workers", MOST_WORKERS, &spec->workers, error);
    if (status == LEHR_OK && workers && !threads)
        status = lehr_set(call->options, "threads", workers, error);
    return status;
}

static lehr_status name_function(objective *self, lehr_function_spec *spec, lehr_error *error) {
    const cli_call *call = self->call;
    const char *source = call->operand_count ? call->operands[0] : cli_flag(call, "plugin");
    if (!source)
        source = cli_flag(call, "command");
    size_t size;
    FILE *text = cli_variables_fingerprint(&self->variables, source, &self->fingerprint, &size);
    if (text)
        cli_constraints_fingerprint(&self->constraints, text);
    if (!text || fclose(text) != 0)
        return cli_out_of_memory(error);
    spec->fingerprint = self->fingerprint;
    return LEHR_OK;
}

static lehr_status describe_function(objective *self, lehr_function_spec *spec, lehr_error *error) {
    cli_call *call = self->call;
    spec->user = self;
    spec->maximize = strcmp(call->command->name, "maximize") == 0;
    spec->log_file = cli_flag(call, "log");
    lehr_status status = check_flags(call, spec->maximize, error);
    if (status == LEHR_OK)
        status = cli_variables_read(&self->variables, call, spec, error);
    if (status == LEHR_OK)
        status = cli_constraints_read(&self->constraints, call, &self->variables, spec, error);
    if (status == LEHR_OK)
        status = read_workers(call, spec, error);
    if (status == LEHR_OK)
        status = name_function(self, spec, error);
    return status == LEHR_OK ? use_objective(self, spec, error) : status;
}

/* ---- The command. ---- */

lehr_problem *cli_minimize_load(cli_call *call, lehr_error *error) {
    objective *self = call->data = calloc(1, sizeof *self);
    if (!self) {
        cli_out_of_memory(error);
        return NULL;
    }
    self->call = call;
    lehr_function_spec spec = {0};
    return describe_function(self, &spec, error) == LEHR_OK ? lehr_function(&spec, error) : NULL;
}

lehr_status cli_minimize_finish(cli_call *call, const lehr_result *result, json_t *document,
                                lehr_error *error) {
    const objective *self = call->data;
    return cli_variables_report(&self->variables, result, document, error);
}

void cli_minimize_describe(const cli_call *call, const lehr_result *result, const json_t *document,
                           FILE *out) {
    (void)document;
    const objective *self = call->data;
    cli_variables_print(&self->variables, result, NULL, out);
    cli_constraints_print(&self->constraints, result, out);
    long long failed = lehr_result_field(result, "calls.failed")->integer;
    const char *failure = self->program ? cli_program_last_failure(self->program) : NULL;
    if (failed)
        fprintf(out, "%lld evaluations gave no value%s%s\n", failed,
                failure ? "; in the latest, " : "", failure ? failure : "");
}

void cli_minimize_release(cli_call *call) {
    objective *self = call->data;
    if (!self)
        return;
    cli_formula_free(&self->formula);
    cli_program_free(self->program);
    cli_constraints_free(&self->constraints);
    cli_variables_free(&self->variables);
    free(self->fingerprint);
    free(self);
}
