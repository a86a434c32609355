/* lehr minimize and lehr maximize: of a formula, a plugin or a program. */
#include "cli/function/commands.h"
#include "cli/function/failure.h"
#include "cli/function/formula/evaluate.h"
#include "cli/function/program.h"
#include "cli/function/variables.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

typedef struct objective {
    cli_call *call;
    cli_variables variables;
    cli_formula formula;
    cli_program *program;
    char *fingerprint;
} objective;

static double formula_value(const double *x, size_t n, void *user) {
    (void)n;
    objective *self = user;
    double value = NAN;
    if (!cli_formula_value(&self->formula, x, &value))
        cli_cancel_for_memory(self->call);
    return value;
}

static lehr_status use_formula(objective *self, const char *text, lehr_function_spec *spec,
                               lehr_error *error) {
    spec->value = formula_value;
    spec->user = self;
    spec->thread_safe = true;
    cli_source source = {text, 0, strlen(text), cli_variables_resolve, &self->variables};
    return cli_parse_formula(&self->formula, &source, error);
}

static lehr_status find_function(void *library, const char *name, void *function,
                                 lehr_error *error) {
    void *address = dlsym(library, name);
    if (!address)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "the plugin has no function '%s' (C++ needs extern \"C\", and Fortran "
                         "bind(c))",
                         name);
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    if (dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the plugin's '%s' is data, not a function",
                         name);
    memcpy(function, &address, sizeof address);
    return LEHR_OK;
}

/* The plugin is never unloaded, since it may have started threads or registered exit handlers. */
static lehr_status use_plugin(objective *self, const char *given, lehr_function_spec *spec,
                              lehr_error *error) {
    const char *colon = strrchr(given, ':'), *gradient = cli_flag(self->call, "gradient");
    if (!colon || colon == given || !colon[1])
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "--plugin %s: write FILE:NAME, such as ./model.so:energy", given);
    /* Without a slash, dlopen would search the system's libraries and not this folder. */
    char *path;
    if (asprintf(&path, "%s%.*s", given[0] == '/' ? "" : "./", (int)(colon - given), given) < 0)
        return cli_out_of_memory(error);
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    if (!library)
        return lehr_fail(error, LEHR_ERROR_INPUT, "cannot load the plugin: %s", dlerror());
    lehr_status status = find_function(library, colon + 1, &spec->value, error);
    return status == LEHR_OK && gradient ? find_function(library, gradient, &spec->gradient, error)
                                         : status;
}

static lehr_status use_program(objective *self, lehr_function_spec *spec, lehr_error *error) {
    spec->value = cli_program_value;
    spec->user = self->program = cli_program_new(self->call, error);
    spec->expensive = true;
    return self->program ? LEHR_OK : error->status;
}

static lehr_status describe_function(objective *self, lehr_function_spec *spec, lehr_error *error) {
    const cli_call *call = self->call;
    const char *formula = call->operand_count ? call->operands[0] : NULL;
    const char *plugin = cli_flag(call, "plugin"), *command = cli_flag(call, "command");
    if ((formula != NULL) + (plugin != NULL) + (command != NULL) != 1)
        return lehr_fail(error, LEHR_ERROR_USAGE, "give one of a formula, --plugin and --command");
    if (!plugin && cli_flag(call, "gradient"))
        return lehr_fail(error, LEHR_ERROR_USAGE, "--gradient needs --plugin");
    if (!command && cli_flag(call, "timeout"))
        return lehr_fail(error, LEHR_ERROR_USAGE, "--timeout needs --command; see also --time");
    spec->maximize = strcmp(call->command->name, "maximize") == 0;
    const char *opposite = spec->maximize ? "minimize" : "maximize";
    if (cli_flag(call, opposite))
        return lehr_fail(error, LEHR_ERROR_USAGE, "--%s contradicts the command; use `lehr %s`",
                         opposite, opposite);
    lehr_status status = cli_variables_read(&self->variables, call, spec, error);
    if (status != LEHR_OK)
        return status;
    size_t size;
    const char *source = formula ? formula : plugin ? plugin : command;
    FILE *text = cli_variables_fingerprint(&self->variables, source, &self->fingerprint, &size);
    if (!text || fclose(text) != 0)
        return cli_out_of_memory(error);
    spec->fingerprint = self->fingerprint;
    spec->thread_safe = cli_flag(call, "threads") != NULL;
    return formula  ? use_formula(self, formula, spec, error)
           : plugin ? use_plugin(self, plugin, spec, error)
                    : use_program(self, spec, error);
}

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

void cli_minimize_describe(const cli_call *call, const lehr_result *result, const json_t *document,
                           FILE *out) {
    (void)document;
    const objective *self = call->data;
    cli_variables_print(&self->variables, result, NULL, out);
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
    cli_variables_free(&self->variables);
    free(self->fingerprint);
    free(self);
}
