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

json_t *cli_load_result(FILE *file, const char *name, int line, lehr_error *error) {
    source from = {file, line};
    json_t *best = NULL;
    do {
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
        bool better =
            !best || cli_ranks_before(cli_saved_standing(trial), cli_saved_standing(best));
        json_decref(better ? best : trial);
        if (better)
            best = trial;
    } while (cli_skip_blanks(file, &from.line) != EOF);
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
    json_t *result = cli_load_result(file, path, line, error);
    if (file != stdin)
        fclose(file);
    return result;
}
