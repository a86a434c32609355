/* Reading a result that --output, --json or Python's Result.save wrote. */
#include "cli/driver.h"
#include "cli/trials.h"

#include <errno.h>
#include <string.h>

typedef struct source {
    FILE *file;
    int line;
} source;

/* A byte at a time, so that the parser takes nothing of the next trial. */
static size_t next_byte(void *buffer, size_t size, void *user) {
    (void)size;
    source *from = user;
    int byte = getc_unlocked(from->file);
    from->line += byte == '\n';
    *(char *)buffer = (char)byte;
    return byte != EOF;
}

int cli_skip_blanks(FILE *file, int *line) {
    static const char BLANKS_AND_MARK[] = " \t\r\n\xEF\xBB\xBF";
    int byte;
    while ((byte = getc(file)) != EOF && byte && strchr(BLANKS_AND_MARK, byte))
        *line += byte == '\n';
    return ungetc(byte, file);
}

/* A job of several files writes a line for each, and one for their average. */
static bool is_for_another(const json_t *trial, const char *input) {
    const char *file = json_string_value(json_object_get(trial, "file"));
    if (!file)
        return json_object_get(trial, "problems") != NULL;
    return !input || (strcmp(file, input) != 0 && !cli_is_same_file(file, input));
}

json_t *cli_load_result(FILE *file, const char *name, int line, const char *input,
                        lehr_error *error) {
    source from = {file, line};
    json_t *best = NULL;
    for (bool first = true, more = true; more; first = false) {
        json_error_t cause;
        line = from.line;
        json_t *trial = json_load_callback(
            next_byte, &from, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &cause);
        if (!trial) {
            json_decref(best);
            lehr_fail(error, LEHR_ERROR_INPUT, "%s:%d: not a result of lehr: %s", name,
                      line + cause.line - 1, cause.text);
            return NULL;
        }
        more = cli_skip_blanks(file, &from.line) != EOF;
        bool alone = first && !more;
        bool better =
            (alone || !is_for_another(trial, input)) &&
            (!best || cli_ranks_before(cli_saved_standing(trial), cli_saved_standing(best)));
        json_decref(better ? best : trial);
        if (better)
            best = trial;
    }
    if (!best)
        lehr_fail(error, LEHR_ERROR_INPUT,
                  "%s holds the results of other files: give only the line that you want", name);
    return best;
}

json_t *cli_read_result(const char *path, lehr_error *error) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file) {
        lehr_fail(error, LEHR_ERROR_INPUT, "%s: %s", path, strerror(errno));
        return NULL;
    }
    int line = 1;
    cli_skip_blanks(file, &line);
    json_t *result = cli_load_result(file, path, line, NULL, error);
    if (file != stdin)
        fclose(file);
    return result;
}
