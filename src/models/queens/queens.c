/* n queens as a model. A state is each row's column. */
#include "models/assignment/permutation.h"
#include "models/queens/board.h"
#include "support/maths.h"
#include "support/memory.h"

#include <lehr/queens.h>
#include <stdlib.h>

typedef struct queens {
    lehr_problem base;
    int32_t n;
    int first;
} queens;

typedef struct context {
    const queens *problem;
    uint64_t seed;
    bool greedy, anywhere;
} context;

typedef struct pack {
    lehr_board *board;
    bool leads; /* it is the first chain */
} pack;

static void destroy(lehr_problem *problem) {
    free(problem);
}

static void fingerprint(const lehr_problem *problem, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, ((const queens *)problem)->n);
}

/* The pairs that share a line, where a queen's line is its column plus `slope` times its row. A
 * line's first queen is marked in a bit, which is all that most lines need and stays in the cache.
 */
static lehr_status count_pairs(const int32_t *column, int32_t n, int slope, int64_t *pairs,
                               lehr_error *error) {
    size_t lines = 2 * (size_t)n;
    uint64_t *taken = calloc(lines / 64 + 1, sizeof *taken);
    int32_t *others = calloc(lines, sizeof *others);
    bool allocated = taken && others;
    for (int32_t row = 0; allocated && row < n; row++) {
        int32_t line = column[row] + (slope < 0 ? n - row : slope * row);
        uint64_t bit = UINT64_C(1) << (line & 63);
        if (taken[line >> 6] & bit)
            *pairs += ++others[line];
        taken[line >> 6] |= bit;
    }
    free(taken);
    free(others);
    return allocated ? LEHR_OK : lehr_out_of_memory(error);
}

static lehr_status score_columns(const int32_t *column, int32_t n, lehr_score *score,
                                 lehr_error *error) {
    int64_t pairs = 0;
    lehr_status status = LEHR_OK;
    for (int slope = -1; slope <= 1 && !status; slope++)
        status = count_pairs(column, n, slope, &pairs, error);
    *score = (lehr_score){.energy = (double)pairs, .violation = (double)pairs};
    return status;
}

static lehr_status score(const lehr_problem *base, const double *solution, size_t length,
                         lehr_score *result, lehr_error *error) {
    const queens *problem = (const queens *)base;
    int32_t *column = lehr_alloc((size_t)problem->n, sizeof *column);
    if (!column)
        return lehr_out_of_memory(error);
    lehr_status status =
        lehr_read_places(solution, length, problem->n, problem->first, "column", column, error);
    if (!status)
        status = score_columns(column, problem->n, result, error);
    free(column);
    return status;
}

static void *prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    const queens *problem = (const queens *)base;
    context *run = lehr_alloc(1, sizeof *run);
    if (!run) {
        lehr_out_of_memory(error);
        return NULL;
    }
    *run = (context){problem, setup->seed, !setup->plain && !setup->sampling, setup->sampling};
    size_t n = (size_t)problem->n;
    traits->state_size = n * sizeof(int32_t);
    traits->length = n;
    traits->pack_bytes = (double)n * LEHR_BOARD_BYTES;
    traits->sweep = n;
    traits->population.most = n > 1000 ? 1 : 0; /* a large board is nearly all set-up */
    /* A run ends at the first solution, so this is spent only where there is none. */
    traits->steps = n < 4 ? 100 : 10000000 + 1000 * n;
    traits->step_seconds = 2e-8;
    /* A swap that adds an attack finds about n places, so the heat that a board bears falls. */
    traits->temperature.hot = 0.9 / lehr_log((double)n + 8);
    traits->temperature.cold = 0.7 * traits->temperature.hot;
    /* Small boards have traps, which only a fresh start leaves quickly. */
    if (!run->anywhere)
        traits->anneal.shortest = traits->anneal.ample = 2000 + 200 * (double)n;
    traits->floor = 0;
    traits->reversible = run->anywhere;
    traits->whole = traits->integral = true;
    return run;
}

static lehr_status encode(const void *user, const double *solution, size_t length, void *state,
                          lehr_error *error) {
    const queens *problem = ((const context *)user)->problem;
    return lehr_read_permutation(solution, length, problem->n, problem->first, "column", state,
                                 error);
}

static void decode(const void *user, const void *state, double *solution) {
    const queens *problem = ((const context *)user)->problem;
    lehr_write_places(state, problem->n, problem->first, solution);
}

static lehr_status evaluate(const void *user, const void *state, lehr_score *result,
                            lehr_error *error) {
    return score_columns(state, ((const context *)user)->problem->n, result, error);
}

static void archive_state(const void *user, void *state, lehr_archive *archive) {
    lehr_archive_permutation(archive, state, ((const context *)user)->problem->n);
}

static void *pack_new(const void *user, int first, int count) {
    (void)count;
    const context *run = user;
    pack *chain = lehr_alloc(1, sizeof *chain);
    lehr_board *board = chain ? lehr_board_new(run->problem->n) : NULL;
    if (!board) {
        free(chain);
        return NULL;
    }
    *chain = (pack){board, first == 0};
    board->anywhere = run->anywhere;
    board->greedy = run->greedy;
    lehr_random_seed(&board->random, run->seed, (uint64_t)first);
    return chain;
}

static void pack_free(void *user) {
    lehr_board_free(((pack *)user)->board);
    free(user);
}

static void put(void *user, int chain, const void *state, lehr_score known) {
    (void)chain, (void)known;
    lehr_board_put(((pack *)user)->board, state);
}

static void start(void *user, uint64_t anneal, const void *state) {
    const pack *chain = user;
    lehr_board *board = chain->board;
    if (anneal == 0 && state)
        lehr_board_put(board, state);
    else
        lehr_board_restart(board, anneal == 0 && chain->leads);
}

static lehr_outcome advance(void *user, lehr_slice *slice) {
    return lehr_board_advance(((pack *)user)->board, slice);
}

static void measure(void *user, lehr_score *now, lehr_score *best) {
    int64_t attacks = ((pack *)user)->board->attacks;
    *now = *best = (lehr_score){.energy = (double)attacks, .violation = (double)attacks};
}

static void get(void *user, int chain, bool best, void *state) {
    (void)chain, (void)best;
    lehr_board_get(((pack *)user)->board, state);
}

static void archive_pack(void *user, lehr_archive *archive) {
    lehr_board_archive(((pack *)user)->board, archive);
}

static const lehr_model model = {
    .name = "queens",
    .destroy = destroy,
    .fingerprint = fingerprint,
    .score = score,
    .prepare = prepare,
    .release = free,
    .encode = encode,
    .decode = decode,
    .evaluate = evaluate,
    .archive_state = archive_state,
    .pack_new = pack_new,
    .pack_free = pack_free,
    .start = start,
    .advance = advance,
    .measure = measure,
    .get = get,
    .put = put,
    .archive_pack = archive_pack,
    .workings = 2,
};

lehr_problem *lehr_queens(size_t n, int first, lehr_error *error) {
    if (n < 1 || n > LEHR_MAX_QUEENS) {
        lehr_fail(error, LEHR_ERROR_USAGE, "the number of queens must be from 1 to %d, not %zu",
                  LEHR_MAX_QUEENS, n);
        return NULL;
    }
    if (first != 0 && first != 1) {
        lehr_fail(error, LEHR_ERROR_USAGE, "columns are numbered from 0 or 1, not from %d", first);
        return NULL;
    }
    queens *problem = lehr_alloc(1, sizeof *problem);
    if (!problem) {
        lehr_out_of_memory(error);
        return NULL;
    }
    *problem = (queens){{.model = &model}, (int32_t)n, first};
    return &problem->base;
}
