/* The MPS format, with the extensions of CPLEX and Gurobi for senses and quadratic terms. */
#include "formats/constrained/mps_fields.h"
#include "formats/constrained/reader.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In place of a row's number: an N row other than the objective, which constrains nothing. */
enum { FREE_ROW = -2 };

typedef struct mps_row {
    int32_t number;         /* in the builder */
    lehr_relation relation; /* none for an N row */
    double side, range;     /* NaN until given */
} mps_row;

typedef struct mps_column {
    bool bounded, has_lower; /* by the BOUNDS section */
} mps_column;

typedef struct mps_section mps_section;

typedef struct mps {
    lehr_model_reader *reader;
    lehr_scanner *scanner;
    const mps_section *section;
    const char *const *field; /* of this line */
    int fields;
    bool fixed; /* a name has had a blank in it, so fields go by columns */

    lehr_names row_names;
    mps_row *rows;
    mps_column *columns;
    size_t row_capacity, column_capacity;

    char *objective_name, *set_name; /* from OBJNAME; and of the section's vector */
    bool has_objective, between_markers;
    int32_t quadratic_row;
} mps;

struct mps_section {
    const char *name;
    bool (*read)(mps *file); /* a line of it */
    const char *unsupported; /* or the features that it holds */
    bool takes_name;         /* on its own line */
    /* What an entry of a quadratic section adds to the coefficient of x x, and to that of x y. */
    double square, product;
};

static bool has_fields(mps *file, bool has, const char *expected) {
    if (has)
        return true;
    return lehr_scan_fail(file->scanner, "expected %s, found a line that starts with \"%.40s\"",
                          expected, file->field[0]);
}

static bool read_value(mps *file, int field, bool is_bound, double *value) {
    bool read = lehr_parse_number(file->field[field], value);
    if (!read || isnan(*value) || (isinf(*value) && !is_bound))
        return lehr_scan_fail(file->scanner, "expected a number, found \"%.40s\"",
                              file->field[field]);
    if (is_bound)
        *value = lehr_as_bound(*value);
    return true;
}

static mps_row *find_row(mps *file, const char *name) {
    int32_t row = lehr_names_find(&file->row_names, name);
    if (row >= 0)
        return &file->rows[row];
    lehr_scan_fail(file->scanner, "ROWS has no row named \"%.200s\"", name);
    return NULL;
}

static int32_t find_column(mps *file, const char *name) {
    int32_t column = lehr_reader_find(file->reader, name, strlen(name));
    if (column < 0)
        lehr_scan_fail(file->scanner, "COLUMNS has no column named \"%.200s\"", name);
    return column;
}

/* A file may hold several vectors for a solver's user to choose from, and lehr does not guess. */
static bool is_only_set(mps *file, const char *name) {
    if (!file->set_name && !(file->set_name = strdup(name)))
        return lehr_scan_out_of_memory(file->scanner);
    if (strcmp(file->set_name, name) == 0)
        return true;
    return lehr_scan_fail(file->scanner, "this section has two vectors, %.40s and %.40s; keep one",
                          file->set_name, name);
}

static bool read_sense(mps *file) {
    const char *sense = file->field[file->fields - 1];
    file->reader->maximize = lehr_match_words(sense, "max");
    if (file->reader->maximize || lehr_match_words(sense, "min"))
        return true;
    return lehr_scan_fail(file->scanner, "expected MAX or MIN, found \"%.40s\"", sense);
}

static bool read_objective_name(mps *file) {
    if (file->row_names.count)
        return lehr_scan_fail(file->scanner, "OBJNAME must come before ROWS");
    free(file->objective_name);
    file->objective_name = strdup(file->field[file->fields - 1]);
    return file->objective_name || lehr_scan_out_of_memory(file->scanner);
}

static bool read_row(mps *file) {
    static const char *const TYPES[] = {[LEHR_NO_RELATION] = "n",
                                        [LEHR_AT_MOST] = "l",
                                        [LEHR_AT_LEAST] = "g",
                                        [LEHR_EQUAL_TO] = "e"};
    mps_row row = {FREE_ROW, LEHR_NO_RELATION, NAN, NAN};
    while (row.relation < LEHR_EQUAL_TO && !lehr_is_word(file->field[0], TYPES[row.relation]))
        row.relation++;
    if (!has_fields(file, file->fields == 2 && lehr_is_word(file->field[0], TYPES[row.relation]),
                    "N, L, G or E and a row's name"))
        return false;
    const char *name = file->field[1];
    if (lehr_names_find(&file->row_names, name) >= 0)
        return lehr_scan_fail(file->scanner, "there is already a row named \"%.200s\"", name);
    if (row.relation) {
        row.number = lehr_reader_row(file->reader, name, strlen(name));
        if (row.number < 0)
            return false;
    } else if (file->objective_name ? strcmp(name, file->objective_name) == 0
                                    : !file->has_objective) {
        row.number = LEHR_OBJECTIVE;
        file->has_objective = true;
    }
    size_t count = (size_t)file->row_names.count;
    if (!LEHR_RESERVE(file->rows, file->row_capacity, count + 1))
        return lehr_scan_out_of_memory(file->scanner);
    file->rows[count] = row;
    if (lehr_names_add(&file->row_names, name) < 0)
        return lehr_scan_out_of_memory(file->scanner);
    return true;
}

static bool is_marker(const char *const *field, int fields) {
    return fields >= 3 && lehr_is_word(field[fields - 2], "'marker'");
}

static bool read_marker(mps *file) {
    const char *marker = file->field[file->fields - 1];
    file->between_markers = lehr_is_word(marker, "'intorg'");
    if (lehr_match_words(marker, "'sos"))
        lehr_reader_unsupported(file->reader, "SOS constraints");
    else if (!file->between_markers && !lehr_is_word(marker, "'intend'"))
        lehr_scan_fail(file->scanner, "expected 'INTORG' or 'INTEND', found %.40s", marker);
    return file->scanner->status == LEHR_OK;
}

static bool read_column(mps *file) {
    if (is_marker(file->field, file->fields))
        return read_marker(file);
    if (!has_fields(file, file->fields == 3 || file->fields == 5,
                    "a column, then one or two rows with a number each"))
        return false;
    /* By convention a marked column is binary until it is given a bound. */
    int32_t known = file->reader->problem->variables;
    if (!LEHR_RESERVE(file->columns, file->column_capacity, (size_t)known + 1))
        return lehr_scan_out_of_memory(file->scanner);
    file->columns[known] = (mps_column){0};
    int32_t column = lehr_reader_variable(file->reader, file->field[0], strlen(file->field[0]),
                                          file->between_markers);
    for (int field = 1; column >= 0 && field < file->fields; field += 2) {
        const mps_row *row = find_row(file, file->field[field]);
        double value;
        if (!row || !read_value(file, field + 1, false, &value))
            return false;
        if (row->number != FREE_ROW)
            lehr_builder_term(file->reader->builder, row->number, value, &column, 1);
    }
    return column >= 0;
}

/* A line of RHS or RANGES, whose vector's name may be left out. */
static bool read_row_values(mps *file, bool ranges) {
    int first = file->fields % 2;
    if (!has_fields(file, file->fields >= 2 && file->fields <= 5,
                    "a vector's name, then one or two rows with a number each") ||
        (first && !is_only_set(file, file->field[0])))
        return false;
    for (int field = first; field < file->fields; field += 2) {
        mps_row *row = find_row(file, file->field[field]);
        if (!row)
            return false;
        double *value = ranges ? &row->range : &row->side;
        if (!isnan(*value))
            return lehr_scan_fail(file->scanner, "the row %.200s has a value here already",
                                  file->field[field]);
        if (!read_value(file, field + 1, row->relation != LEHR_NO_RELATION, value))
            return false;
    }
    return true;
}

static bool read_side(mps *file) {
    return read_row_values(file, false);
}

static bool read_range(mps *file) {
    return read_row_values(file, true);
}

typedef struct bound_type {
    const char *name;
    lehr_relation relation; /* to the line's value, if it needs one */
    bool integer;
    double lower, upper; /* what it sets otherwise; NaN for no change */
} bound_type;

static const bound_type BOUND_TYPES[] = {
    {"up", LEHR_AT_MOST, false, NAN, NAN},
    {"lo", LEHR_AT_LEAST, false, NAN, NAN},
    {"fx", LEHR_EQUAL_TO, false, NAN, NAN},
    {"ui", LEHR_AT_MOST, true, NAN, NAN},
    {"li", LEHR_AT_LEAST, true, NAN, NAN},
    {"bv", LEHR_NO_RELATION, true, 0, 1},
    {"fr", LEHR_NO_RELATION, false, -INFINITY, INFINITY},
    {"mi", LEHR_NO_RELATION, false, -INFINITY, NAN},
    {"pl", LEHR_NO_RELATION, false, NAN, INFINITY},
};

static const bound_type *find_bound_type(mps *file) {
    const char *name = file->field[0];
    for (size_t i = 0; i < sizeof BOUND_TYPES / sizeof *BOUND_TYPES; i++)
        if (lehr_is_word(name, BOUND_TYPES[i].name))
            return &BOUND_TYPES[i];
    if (lehr_is_word(name, "sc") || lehr_is_word(name, "si"))
        lehr_reader_unsupported(file->reader, "semi-continuous variables");
    else
        lehr_scan_fail(file->scanner, "expected a type of bound, such as UP, found \"%.40s\"",
                       name);
    return NULL;
}

static void apply_bound(mps *file, int32_t column, bound_type bound) {
    lehr_constrained *problem = file->reader->problem;
    mps_column *given = &file->columns[column];
    if (!given->bounded)
        problem->upper[column] = INFINITY;
    given->bounded = true;
    given->has_lower |= !isnan(bound.lower);
    if (!isnan(bound.lower))
        problem->lower[column] = bound.lower;
    if (!isnan(bound.upper))
        problem->upper[column] = bound.upper;
    if (bound.upper < 0 && !given->has_lower) /* by convention, this lifts the default of 0 */
        problem->lower[column] = -INFINITY;
    problem->integer[column] |= bound.integer;
}

/* The type, the vector's name unless it is left out, the column, and perhaps a value. */
static bool read_bound(mps *file) {
    const bound_type *type = find_bound_type(file);
    if (!type || !has_fields(file, file->fields >= (type->relation ? 3 : 2) && file->fields <= 4,
                             "a type of bound, a vector's name, a column and a number"))
        return false;
    const char *last = file->field[file->fields - 1];
    double value = 0;
    bool has_value = type->relation || file->fields == 4 ||
                     (file->fields == 3 && lehr_parse_number(last, &value) &&
                      lehr_reader_find(file->reader, last, strlen(last)) < 0);
    int name = file->fields - 1 - has_value;
    if ((has_value && !read_value(file, name + 1, true, &value)) ||
        (name == 2 && !is_only_set(file, file->field[1])))
        return false;
    int32_t column = find_column(file, file->field[name]);
    if (column < 0)
        return false;
    bound_type bound = *type;
    if (bound.relation)
        lehr_set_bounds(bound.relation, value, &bound.lower, &bound.upper);
    apply_bound(file, column, bound);
    return true;
}

static bool read_quadratic(mps *file) {
    if (!has_fields(file, file->fields == 3, "two columns and a number"))
        return false;
    int32_t pair[] = {find_column(file, file->field[0]), find_column(file, file->field[1])};
    double value;
    if (pair[0] < 0 || pair[1] < 0 || !read_value(file, 2, false, &value))
        return false;
    value *= pair[0] == pair[1] ? file->section->square : file->section->product;
    if (file->quadratic_row != FREE_ROW)
        lehr_builder_term(file->reader->builder, file->quadratic_row, value, pair, 2);
    return true;
}

/* QUADOBJ and QSECTION give a triangle of Q in x'Qx / 2, QMATRIX gives all of it, and QCMATRIX
 * gives all of Q in x'Qx. */
static const mps_section SECTIONS[] = {
    {"name", .takes_name = true},
    {"objsense", .read = read_sense, .takes_name = true},
    {"objname", .read = read_objective_name, .takes_name = true},
    {"rows", .read = read_row},
    {"lazycons", .read = read_row},
    {"usercuts", .read = read_row},
    {"columns", .read = read_column},
    {"rhs", .read = read_side},
    {"ranges", .read = read_range},
    {"bounds", .read = read_bound},
    {"quadobj", .read = read_quadratic, .square = 0.5, .product = 1},
    {"qmatrix", .read = read_quadratic, .square = 0.5, .product = 0.5},
    {"qsection", .read = read_quadratic, .takes_name = true, .square = 0.5, .product = 1},
    {"qcmatrix", .read = read_quadratic, .takes_name = true, .square = 1, .product = 1},
    {"sos", .unsupported = "SOS constraints"},
    {"sets", .unsupported = "SOS constraints"},
    {"indicators", .unsupported = "indicator constraints"},
    {"gencons", .unsupported = "general constraints"},
    {"pwlobj", .unsupported = "piecewise-linear objectives"},
    {"scenarios", .unsupported = "scenarios"},
    {"csection", .unsupported = "cones", .takes_name = true},
    {.name = "endata"},
};

/* Data may start in the first column too, and a vector is often named RHS. */
static const mps_section *section_opened(const mps *file, bool indented) {
    if (file->fields > 1 && indented && file->section)
        return NULL;
    for (size_t i = 0; i < sizeof SECTIONS / sizeof *SECTIONS; i++) {
        const mps_section *section = &SECTIONS[i];
        bool may_go_on = section->takes_name && (section->read || section->unsupported);
        if (lehr_is_word(file->field[0], section->name) &&
            (file->fields == 1 || may_go_on || !file->section || !file->section->read))
            return section;
    }
    return NULL;
}

static void open_section(mps *file, const mps_section *section) {
    file->section = section;
    file->quadratic_row = LEHR_OBJECTIVE;
    free(file->set_name);
    file->set_name = NULL;
    if (!section->read || !section->takes_name)
        return;
    if (section->read != read_quadratic) {
        if (file->fields > 1)
            section->read(file);
    } else if (has_fields(file, file->fields == 2, "the section's name and a row's")) {
        const mps_row *row = find_row(file, file->field[1]);
        file->quadratic_row = row ? row->number : FREE_ROW;
    }
}

/* Whether the fields make a line of ROWS or COLUMNS, where all names first appear. */
static bool makes_sense(const mps *file, const lehr_mps_fields *fields) {
    double value;
    if (file->section->read == read_row)
        return fields->count == 2;
    return is_marker(fields->text, fields->count) ||
           ((fields->count == 3 || fields->count == 5) &&
            lehr_parse_number(fields->text[2], &value) &&
            lehr_parse_number(fields->text[fields->count - 1], &value));
}

static void read_line(mps *file) {
    char *line = file->scanner->at;
    bool indented = *line == ' ' || *line == '\t';
    lehr_mps_fields by_blanks, by_columns;
    bool fits_columns = lehr_mps_split_fixed(line, &by_columns);
    lehr_mps_split_free(line, &by_blanks);
    if (by_blanks.count == 0)
        return;
    const mps_section *section = file->section;
    if (fits_columns && section && (section->read == read_row || section->read == read_column))
        file->fixed |= !makes_sense(file, &by_blanks) && makes_sense(file, &by_columns);
    const lehr_mps_fields *fields = file->fixed && fits_columns ? &by_columns : &by_blanks;
    file->field = fields->text;
    file->fields = fields->count;

    const mps_section *opened = section_opened(file, indented);
    if (opened)
        open_section(file, opened);
    else if (section && section->unsupported)
        lehr_reader_unsupported(file->reader, section->unsupported);
    else if (section && section->read)
        section->read(file);
    else
        has_fields(file, false, "the name of a section, such as ROWS");
    file->field = NULL;
}

static void set_sides(mps *file, const mps_row *row) {
    double side = isnan(row->side) ? 0 : row->side;
    if (row->number == LEHR_OBJECTIVE)
        lehr_reader_term(file->reader, LEHR_OBJECTIVE, -side);
    if (row->number < 0)
        return;
    double *lower = &file->reader->problem->row_lower[row->number];
    double *upper = &file->reader->problem->row_upper[row->number];
    lehr_set_bounds(row->relation, side, lower, upper);
    if (isnan(row->range))
        return;
    if (row->relation == LEHR_AT_MOST || (row->relation == LEHR_EQUAL_TO && row->range < 0))
        *lower = side - fabs(row->range);
    else
        *upper = side + fabs(row->range);
}

void lehr_read_mps(lehr_model_reader *reader) {
    lehr_scanner *scanner = &reader->scanner;
    mps file = {.reader = reader, .scanner = scanner};
    bool ended = false;
    while (lehr_scan_line(scanner)) {
        if (lehr_match_words(scanner->at, "*sense:max")) /* which is all that PuLP says of it */
            reader->maximize = true;
        if (*scanner->at == '*')
            continue;
        if (!ended)
            read_line(&file);
        else if (lehr_scan_more(scanner))
            lehr_reader_expected(reader, "nothing after ENDATA");
        ended = file.section && strcmp(file.section->name, "endata") == 0;
    }
    if (!ended)
        lehr_scan_fail(scanner, "%s",
                       file.section
                           ? "there is no line \"ENDATA\", so the file may have been cut short"
                           : "the file holds no model");
    if (file.objective_name && !file.has_objective)
        lehr_scan_fail(scanner, "OBJNAME gives %.200s, which is no N row", file.objective_name);
    for (int32_t row = 0; !scanner->status && row < file.row_names.count; row++)
        set_sides(&file, &file.rows[row]);
    lehr_names_free(&file.row_names);
    free(file.rows);
    free(file.columns);
    free(file.objective_name);
    free(file.set_name);
}
