/* The LP format of CPLEX and Gurobi. Products of any degree may also stand outside brackets, as in
 * SCIP's PIP format. */
#include "formats/constrained/lp_words.h"
#include "support/decimal.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* A power is stored as that many factors. 2 to a higher one is beyond any bound. */
enum { HIGHEST_POWER = 64 };

static bool take_number(lehr_lp *lp, double *value) {
    if (!lehr_lp_goes_on(lp) || !lehr_starts_number(lp->scanner->at))
        return false;
    const char *start = lp->scanner->at;
    lp->scanner->at = (char *)lehr_read_decimal(start, value);
    if (isfinite(*value))
        return true;
    return lehr_scan_fail(lp->scanner, "the number %.*s is too large",
                          (int)fmin(40, (double)(lp->scanner->at - start)), start);
}

/* Takes any run of signs, and gives their product; 0 if there is none. */
static int take_signs(lehr_lp *lp) {
    int sign = 0;
    while (lehr_lp_goes_on(lp) && (*lp->scanner->at == '+' || *lp->scanner->at == '-')) {
        if (sign == 0)
            sign = 1;
        if (*lp->scanner->at++ == '-')
            sign = -sign;
    }
    return sign;
}

static bool read_factor(lehr_lp *lp) {
    int32_t variable = lehr_lp_take_variable(lp);
    if (variable < 0)
        return false;
    lp->mentions[variable].in_sum = true;
    double power = 1;
    if (lehr_lp_take(lp, '^') &&
        !(take_number(lp, &power) && power >= 1 && power <= HIGHEST_POWER && power == floor(power)))
        return lehr_scan_fail(lp->scanner, "a power must be a whole number from 1 to %d",
                              HIGHEST_POWER);
    for (int i = 0; i < (int)power; i++)
        if (!lehr_reader_factor(lp->reader, variable))
            return false;
    return true;
}

/* A number, a product of variables, or both. */
static bool read_term(lehr_lp *lp, int32_t row, int sign) {
    double coefficient = 1;
    bool has_factors = !take_number(lp, &coefficient) || lehr_lp_take(lp, '*') ||
                       (lehr_lp_goes_on(lp) && lehr_lp_name_length(lp->scanner->at));
    for (; has_factors; has_factors = lehr_lp_take(lp, '*'))
        if (!read_factor(lp))
            return false;
    return lehr_reader_term(lp->reader, row, sign * coefficient);
}

/* Takes the sign of a sum's next term, which only the first may lack. 0 if the sum has ended. */
static int next_sign(lehr_lp *lp, bool first) {
    int sign = take_signs(lp);
    if (sign != 0 || !first || !lehr_lp_goes_on(lp))
        return sign;
    const char *at = lp->scanner->at;
    return *at == '[' || lehr_starts_number(at) || lehr_lp_name_length(at) ? 1 : 0;
}

/* The terms after a "[", and any divisor after the "]". */
static bool read_brackets(lehr_lp *lp, int32_t row, int outer_sign) {
    lehr_builder *builder = lp->reader->builder;
    size_t first = builder->triplet_count;
    for (int sign = next_sign(lp, true); sign != 0; sign = next_sign(lp, false))
        if (!read_term(lp, row, outer_sign * sign))
            return false;
    if (!lehr_lp_take(lp, ']')) {
        lehr_reader_expected(lp->reader, "+, -, * or ]");
        return false;
    }
    double divisor = 1;
    bool divided = lehr_lp_take(lp, '/');
    if (divided && !(take_number(lp, &divisor) && divisor == 2))
        return lehr_scan_fail(lp->scanner, "terms in brackets can only be divided by 2");
    if (!divided && row == LEHR_OBJECTIVE)
        return lehr_scan_fail(lp->scanner, "in the objective, \"]\" must be followed by \"/ 2\", "
                                           "with the terms in the brackets doubled");
    for (size_t t = first; t < builder->triplet_count; t++)
        builder->triplets[t].coefficient /= divisor;
    return true;
}

static bool read_sum(lehr_lp *lp, int32_t row) {
    for (int sign = next_sign(lp, true); sign != 0; sign = next_sign(lp, false))
        if (!(lehr_lp_take(lp, '[') ? read_brackets(lp, row, sign) : read_term(lp, row, sign)))
            return false;
    return lp->scanner->status == LEHR_OK;
}

static void read_objective(lehr_lp *lp) {
    if (lehr_lp_goes_on(lp))
        lehr_lp_take_label(lp);
    if (read_sum(lp, LEHR_OBJECTIVE) && lehr_lp_goes_on(lp))
        lehr_reader_expected(lp->reader, "+, -, * or Subject To");
}

static lehr_relation take_relation(lehr_lp *lp) {
    return lehr_lp_goes_on(lp) ? lehr_reader_relation(lp->reader) : LEHR_NO_RELATION;
}

/* Takes a number or infinity, or fails. */
static bool take_value(lehr_lp *lp, const char *what, double *value) {
    const char *end = lehr_lp_goes_on(lp) ? lehr_lp_value_end(lp->scanner->at, value) : NULL;
    if (!end || end == lp->scanner->at) {
        lehr_reader_expected(lp->reader, what);
        return false;
    }
    lp->scanner->at = (char *)end;
    return true;
}

/* A bound that comes before what it bounds, as the first does in 1 <= x + y <= 2. */
typedef struct leading_bound {
    lehr_relation relation; /* turned round, so that the value is on its right */
    double value;
} leading_bound;

/* Takes one if the line has it. In "0 >= 1" there is none, since only a number follows. */
static leading_bound take_leading_bound(lehr_lp *lp) {
    lehr_scanner *scanner = lp->scanner;
    leading_bound bound = {LEHR_NO_RELATION, 0};
    if (!lehr_lp_goes_on(lp))
        return bound;
    char *start = scanner->at;
    scanner->at = (char *)lehr_lp_value_end(start, &bound.value);
    if (scanner->at != start && lehr_lp_line_goes_on(lp))
        bound.relation = lehr_reader_relation(lp->reader);
    char *rest = scanner->at;
    if (bound.relation && lehr_lp_line_goes_on(lp)) {
        double ignored;
        scanner->at = (char *)lehr_lp_value_end(scanner->at, &ignored);
        if (!lehr_lp_line_goes_on(lp))
            bound.relation = LEHR_NO_RELATION;
    }
    scanner->at = bound.relation ? rest : start;
    if (bound.relation == LEHR_AT_MOST)
        bound.relation = LEHR_AT_LEAST;
    else if (bound.relation == LEHR_AT_LEAST)
        bound.relation = LEHR_AT_MOST;
    return bound;
}

/* Reads the relation and value that follow a sum or a variable, and sets the bounds. */
static bool read_bounds(lehr_lp *lp, leading_bound leading, double *lower, double *upper) {
    if (leading.relation)
        lehr_set_bounds(leading.relation, leading.value, lower, upper);
    lehr_relation relation = take_relation(lp);
    if (!relation && leading.relation)
        return true;
    if (!relation) {
        lehr_reader_expected(lp->reader, "+, -, *, <=, >= or =");
        return false;
    }
    if (leading.relation && (relation == leading.relation || relation == LEHR_EQUAL_TO ||
                             leading.relation == LEHR_EQUAL_TO))
        return lehr_scan_fail(lp->scanner, "a range needs <= on both sides, or >= on both");
    double value;
    if (!take_value(lp, "a number (variables go on the left)", &value))
        return false;
    lehr_set_bounds(relation, value, lower, upper);
    /* Otherwise "x <= 2 y" would end at the 2, and the y would go into the next row. */
    if (!lehr_lp_line_goes_on(lp) || lehr_lp_label_length(lp->scanner->at))
        return true;
    if (lehr_match_words(lp->scanner->at, "->") || lehr_match_words(lp->scanner->at, "<->"))
        lehr_reader_unsupported(lp->reader, "indicator constraints");
    else
        lehr_reader_expected(lp->reader, "the line to end after the number on the right");
    return false;
}

static bool read_row(lehr_lp *lp) {
    const char *label = lp->scanner->at;
    size_t length = lehr_lp_take_label(lp);
    int32_t row = lehr_reader_row(lp->reader, length ? label : NULL, length);
    if (row < 0)
        return false;
    leading_bound leading = take_leading_bound(lp);
    lehr_constrained *problem = lp->reader->problem;
    return read_sum(lp, row) &&
           read_bounds(lp, leading, &problem->row_lower[row], &problem->row_upper[row]);
}

static bool read_variable_bounds(lehr_lp *lp) {
    leading_bound leading = take_leading_bound(lp);
    int32_t variable = lehr_lp_take_variable(lp);
    if (variable < 0)
        return false;
    double *lower = &lp->reader->problem->lower[variable];
    double *upper = &lp->reader->problem->upper[variable];
    size_t length = lehr_lp_line_goes_on(lp) ? lehr_match_words(lp->scanner->at, "free") : 0;
    if (leading.relation || length == 0 || length != lehr_lp_name_length(lp->scanner->at))
        return read_bounds(lp, leading, lower, upper);
    lp->scanner->at += length;
    *lower = -INFINITY;
    *upper = INFINITY;
    return true;
}

/* Their bounds are narrowed at the end, since the Bounds section may come later. */
typedef struct binaries {
    int32_t *variables;
    size_t count, capacity;
} binaries;

static bool read_integer(lehr_lp *lp, binaries *list) {
    int32_t variable = lehr_lp_take_variable(lp);
    if (variable < 0)
        return false;
    lp->reader->problem->integer[variable] = true;
    if (!list)
        return true;
    if (!LEHR_RESERVE(list->variables, list->capacity, list->count + 1))
        return lehr_scan_out_of_memory(lp->scanner);
    list->variables[list->count++] = variable;
    return true;
}

/* An empty section is no fault: HiGHS writes "semi" in every file that has integers. */
static void read_section(lehr_lp *lp, const lehr_lp_keyword *keyword, binaries *list) {
    while (lehr_lp_goes_on(lp)) {
        if (keyword->section == LEHR_LP_ROWS)
            read_row(lp);
        else if (keyword->section == LEHR_LP_BOUNDS)
            read_variable_bounds(lp);
        else if (keyword->section == LEHR_LP_UNSUPPORTED)
            lehr_reader_unsupported(lp->reader, keyword->features);
        else
            read_integer(lp, keyword->section == LEHR_LP_BINARIES ? list : NULL);
    }
}

static void refuse_opening(lehr_lp *lp) {
    const char *at = lp->scanner->at;
    if (lehr_match_words(at, "/*") || lehr_match_words(at, "//") || lehr_match_words(at, "max:") ||
        lehr_match_words(at, "min:"))
        lehr_scan_fail(lp->scanner, "this looks like lp_solve's own LP format, not CPLEX's; have "
                                    "lp_solve write it as MPS");
    else
        lehr_reader_expected(lp->reader, "Minimize or Maximize");
}

static void read_sections(lehr_lp *lp, binaries *list) {
    if (lehr_lp_goes_on(lp))
        refuse_opening(lp);
    for (bool first = true;; first = false) {
        const lehr_lp_keyword *keyword = lehr_lp_take_keyword(lp);
        if (!keyword) {
            lehr_scan_fail(lp->scanner, "%s",
                           first ? "the file holds no model"
                                 : "there is no line \"End\", so the file may have been cut short");
            return;
        }
        if (keyword->section == LEHR_LP_END)
            break;
        if (keyword->section != LEHR_LP_MINIMIZE && keyword->section != LEHR_LP_MAXIMIZE) {
            read_section(lp, keyword, list);
        } else if (first) {
            lp->reader->maximize = keyword->section == LEHR_LP_MAXIMIZE;
            read_objective(lp);
        } else {
            lehr_scan_fail(lp->scanner, "there can be one objective, and it must come first");
        }
    }
    if (lehr_lp_goes_on(lp) || lp->keyword)
        lehr_reader_expected(lp->reader, "nothing after End");
}

void lehr_read_lp(lehr_model_reader *reader) {
    lehr_lp lp = {.reader = reader, .scanner = &reader->scanner};
    binaries list = {0};
    read_sections(&lp, &list);
    lehr_lp_refuse_slips(&lp);
    free(lp.mentions);
    for (size_t i = 0; i < list.count; i++) {
        int32_t variable = list.variables[i];
        reader->problem->lower[variable] = fmax(reader->problem->lower[variable], 0);
        reader->problem->upper[variable] = fmin(reader->problem->upper[variable], 1);
    }
    free(list.variables);
}
