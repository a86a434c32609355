/* Max-Cut, Ising and QUBO problems from files and tables. */
#include "formats/graph/graph.h"
#include "models/spins/problem.h"

#include <inttypes.h>
#include <stdio.h>

/* A solution has a value for each node in turn, so numbers with gaps come back as names. */
static bool name_numbers(lehr_edges *edges) {
    for (int64_t node = 0; edges->numbers && node < edges->nodes; node++) {
        char name[16];
        snprintf(name, sizeof name, "%" PRId32, edges->numbers[node]);
        if (lehr_names_add(&edges->names, name) < 0)
            return false;
    }
    return true;
}

static void describe(lehr_fields *fields, lehr_spin_kind kind, const lehr_edges *edges) {
    static const char *const meanings[] = {
        [LEHR_MAXCUT] = "each edge counts once",
        [LEHR_ISING] = "each coupling counts once, and the diagonal holds fields",
        [LEHR_QUBO] = "each entry counts once",
    };
    const char *order = edges->base ? "numbered from 1" : "numbered from 0";
    if (edges->names.count > 0) {
        order = "in the order of the names";
        lehr_names_report(&edges->names, fields);
    }
    lehr_add_fields(fields, &edges->fields);
    lehr_add_text(fields, "input.convention", "%s; %s", order,
                  edges->doubled ? "entries off the diagonal count twice" : meanings[kind]);
    if (edges->offset != 0)
        lehr_add_real(fields, "input.offset", edges->offset);
    if (edges->scale != 1)
        lehr_add_real(fields, "input.scale", edges->scale);
}

static lehr_problem *make_problem(lehr_scanner *scanner, lehr_spin_kind kind, lehr_edges *edges) {
    if (!name_numbers(edges)) {
        lehr_scan_out_of_memory(scanner);
        return NULL;
    }
    for (size_t k = 0; (edges->doubled || edges->scale != 1) && k < edges->count; k++) {
        lehr_term *term = &edges->terms[k];
        term->value *= edges->doubled && term->i != term->j ? 2 * edges->scale : edges->scale;
    }
    lehr_error error;
    lehr_problem *problem =
        lehr_spin_problem_new(kind, (int32_t)edges->nodes, edges->terms, edges->count,
                              edges->scale * edges->offset, &error);
    edges->terms = NULL;
    if (!problem) {
        lehr_scan_check(scanner, error.status, &error);
        return NULL;
    }
    problem->maximize |= edges->maximize;
    describe(&problem->fields, kind, edges);
    return problem;
}

static bool check_request(lehr_spin_kind kind, int number, lehr_error *error) {
    if ((unsigned)kind <= LEHR_QUBO && number >= 0)
        return true;
    lehr_fail(error, LEHR_ERROR_USAGE, "there is no kind %d or no problem %d", kind, number);
    return false;
}

lehr_problem *lehr_read_spins_as(lehr_spin_kind kind, const char *path, const lehr_reading *reading,
                                 int number, lehr_error *error) {
    if (!check_request(kind, number, error))
        return NULL;
    lehr_reading how = lehr_reading_or_none(reading);
    lehr_scanner scanner;
    lehr_edges edges;
    lehr_problem *problem = NULL;
    lehr_scan_open_as(&scanner, path, how.encoding, error);
    if (lehr_scan_edges(&edges, &scanner, (lehr_purpose)kind, &how, number))
        problem = make_problem(&scanner, kind, &edges);
    lehr_edges_free(&edges);
    return lehr_scan_finish(&scanner, problem);
}

lehr_problem *lehr_read_spins(lehr_spin_kind kind, const char *path, const char *format, int number,
                              lehr_error *error) {
    return lehr_read_spins_as(kind, path, &(lehr_reading){.format = format}, number, error);
}

lehr_problem *lehr_spins_table(lehr_spin_kind kind, const lehr_table *table,
                               const lehr_reading *reading, lehr_error *error) {
    if (!table || !check_request(kind, 0, error))
        return NULL;
    lehr_reading how = lehr_reading_or_none(reading);
    lehr_scanner scanner = {.name = lehr_table_file(table), .error = error};
    lehr_edges edges;
    lehr_problem *problem = NULL;
    if (lehr_table_edges(&edges, &scanner, (lehr_purpose)kind, &how, table))
        problem = make_problem(&scanner, kind, &edges);
    lehr_edges_free(&edges);
    return lehr_scan_finish(&scanner, problem);
}
