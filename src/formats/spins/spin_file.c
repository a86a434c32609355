/* Which format a spin file has, and the problem that it means. */
#include "formats/spins/reader.h"
#include "models/spins/problem.h"

#include <stdlib.h>
#include <strings.h>

typedef struct format {
    const char *name;
    bool (*read)(lehr_spin_reader *reader);
    bool graphs, qubos; /* whether it can hold Max-Cut and Ising problems, and QUBOs */
    bool doubled, maximize;
} format;

enum { GSET, BIQMAC, MQLIB, ORLIB, QBSOLV, COO, MTX, FORMATS };

static const format formats[FORMATS] = {
    [GSET] = {"gset", lehr_read_counted, .graphs = true},
    [BIQMAC] = {"biqmac", lehr_read_counted, .qubos = true, .doubled = true},
    [MQLIB] = {"mqlib", lehr_read_counted, .qubos = true, .doubled = true, .maximize = true},
    [ORLIB] = {"orlib", lehr_read_orlib, .qubos = true, .doubled = true, .maximize = true},
    [QBSOLV] = {"qbsolv", lehr_read_qbsolv, .qubos = true},
    [COO] = {"coo", lehr_read_coo, .graphs = true, .qubos = true},
    [MTX] = {"mtx", lehr_read_matrix_market, .graphs = true, .qubos = true},
};

static const char *kind_name(lehr_spin_kind kind) {
    return lehr_spin_models[kind].name;
}

static bool holds(const format *candidate, lehr_spin_kind kind) {
    return kind == LEHR_QUBO ? candidate->qubos : candidate->graphs;
}

static const format *format_named(const char *name, lehr_spin_kind kind, lehr_error *error) {
    for (int f = 0; f < FORMATS; f++)
        if (strcasecmp(name, formats[f].name) == 0 && holds(&formats[f], kind))
            return &formats[f];
    lehr_fail(error, LEHR_ERROR_USAGE, "the format of a %s file is %s, coo or mtx, not \"%.40s\"",
              kind_name(kind), kind == LEHR_QUBO ? "biqmac, mqlib, orlib, qbsolv" : "gset", name);
    return NULL;
}

/* dimod's comment, which decides between Ising and QUBO. Returns whether the line is one. */
static bool check_vartype(lehr_spin_reader *reader) {
    const char *value = strcasestr(reader->scanner.at, "vartype");
    if (*reader->scanner.at != '#' || !value)
        return false;
    value += strlen("vartype");
    value += strspn(value, " \t:=");
    bool spin = strncasecmp(value, "SPIN", 4) == 0;
    if (!spin && strncasecmp(value, "BINARY", 6) != 0)
        lehr_scan_fail(&reader->scanner, "expected the vartype SPIN or BINARY, found \"%.40s\"",
                       value);
    else if (reader->kind != (spin ? LEHR_ISING : LEHR_QUBO))
        lehr_scan_fail(&reader->scanner, "the vartype is %s, so read this file as %s, not as %s",
                       spin ? "SPIN" : "BINARY", spin ? "ising" : "qubo", kind_name(reader->kind));
    return true;
}

/* Moves to the banner or the first line of data, and returns the format if a comment gives it. */
static const format *skip_preamble(lehr_spin_reader *reader) {
    lehr_scanner *scanner = &reader->scanner;
    const format *declared = NULL;
    while (lehr_scan_onward(scanner) && strchr("#%cC", *scanner->at)) {
        if (strncasecmp(scanner->at, "%%MatrixMarket", strlen("%%MatrixMarket")) == 0)
            return &formats[MTX];
        if (check_vartype(reader))
            declared = &formats[COO];
        scanner->at += strlen(scanner->at);
    }
    if (!declared && !lehr_scan_more(scanner))
        lehr_scan_fail(scanner, "the file holds no data");
    return declared;
}

static int count_words(const char *line) {
    int words = 0;
    for (line += strspn(line, " \t"); *line && *line != '#'; line += strspn(line, " \t"), words++)
        line += strcspn(line, " \t");
    return words;
}

static bool named_sparse(const char *path) {
    const char *last = strrchr(path, '.');
    size_t length = last && strcasecmp(last, ".gz") == 0 ? (size_t)(last - path) : strlen(path);
    return length >= 7 && strncasecmp(path + length - 7, ".sparse", 7) == 0;
}

/* From the first line of data. NULL after failing. */
static const format *guess_format(lehr_spin_reader *reader, const char *path) {
    lehr_scanner *scanner = &reader->scanner;
    int words = count_words(scanner->at);
    bool qubo = reader->kind == LEHR_QUBO;
    const format *guess = &formats[GSET];
    if (strncasecmp(scanner->at, "p", 1) == 0 && strcasestr(scanner->at, "qubo"))
        guess = &formats[QBSOLV];
    else if (!strchr("+-0123456789", *scanner->at) || strpbrk(scanner->at, ",;"))
        lehr_scan_fail(scanner, "expected numbers separated by blanks, found \"%.40s\"",
                       scanner->at);
    else if (words == 2 && named_sparse(path))
        guess = &formats[BIQMAC];
    else if (words == 1 && qubo)
        guess = &formats[ORLIB];
    else if (words > 2 && reader->kind != LEHR_MAXCUT)
        guess = &formats[COO];
    if (guess == &formats[GSET] && qubo)
        lehr_scan_fail(scanner, "this layout does not say whether to minimise or maximise: give "
                                "--format biqmac to minimise, or --format mqlib to maximise (in "
                                "both, entries off the diagonal count twice)");
    else if (!holds(guess, reader->kind))
        lehr_scan_fail(scanner, "this looks like a QUBO in the %s format: read it as qubo%s",
                       guess->name, guess == &formats[BIQMAC] ? ", or give --format gset" : "");
    return scanner->status ? NULL : guess;
}

static const format *read_terms(lehr_spin_reader *reader, const char *path, const format *given) {
    const format *declared = skip_preamble(reader), *used = given ? given : declared;
    if (given && declared && given != declared)
        lehr_scan_fail(&reader->scanner, "the file says that its format is %s, not %s",
                       declared->name, given->name);
    if (reader->scanner.status || (!used && !(used = guess_format(reader, path))))
        return NULL;
    if (reader->number > 1 && used != &formats[ORLIB]) {
        lehr_scan_fail(&reader->scanner, "a %s file holds one problem, so there is no problem %d",
                       used->name, reader->number);
        return NULL;
    }
    reader->doubled = used->doubled;
    return used->read(reader) ? used : NULL;
}

static void describe(lehr_problem *problem, const lehr_spin_reader *reader, const format *used) {
    static const char *const meanings[] = {
        [LEHR_MAXCUT] = "each edge counts once",
        [LEHR_ISING] = "each coupling counts once, and the diagonal holds fields",
        [LEHR_QUBO] = "each entry counts once",
    };
    lehr_fields *fields = &problem->fields;
    lehr_add_text(fields, "input.format", "%s", used->name);
    lehr_add_text(fields, "input.convention", "numbered from %d; %s", reader->base,
                  reader->doubled ? "entries off the diagonal count twice"
                                  : meanings[reader->kind]);
}

lehr_problem *lehr_read_spins(lehr_spin_kind kind, const char *path, const char *format_name,
                              int number, lehr_error *error) {
    if ((unsigned)kind > LEHR_QUBO || number < 0) {
        lehr_fail(error, LEHR_ERROR_USAGE, "there is no kind %d or no problem %d", kind, number);
        return NULL;
    }
    const format *used = format_name ? format_named(format_name, kind, error) : NULL;
    if (format_name && !used)
        return NULL;
    lehr_spin_reader reader = {.kind = kind, .number = number};
    used = lehr_scan_open(&reader.scanner, path, error) ? NULL : read_terms(&reader, path, used);
    if (lehr_scan_close(&reader.scanner) || !used) {
        free(reader.terms);
        return NULL;
    }
    for (size_t k = 0; reader.doubled && k < reader.count; k++)
        reader.terms[k].value *= reader.terms[k].i != reader.terms[k].j ? 2 : 1;
    lehr_problem *problem = lehr_spin_problem_new(kind, (int32_t)reader.variables, reader.terms,
                                                  reader.count, 0, error);
    if (problem) {
        problem->maximize |= used->maximize;
        describe(problem, &reader, used);
    }
    return problem;
}
