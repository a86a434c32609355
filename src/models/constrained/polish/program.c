#include "models/constrained/polish/program.h"

#include <math.h>

static int32_t column_at(const lehr_program *program, size_t entry) {
    int32_t term = program->problem->term[entry];
    return term < 0 ? -1 : program->column_of[term];
}

static int32_t count_free(const lehr_program *program, int32_t row) {
    const size_t *first = &program->problem->first_entry[row];
    int32_t count = 0;
    for (size_t entry = first[0]; entry < first[1]; entry++)
        count += column_at(program, entry) >= 0;
    return count;
}

static void find_free_variables(lehr_program *program, lehr_store *store) {
    const lehr_constrained *problem = program->problem;
    LEHR_TAKE(store, program->column_of, problem->variables);
    LEHR_TAKE(store, program->in_product, problem->variables);
    LEHR_TAKE(store, program->has_free, problem->rows);
    if (store->failed)
        return;
    for (size_t f = 0; f < problem->first_factor[problem->products]; f++)
        program->in_product[lehr_factor_variable(problem->factor[f])] = true;
    for (int32_t v = 0; v < problem->variables; v++)
        program->column_of[v] =
            problem->integer[v] || program->in_product[v] ? -1 : program->columns++;
    for (int32_t row = 0; row < problem->rows; row++) {
        int32_t count = count_free(program, row);
        program->has_free[row] = count > 0;
        program->row_count += count > 0;
        program->sums += count > 1;
    }
}

/* The free coefficient of a row that is largest in size, and in *column its place. */
static double largest_free(const lehr_program *program, int32_t row, int32_t *column) {
    const lehr_constrained *problem = program->problem;
    double largest = 0;
    for (size_t entry = problem->first_entry[row]; entry < problem->first_entry[row + 1]; entry++) {
        if (column_at(program, entry) >= 0 && fabs(problem->coefficient[entry]) > fabs(largest)) {
            largest = problem->coefficient[entry];
            *column = column_at(program, entry);
        }
    }
    return largest;
}

void lehr_program_init(lehr_program *program, const lehr_constrained *problem, double sign,
                       lehr_store *store) {
    *program = (lehr_program){.problem = problem, .sign = sign};
    find_free_variables(program, store);
    LEHR_TAKE(store, program->variable_of, program->columns);
    LEHR_TAKE(store, program->rows, program->row_count);
    LEHR_TAKE(store, program->held, problem->rows + 1);
    lehr_simplex_init(&program->lp, program->sums, program->columns, store);
    if (store->failed)
        return;
    for (int32_t v = 0; v < problem->variables; v++)
        if (program->column_of[v] >= 0)
            program->variable_of[program->column_of[v]] = v;
    lehr_program_row *next = program->rows;
    for (int32_t row = 0, sum = program->columns; row < problem->rows; row++) {
        if (!program->has_free[row])
            continue;
        next->row = row;
        next->scale = largest_free(program, row, &next->variable);
        if (count_free(program, row) > 1)
            next->variable = sum++;
        next++;
    }
    int32_t dearest;
    program->cost_scale = fabs(largest_free(program, problem->rows, &dearest));
    if (program->cost_scale == 0)
        program->cost_scale = 1;
}

static void fill_row(lehr_program *program, int32_t row, int32_t tableau_row, double scale) {
    const lehr_constrained *problem = program->problem;
    double *coefficients = lehr_simplex_row(&program->lp, tableau_row);
    for (size_t entry = problem->first_entry[row]; entry < problem->first_entry[row + 1]; entry++)
        if (column_at(program, entry) >= 0)
            coefficients[column_at(program, entry)] = problem->coefficient[entry] / scale;
}

void lehr_program_load(lehr_program *program, const double *x) {
    const lehr_constrained *problem = program->problem;
    lehr_simplex *lp = &program->lp;
    lehr_simplex_clear(lp);
    for (const lehr_program_row *row = program->rows; row < program->rows + program->row_count;
         row++)
        if (row->variable >= program->columns)
            fill_row(program, row->row, row->variable - program->columns, row->scale);
    fill_row(program, problem->rows, lp->rows, program->sign * program->cost_scale);
    for (int32_t column = 0; column < program->columns; column++)
        lehr_simplex_move(lp, column, x[program->variable_of[column]]);
    for (int32_t row = 0; row <= problem->rows; row++) {
        const size_t *first = &problem->first_entry[row];
        program->held[row] = 0;
        for (size_t entry = first[0]; entry < first[1]; entry++)
            if (column_at(program, entry) < 0)
                program->held[row] +=
                    problem->coefficient[entry] * lehr_term_value(problem, problem->term[entry], x);
    }
    lp->work += (double)problem->first_entry[problem->rows + 1];
}

/* False if a variable is left no value. Bounds that cross by mere rounding are made to meet. */
static bool set_bounds(lehr_program *program) {
    const double rounding = 1e-9;
    const lehr_constrained *problem = program->problem;
    lehr_simplex *lp = &program->lp;
    for (int32_t v = 0; v < lp->columns + lp->rows; v++) {
        lp->lower[v] = v < lp->columns ? problem->lower[program->variable_of[v]] : -INFINITY;
        lp->upper[v] = v < lp->columns ? problem->upper[program->variable_of[v]] : INFINITY;
    }
    lp->work += 2 * (lp->columns + program->row_count);
    for (const lehr_program_row *row = program->rows; row < program->rows + program->row_count;
         row++) {
        double from = (problem->row_lower[row->row] - program->held[row->row]) / row->scale;
        double to = (problem->row_upper[row->row] - program->held[row->row]) / row->scale;
        double *lower = &lp->lower[row->variable], *upper = &lp->upper[row->variable];
        *lower = fmax(*lower, row->scale > 0 ? from : to);
        *upper = fmin(*upper, row->scale > 0 ? to : from);
        if (!(*lower <= *upper + rounding))
            return false;
        *upper = fmax(*upper, *lower);
    }
    return true;
}

double lehr_program_solve(lehr_program *program, double cutoff, double effort, lehr_halt halt) {
    double held = program->sign * program->held[program->problem->rows];
    if (!set_bounds(program) ||
        !lehr_simplex_solve(&program->lp, (cutoff - held) / program->cost_scale, effort, halt))
        return INFINITY;
    return held + program->cost_scale * lehr_simplex_objective(&program->lp);
}

/* A value that rounding has left beside its bound is put on it, so that a flow of none is 0. */
void lehr_program_store(const lehr_program *program, double *x) {
    const double rounding = 1e-10;
    const lehr_constrained *problem = program->problem;
    for (int32_t column = 0; column < program->columns; column++) {
        int32_t v = program->variable_of[column];
        x[v] = program->lp.value[column];
        if (x[v] < problem->lower[v] + rounding)
            x[v] = problem->lower[v];
        else if (x[v] > problem->upper[v] - rounding)
            x[v] = problem->upper[v];
    }
}
