/* DIMACS CNF, and WCNF in both the layout with a "p" line and the one since 2022 with "h". */
#include "formats/constrained/reader.h"

#include <inttypes.h>
#include <math.h>

typedef struct clause_file {
    lehr_model_reader *reader;
    lehr_scanner *scanner;
    bool weighted, has_header;
    int64_t variables, clauses; /* as the header states them, or else the most there can be */
    double top;                 /* clauses with this weight or more are hard */
} clause_file;

/* Skips blanks, line ends and comments, and says whether there is more. SATLIB's files end with a
 * "%" and then a stray 0. */
static bool goes_on(lehr_scanner *scanner) {
    while (!lehr_scan_more(scanner) || *scanner->at == 'c')
        if (!lehr_scan_line(scanner))
            return false;
    return *scanner->at != '%';
}

static bool read_header(clause_file *file) {
    lehr_scanner *scanner = file->scanner;
    size_t cnf = lehr_match_words(scanner->at, "p cnf ");
    size_t wcnf = lehr_match_words(scanner->at, "p wcnf ");
    if (!cnf && !wcnf)
        return lehr_scan_fail(scanner, "expected \"p cnf\" or \"p wcnf\", found \"%.40s\"",
                              scanner->at);
    scanner->at += cnf + wcnf;
    file->weighted = wcnf > 0;
    file->has_header = true;
    if (!lehr_scan_integer(scanner, "the number of variables", 0, file->variables,
                           &file->variables) ||
        !lehr_scan_integer(scanner, "the number of clauses", 0, file->clauses, &file->clauses))
        return false;
    if (file->weighted && lehr_scan_more(scanner) &&
        !lehr_scan_real(scanner, "the weight of hard clauses", &file->top))
        return false;
    if (lehr_scan_more(scanner))
        lehr_reader_expected(file->reader, "the header to end");
    return lehr_reader_number_variables(file->reader, file->variables);
}

/* Infinite for a hard clause. */
static bool read_weight(clause_file *file, double *weight) {
    lehr_scanner *scanner = file->scanner;
    *weight = INFINITY;
    if (!file->weighted)
        return true;
    if (*scanner->at == 'h') {
        scanner->at++;
        return true;
    }
    if (!lehr_scan_real(scanner, "a weight or \"h\"", weight))
        return false;
    if (*weight >= file->top)
        *weight = INFINITY;
    else if (*weight < 0 || *weight >= LEHR_INEXACT_WHOLE)
        return lehr_scan_fail(scanner, "a weight must be from 0 to below 2^53, not %.17g", *weight);
    return true;
}

/* Leaves the literals as the reader's factors. */
static bool read_literals(clause_file *file) {
    lehr_scanner *scanner = file->scanner;
    while (goes_on(scanner)) {
        int64_t literal;
        if (!lehr_scan_integer(scanner, "a literal", -file->variables, file->variables, &literal))
            return false;
        if (literal == 0)
            return true;
        int32_t variable = (int32_t)imaxabs(literal) - 1;
        if (variable >= file->reader->problem->variables &&
            !lehr_reader_number_variables(file->reader, variable + 1))
            return false;
        if (!lehr_reader_factor(file->reader, literal < 0 ? LEHR_NOT(variable) : variable))
            return false;
    }
    return lehr_scan_fail(scanner, "the last clause has no closing 0, so the file may have been "
                                   "cut short");
}

static bool read_clause(clause_file *file) {
    lehr_model_reader *reader = file->reader;
    if (*file->scanner->at == 'x') {
        lehr_reader_unsupported(reader, "XOR clauses");
        return false;
    }
    double weight;
    if (!read_weight(file, &weight))
        return false;
    int32_t row = weight == INFINITY ? lehr_reader_row(reader, NULL, 0) : LEHR_OBJECTIVE;
    if (!read_literals(file))
        return false;
    if (weight == INFINITY)
        lehr_builder_hard_clause(reader->builder, row, reader->factors, reader->degree);
    else
        lehr_builder_clause(reader->builder, reader->factors, reader->degree, weight);
    reader->degree = 0;
    return true;
}

static void read_clauses(lehr_model_reader *reader, bool weighted) {
    lehr_scanner *scanner = &reader->scanner;
    clause_file file = {reader, scanner, weighted, false, INT32_MAX - 2, INT64_MAX, INFINITY};
    if (goes_on(scanner) && *scanner->at == 'p' && !read_header(&file))
        return;
    int64_t clauses = 0;
    for (; goes_on(scanner); clauses++) {
        if (clauses == file.clauses)
            lehr_scan_fail(scanner, "there are more than the header's %" PRId64 " clauses",
                           clauses);
        else
            read_clause(&file);
    }
    if (file.has_header && clauses < file.clauses)
        lehr_scan_fail(scanner, "the file ends after %" PRId64 " of its %" PRId64 " clauses",
                       clauses, file.clauses);
}

void lehr_read_cnf(lehr_model_reader *reader) {
    read_clauses(reader, false);
}

void lehr_read_wcnf(lehr_model_reader *reader) {
    read_clauses(reader, true);
}
