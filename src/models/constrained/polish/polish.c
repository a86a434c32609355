/* An anneal of a model's switches: the integer variables that share a row with a free real. */
#include "models/constrained/polish.h"

#include "models/constrained/polish/program.h"
#include "support/maths.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* 8 MB a chain, and at most a millisecond a pivot. The model may have as many entries. */
    MOST_CELLS = 1 << 20,
    /* Moves for each pair of switches, after which a longer anneal finds no more. */
    MOVES_PER_PAIR = 4,
    LEAST_MOVES = 16,
    /* The work of a move, beside that of its rows and of the simplex. */
    MOVE_WORK = 20,
    /* Moves that are solved to the end, for the size of a change in energy. */
    FIRST_SAMPLES = 10,
};
/* The first temperature, as a share of that size. */
static const double HOT_SHARE = 0.3;

struct lehr_polisher {
    lehr_store store;
    lehr_program program;
    int32_t *switches, switch_count;
    lehr_lists rows_of; /* per variable: if it is a switch, its rows and the objective */
    double *x, *best;
    int32_t broken; /* of the rows without a free variable */
};

/* ---- Setting up. ---- */

double lehr_polisher_bytes(const lehr_constrained *problem) {
    double entries = (double)problem->first_entry[problem->rows + 1], reals = 0, sums = 1;
    if (entries > MOST_CELLS)
        return 0;
    for (int32_t v = 0; v < problem->variables; v++)
        reals += !problem->integer[v];
    double linear_terms = 0;
    for (int32_t row = 0; row <= problem->rows; row++) {
        int32_t count = 0;
        for (size_t entry = problem->first_entry[row]; entry < problem->first_entry[row + 1];
             entry++)
            count += problem->term[entry] >= 0 && !problem->integer[problem->term[entry]];
        sums += count > 1 && row < problem->rows;
        linear_terms += count;
    }
    if (linear_terms == 0 || reals * sums > MOST_CELLS)
        return 0;
    const double bytes_each = 100; /* of a variable or a row */
    return sizeof(double) * reals * sums + (sizeof(double) + sizeof(int32_t)) * entries +
           bytes_each * ((double)problem->variables + problem->rows);
}

/* Marks them in `x`. One in a product would change more than sums. */
static void find_switches(lehr_polisher *self) {
    const lehr_program *program = &self->program;
    const lehr_constrained *problem = program->problem;
    for (int32_t i = 0; i < program->row_count; i++) {
        const size_t *first = &problem->first_entry[program->rows[i].row];
        for (size_t entry = first[0]; entry < first[1]; entry++) {
            int32_t v = problem->term[entry];
            if (v < 0 || !problem->integer[v] || program->in_product[v] || self->x[v] != 0 ||
                problem->lower[v] == problem->upper[v])
                continue;
            self->x[v] = 1;
            self->switches[self->switch_count++] = v;
        }
    }
}

static void list_rows(lehr_polisher *self) {
    const lehr_constrained *problem = self->program.problem;
    for (int32_t row = 0; row <= problem->rows; row++)
        for (size_t entry = problem->first_entry[row]; entry < problem->first_entry[row + 1];
             entry++)
            if (problem->term[entry] >= 0 && self->x[problem->term[entry]] != 0)
                lehr_lists_add(&self->rows_of, problem->term[entry], row,
                               problem->coefficient[entry]);
}

lehr_polisher *lehr_polisher_new(const lehr_constrained *problem, double sign) {
    lehr_polisher *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    lehr_store *store = &self->store;
    LEHR_TAKE(store, self->switches, problem->variables);
    LEHR_TAKE(store, self->x, problem->variables);
    LEHR_TAKE(store, self->best, problem->variables);
    lehr_program_init(&self->program, problem, sign, store);
    lehr_lists_begin(&self->rows_of, problem->variables, store);
    if (!store->failed) {
        find_switches(self);
        list_rows(self);
        lehr_lists_allocate(&self->rows_of, true, store);
    }
    if (store->failed) {
        lehr_polisher_free(self);
        return NULL;
    }
    list_rows(self);
    return self;
}

void lehr_polisher_free(lehr_polisher *self) {
    if (self)
        lehr_store_free(&self->store);
    free(self);
}

/* ---- The anneal. ---- */

static bool is_outside(const lehr_constrained *problem, int32_t row, double sum) {
    return !(sum >= problem->row_lower[row] - LEHR_ROW_TOLERANCE &&
             sum <= problem->row_upper[row] + LEHR_ROW_TOLERANCE);
}

static bool is_broken(const lehr_program *program, int32_t row) {
    return row < program->problem->rows && !program->has_free[row] &&
           is_outside(program->problem, row, program->held[row]);
}

typedef struct change {
    int32_t variable;
    double step; /* 1, -1, or 0 for no change */
} change;

static void apply(lehr_polisher *self, int32_t v, double step) {
    lehr_program *program = &self->program;
    self->x[v] += step;
    for (size_t i = self->rows_of.first[v]; i < self->rows_of.first[v + 1]; i++) {
        int32_t row = self->rows_of.index[i];
        self->broken -= is_broken(program, row);
        program->held[row] += step * self->rows_of.value[i];
        self->broken += is_broken(program, row);
    }
    program->lp.work += (double)lehr_list_length(&self->rows_of, v);
}

static bool can_step(const lehr_polisher *self, int32_t v, double step) {
    const lehr_constrained *problem = self->program.problem;
    return self->x[v] + step >= problem->lower[v] && self->x[v] + step <= problem->upper[v];
}

static change random_change(const lehr_polisher *self, lehr_random *random) {
    int32_t v = self->switches[lehr_random_below(random, (uint32_t)self->switch_count)];
    double step = lehr_random_below(random, 2) ? 1 : -1;
    return (change){v, can_step(self, v, step) ? step : -step};
}

/* A step the other way by another switch: a depot that opens in place of one that closes. */
static change random_partner(const lehr_polisher *self, lehr_random *random, change first) {
    enum { TRIES = 16 };
    for (int attempt = 0; attempt < TRIES; attempt++) {
        int32_t v = random_change(self, random).variable;
        if (v != first.variable && can_step(self, v, -first.step))
            return (change){v, -first.step};
    }
    return (change){first.variable, 0};
}

/* Keeps the present state as the best, unless rounding in the tableau has led it astray. */
static bool keep(lehr_polisher *self) {
    const lehr_constrained *problem = self->program.problem;
    lehr_program_store(&self->program, self->x);
    self->program.lp.work += (double)problem->first_entry[problem->rows];
    for (int32_t row = 0; row < problem->rows; row++)
        if (is_outside(problem, row, lehr_row_sum(problem, row, self->x)))
            return false;
    memcpy(self->best, self->x, (size_t)problem->variables * sizeof *self->x);
    return true;
}

static void anneal(lehr_polisher *self, uint64_t seed, double effort, lehr_halt halt,
                   double energy) {
    lehr_program *program = &self->program;
    lehr_random random;
    lehr_random_seed(&random, seed, LEHR_STREAM_MODEL);
    double best = energy, changes = 0, change_sum = 0, count = self->switch_count;
    double moves = count > 0 ? LEAST_MOVES + MOVES_PER_PAIR * count * count : 0;
    for (int64_t move = 0; (double)move < moves && program->lp.work < effort && !lehr_halted(halt);
         move++) {
        change first = random_change(self, &random), second = {first.variable, 0};
        apply(self, first.variable, first.step);
        if (self->broken || lehr_random_below(&random, 2))
            second = random_partner(self, &random, first);
        apply(self, second.variable, second.step);
        program->lp.work += MOVE_WORK;
        double left = 1 - fmax(program->lp.work / effort, (double)move / moves);
        double temperature = HOT_SHARE * fmax(left, 0) * change_sum / fmax(changes, 1);
        /* The Metropolis threshold is drawn first, so that the simplex can stop there. */
        double threshold = energy - temperature * lehr_log(1 - lehr_random_uniform(&random));
        bool sampling = changes < FIRST_SAMPLES;
        double next = INFINITY;
        if (!self->broken)
            next = lehr_program_solve(program, sampling ? INFINITY : threshold, effort, halt);
        if (sampling && isfinite(next) && next != energy) {
            changes++;
            change_sum += fabs(next - energy);
        }
        if (next > threshold) {
            apply(self, second.variable, -second.step);
            apply(self, first.variable, -first.step);
            continue;
        }
        energy = next;
        if (energy < best && keep(self))
            best = energy;
    }
}

lehr_polish_end lehr_polish(lehr_polisher *self, uint64_t seed, double effort, lehr_halt halt,
                            double *x, double *work) {
    lehr_program *program = &self->program;
    size_t bytes = (size_t)program->problem->variables * sizeof *x;
    memcpy(self->x, x, bytes);
    lehr_program_load(program, x);
    self->broken = 0;
    for (int32_t row = 0; row < program->problem->rows; row++)
        self->broken += is_broken(program, row);
    double energy = self->broken ? INFINITY : lehr_program_solve(program, INFINITY, effort, halt);
    bool found = isfinite(energy) && keep(self);
    if (found)
        anneal(self, seed, effort, halt, energy);
    *work = program->lp.work;
    if (lehr_halted(halt))
        return LEHR_POLISH_HALTED;
    if (found)
        memcpy(x, self->best, bytes);
    return found ? LEHR_POLISH_FOUND : LEHR_POLISH_FAILED;
}
