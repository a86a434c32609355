#include "fuzz/targets.h"

#include "cli/driver.h"
#include "solid/catalogue.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

/* The size also picks among a reader's options. */
typedef struct input {
    const char *path;
    const uint8_t *bytes;
    size_t size;
} input;

/* Whatever a reader accepts must also solve, though a file may rightly declare a huge problem. */
static void solve_briefly(lehr_problem *problem) {
    size_t count = 0;
    const lehr_field *fields = problem ? lehr_problem_fields(problem, &count) : NULL;
    bool small = true;
    for (size_t i = 0; i < count; i++)
        small &= fields[i].type != LEHR_INTEGER || fields[i].integer < 300;
    lehr_options *options = lehr_options_new();
    lehr_set(options, "steps", "40", NULL);
    lehr_set(options, "seed", "1", NULL);
    lehr_set(options, "threads", "1", NULL);
    lehr_result_free(small ? lehr_solve(problem, options, NULL) : NULL);
    lehr_options_free(options);
    lehr_problem_free(problem);
}

static void spins(input in) {
    const char *formats[] = {NULL, NULL, NULL, "gset", "biqmac", "orlib", "coo"};
    solve_briefly(
        lehr_read_spins((lehr_spin_kind)(in.size % 3), in.path, formats[in.size % 7], 0, NULL));
}

/* Options for a reader, of which most inputs get none. */
static lehr_reading reading_for(input in, const char *const formats[4]) {
    static const char *const columns[] = {"1,2", "3", "2,1,3", "x=1,lat=2,weight=3"};
    static const char *const headers[] = {"yes", "no", "2", "1"};
    size_t which = in.size / 8 % 4;
    return (lehr_reading){.format = in.size % 8 == 1 ? formats[which] : NULL,
                          .columns = in.size % 8 == 2 ? columns[which] : NULL,
                          .header = in.size % 8 == 3 ? headers[which] : NULL,
                          .separator = in.size % 32 == 4 ? ";" : NULL,
                          .encoding = in.size % 32 == 12 ? "utf-16" : NULL};
}

static void graph(input in) {
    lehr_reading reading = reading_for(in, (const char *[]){"edges", "matrix", "dimacs", "mtx"});
    for (lehr_spin_kind kind = LEHR_MAXCUT; kind <= LEHR_QUBO; kind++)
        solve_briefly(lehr_read_spins_as(kind, in.path, &reading, 0, NULL));
    solve_briefly(lehr_hamilton_read_as(in.path, &reading, NULL));
}

static void tsplib(input in) {
    double *nodes = NULL;
    size_t count;
    solve_briefly(lehr_tsp_read(in.path, NULL, NULL));
    solve_briefly(lehr_hamilton_read(in.path, in.size % 4 ? NULL : "counted", NULL));
    if (!lehr_tour_read(in.path, &nodes, &count, NULL))
        free(nodes);
}

static void qaplib(input in) {
    const double matrix[9] = {0, 1, 2, 3, 0, 4, 5, 6, 0};
    lehr_problem *three = lehr_qap(matrix, matrix, 3, NULL);
    double *values, objective;
    size_t count;
    if (!lehr_qap_read_solution(three, in.path, &values, &count, NULL, NULL))
        free(values);
    if (!lehr_read_numbers(in.path, &values, &count, NULL)) {
        lehr_evaluate(three, values, count, &objective, NULL, NULL);
        free(values);
    }
    lehr_problem_free(three);
    solve_briefly(lehr_qap_read(in.path, NULL));
}

static void table(input in) {
    lehr_reading reading = reading_for(in, (const char *[]){"xy", "latlon", "matrix", "arcs"});
    solve_briefly(lehr_tsp_read_as(in.path, &reading, NULL));
    lehr_table *rows = lehr_table_read_as(in.path, &reading, NULL);
    solve_briefly(lehr_network_table(rows, NULL, NULL, 0, NULL, NULL));
    lehr_table_free(rows);
}

static void lp(input in) {
    solve_briefly(lehr_constrained_read(in.path, "lp", NULL));
}

static void mps(input in) {
    solve_briefly(lehr_constrained_read(in.path, "mps", NULL));
}

static void opb(input in) {
    solve_briefly(lehr_constrained_read(in.path, "opb", NULL));
}

static void cnf(input in) {
    solve_briefly(lehr_constrained_read(in.path, "cnf", NULL));
    solve_briefly(lehr_constrained_read(in.path, "wcnf", NULL));
}

static void sol(input in) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, 3, NULL, NULL, NULL, NULL);
    lehr_problem *three = lehr_builder_finish(builder, false, NULL);
    double *values, objective;
    size_t count;
    if (!lehr_constrained_read_solution(three, in.path, 0, &values, &count, NULL)) {
        lehr_evaluate(three, values, count, &objective, NULL, NULL);
        free(values);
    }
    lehr_problem_free(three);
}

static lehr_status alone(lehr_error *error) {
    return error->status;
}

static void network(input in) {
    char *rows = LEHR_TESTS "/fuzz/rows.csv";
    char *arguments[] = {"lehr", "predict", (char *)in.path, rows, NULL};
    cli_main(4, arguments, &(cli_host){"lehr", true, false, lehr_solve, lehr_solve_all, alone});
}

/* The first byte picks the problem. Checksums are put right, or no change would get past them. */
static void checkpoint(input in) {
    uint8_t *bytes = in.size > 1 ? malloc(in.size - 1) : NULL;
    if (!bytes)
        return;
    size_t size = in.size - 1;
    memcpy(bytes, in.bytes + 1, size);
    for (uint64_t at = 12, length; at + 12 <= size; at += length + 12) {
        memcpy(&length, bytes + at, 8);
        if (length > size - at - 12)
            break;
        uint32_t sum = (uint32_t)crc32_z(0, bytes + at + 8, length);
        memcpy(bytes + at + 8 + length, &sum, 4);
    }
    const catalogued *entry = &CATALOGUE[in.bytes[0] % CATALOGUE_SIZE];
    lehr_problem *problem = entry->make(NULL);
    lehr_options *options = lehr_options_new();
    lehr_set_number(options, "steps", 1.2 * entry->steps, NULL);
    lehr_set(options, "chains", "2", NULL);
    lehr_set(options, "threads", "1", NULL);
    lehr_set_checkpoint(options, bytes, size, NULL, NULL);
    lehr_result_free(lehr_solve(problem, options, NULL));
    lehr_options_free(options);
    lehr_problem_free(problem);
    free(bytes);
}

bool fuzz(const char *name, const uint8_t *bytes, size_t size) {
    static const struct {
        const char *name;
        void (*run)(input);
    } targets[] = {{"spins", spins}, {"graph", graph},     {"lp", lp},
                   {"mps", mps},     {"opb", opb},         {"cnf", cnf},
                   {"sol", sol},     {"tsplib", tsplib},   {"qaplib", qaplib},
                   {"table", table}, {"network", network}, {"checkpoint", checkpoint}};
    char path[32];
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, bytes, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    bool found = false;
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        if (strlen(targets[i].name) == strcspn(name, "-") &&
            strstr(name, targets[i].name) == name) {
            targets[i].run((input){path, bytes, size});
            found = true;
        }
    close(file);
    return found;
}
