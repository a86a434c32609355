#include "cli/function/invocation.h"

#include "cli/function/failure.h"
#include "cli/function/flags.h"
#include "cli/function/placeholders.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const size_t NONE = SIZE_MAX;

/* These only read the script that follows their options. A version may follow the name. */
static const char *const INTERPRETERS[] = {
    "sh",   "bash", "dash", "ksh",   "zsh", "csh",     "tcsh", "python", "pypy",  "perl",
    "ruby", "lua",  "node", "julia", "php", "Rscript", "java", "octave", "tclsh",
};

/* ---- Words. ---- */

/* Moves the next word of *text to `word`, without its quotes; false if one is left open. */
static bool take_word(const char **text, char *word) {
    const char *at = *text;
    char quote = 0;
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else
            *word++ = *at;
    }
    *word = 0;
    *text = at;
    return !quote;
}

/* A line that is the path of a file is one word, even with blanks in it. */
static lehr_status split(cli_invocation *self, const char *line, lehr_error *error) {
    size_t length = strlen(line);
    self->words = calloc(length + 1, sizeof *self->words);
    if (!self->words)
        return cli_out_of_memory(error);
    bool whole = strchr(line, '/') && access(line, F_OK) == 0;
    for (const char *at = line; *(at += strspn(at, " \t\n\v\f\r"));) {
        char *word = self->words[self->count++] = strdup(at);
        if (!word)
            return cli_out_of_memory(error);
        if (whole)
            break;
        if (!take_word(&at, word))
            return lehr_fail(error, LEHR_ERROR_USAGE, "--command '%s': a quote is not closed",
                             line);
    }
    if (self->count == 0)
        return lehr_fail(error, LEHR_ERROR_USAGE, "--command '%s': no program is named", line);
    return LEHR_OK;
}

/* ---- Files. ---- */

static bool is_interpreter(const char *word) {
    const char *name = basename(word);
    for (size_t i = 0; i < sizeof INTERPRETERS / sizeof *INTERPRETERS; i++) {
        size_t length = strlen(INTERPRETERS[i]);
        if (strncmp(name, INTERPRETERS[i], length) == 0 &&
            !name[length + strspn(name + length, "0123456789.")])
            return true;
    }
    return false;
}

/* Whether a word that names a file is the code to run, and no argument of it: the first word, an
 * interpreter's script, or an executable with its path after a launcher such as `mpirun -n 4`. */
static bool is_code(const cli_invocation *self, size_t i, size_t last_code) {
    if (i == 0)
        return true;
    size_t before = i - 1;
    while (before > 0 && self->words[before][0] == '-')
        before--;
    if (is_interpreter(self->words[before]))
        return last_code == NONE || last_code == before;
    const char *word = self->words[i];
    return last_code == NONE && strchr(word, '/') && access(word, X_OK) == 0;
}

/* Code stays where it is, beside its modules and libraries. */
static lehr_status anchor(char **word, lehr_error *error) {
    if (**word == '/')
        return LEHR_OK;
    char *folder = getcwd(NULL, 0), *path;
    bool made = folder && asprintf(&path, "%s/%s", folder, *word) >= 0;
    free(folder);
    if (!made)
        return cli_out_of_memory(error);
    free(*word);
    *word = path;
    return LEHR_OK;
}

/* Respells each ".." in a path, so that it stays within a run's folder. */
static void confine(char *path) {
    for (char *at = path; (at = strstr(at, "..")); at += 2)
        if ((at == path || at[-1] == '/') && (!at[2] || at[2] == '/'))
            at[0] = at[1] = '_';
}

static lehr_status copy_for_runs(cli_invocation *self, char *word, lehr_error *error) {
    char *path = strdup(word);
    if (!path)
        return cli_out_of_memory(error);
    confine(word);
    lehr_status status = cli_inputs_add(&self->inputs, path, word, false, error);
    free(path);
    return status;
}

/* The program runs in a folder of its own, so words that name the user's files need settling.
 * A bare name for the program itself is left for PATH, as a shell would leave it. */
static lehr_status settle_files(cli_invocation *self, lehr_error *error) {
    size_t last_code = NONE;
    lehr_status status = LEHR_OK;
    for (size_t i = 0; status == LEHR_OK && i < self->count; i++) {
        char *word = self->words[i];
        bool is_own_folder = !word[strspn(word, "/")] || !strcmp(word, ".") || !strcmp(word, "./");
        struct stat about;
        if ((i == 0 && !strchr(word, '/')) || is_own_folder ||
            cli_inputs_have(&self->inputs, word) || stat(word, &about) != 0)
            continue;
        if (S_ISREG(about.st_mode) && is_code(self, i, last_code)) {
            last_code = i;
            self->revision = cli_digest_file(self->revision, word);
            status = anchor(&self->words[i], error);
        } else if (word[0] != '/') {
            status = copy_for_runs(self, word, error);
        }
    }
    return status;
}

/* FILE, or FILE:NAME. */
static lehr_status add_template(cli_invocation *self, const char *given, lehr_error *error) {
    char *path = strdup(given);
    if (!path)
        return cli_out_of_memory(error);
    char *colon = access(path, F_OK) == 0 ? NULL : strrchr(path, ':');
    if (colon)
        *colon = 0;
    bool leaves_folder = path[0] == '/' || strstr(path, "../");
    const char *name = leaves_folder ? basename(path) : path;
    if (colon)
        name = colon + 1;
    lehr_status status;
    if (!*name || *name == '/' || strstr(name, "../"))
        status = lehr_fail(error, LEHR_ERROR_USAGE,
                           "--template %s: '%s' is no name within a run's folder", given, name);
    else
        status = cli_inputs_add(&self->inputs, path, name, true, error);
    free(path);
    return status;
}

static lehr_status check_placeholders(const cli_invocation *self, const cli_variables *variables,
                                      lehr_error *error) {
    cli_placeholders found = {.seen = calloc(variables->count, sizeof *found.seen)};
    if (!found.seen)
        return cli_out_of_memory(error);
    lehr_status status = LEHR_OK;
    for (size_t i = 0; i < self->count; i++)
        cli_note_placeholders(&found, self->words[i], strlen(self->words[i]), variables);
    for (size_t i = 0; i < self->inputs.count; i++) {
        const cli_run_file *file = &self->inputs.files[i];
        if (file->is_template && !cli_note_placeholders(&found, file->bytes, file->size, variables))
            status = lehr_fail(error, LEHR_ERROR_USAGE,
                               "the template for %s has no place for a value, such as {%s}",
                               file->name, variables->names[0]);
    }
    if (status == LEHR_OK)
        status = cli_check_placeholders(&found, variables, error);
    free(found.seen);
    return status;
}

lehr_status cli_invocation_read(cli_invocation *self, const cli_call *call,
                                const cli_variables *variables, lehr_error *error) {
    self->revision = CLI_EMPTY_DIGEST;
    lehr_status status = split(self, cli_flag(call, "command"), error);
    for (size_t i = 0; status == LEHR_OK && i < cli_flag_count(call, "template"); i++)
        status = add_template(self, cli_flag_at(call, "template", (int)i), error);
    if (status == LEHR_OK)
        status = check_placeholders(self, variables, error);
    if (status == LEHR_OK)
        status = settle_files(self, error);
    for (size_t i = 0; status == LEHR_OK && i < self->inputs.count; i++) {
        const cli_run_file *file = &self->inputs.files[i];
        self->revision = cli_digest_bytes(self->revision, file->bytes, file->size);
    }
    return status;
}

char **cli_invocation_words(const cli_invocation *self, const cli_variables *variables,
                            const double *x) {
    char **words = calloc(self->count + 1, sizeof *words);
    for (size_t i = 0; words && i < self->count; i++) {
        size_t size;
        FILE *word = open_memstream(&words[i], &size);
        if (word)
            cli_fill_in(self->words[i], strlen(self->words[i]), variables, x, word);
        if (!word || fclose(word) != 0 || !words[i]) {
            cli_free_words(words);
            return NULL;
        }
    }
    return words;
}

void cli_free_words(char **words) {
    for (char **word = words; word && *word; word++)
        free(*word);
    free(words);
}

void cli_invocation_free(cli_invocation *self) {
    cli_free_words(self->words);
    cli_inputs_free(&self->inputs);
}
