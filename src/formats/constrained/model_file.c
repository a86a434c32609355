/* From a file's name to its reader, and from what that read to a problem. */
#include "formats/constrained/reader.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct model_format {
    const char *name;
    void (*read)(lehr_model_reader *reader);
} model_format;

static const model_format FORMATS[] = {
    {"lp", lehr_read_lp},   {"mps", lehr_read_mps},   {"opb", lehr_read_opb},
    {"cnf", lehr_read_cnf}, {"wcnf", lehr_read_wcnf},
};
enum { FORMAT_COUNT = sizeof FORMATS / sizeof *FORMATS };

static const model_format *format_named(const char *name, lehr_error *error) {
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (lehr_is_word(name, FORMATS[i].name))
            return &FORMATS[i];
    lehr_fail(error, LEHR_ERROR_USAGE, "the format is lp, mps, opb, cnf or wcnf, not \"%.40s\"",
              name);
    return NULL;
}

static const model_format *format_of(const char *path, lehr_error *error) {
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        for (size_t i = 0; i < FORMAT_COUNT; i++) {
            size_t length = lehr_match_words(dot + 1, FORMATS[i].name);
            const char *rest = dot + 1 + length;
            if (length && (*rest == '\0' || lehr_is_word(rest, ".gz")))
                return &FORMATS[i];
        }
    }
    lehr_fail(error, LEHR_ERROR_USAGE,
              "%s: the name does not end in .lp, .mps, .opb, .cnf or .wcnf (perhaps with .gz), so "
              "give the format",
              path);
    return NULL;
}

/* Takes over the builder. */
static lehr_problem *finish(lehr_model_reader *reader, const model_format *format,
                            lehr_error *error) {
    lehr_add_text(&reader->problem->base.fields, "input.format", "%s", format->name);
    lehr_error cause = {0};
    lehr_problem *problem = lehr_builder_finish(reader->builder, reader->maximize, &cause);
    if (!problem)
        lehr_fail(error, cause.status, "%s: %s", reader->scanner.name, cause.message);
    return problem;
}

lehr_problem *lehr_constrained_read(const char *path, const char *format_name, lehr_error *error) {
    if (!path) {
        lehr_fail(error, LEHR_ERROR_USAGE, "the path is a null pointer");
        return NULL;
    }
    const model_format *format =
        format_name ? format_named(format_name, error) : format_of(path, error);
    if (!format)
        return NULL;
    lehr_model_reader reader = {.builder = lehr_builder_new()};
    if (!reader.builder) {
        lehr_out_of_memory(error);
        return NULL;
    }
    reader.problem = reader.builder->problem;
    if (lehr_scan_open(&reader.scanner, path, error) == LEHR_OK)
        format->read(&reader);
    lehr_names_drop_index(&reader.problem->variable_names);
    free(reader.factors);
    if (lehr_scan_close(&reader.scanner) == LEHR_OK)
        return finish(&reader, format, error);
    lehr_builder_free(reader.builder);
    return NULL;
}
