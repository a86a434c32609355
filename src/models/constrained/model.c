/* A model with constraints, as the engine sees it. A state is the value of each of the user's
 * variables; chains work on the presolved model. */
#include "models/constrained/presolve.h"
#include "models/constrained/tandem.h"
#include "models/constrained/traits.h"
#include "support/memory.h"

#include <stdlib.h>

typedef struct context {
    const lehr_constrained *problem;
    lehr_constrained oriented; /* a view of the problem, with the sense of this run */
    lehr_presolved *presolved;
    lehr_mip_search search;
    lehr_lineup lineup;
    bool exact; /* a walker's sums are the user's, with no rounding */

    /* After a halt no step will follow, so the search is given only the variables. */
    bool halted;
    lehr_constrained bare;
    size_t no_entries[2];
} context;

static lehr_score score_of(const lehr_constrained *problem, double sign, const double *x) {
    lehr_verdict verdict = lehr_constrained_judge(problem, x);
    return (lehr_score){.energy = isnan(verdict.objective) ? INFINITY : sign * verdict.objective,
                        .violation = verdict.violation};
}

static lehr_status score(const lehr_problem *base, const double *solution, size_t length,
                         lehr_score *result, lehr_error *error) {
    const lehr_constrained *problem = (const lehr_constrained *)base;
    if (lehr_constrained_check(problem, solution, length, error))
        return LEHR_ERROR_INPUT;
    *result = score_of(problem, 1, solution);
    return LEHR_OK;
}

/* ---- The context. ---- */

static void release(void *opaque) {
    context *self = opaque;
    lehr_mip_search_free(&self->search);
    lehr_presolved_free(self->presolved);
    free(self);
}

static bool has_whole_variables(const lehr_constrained *problem) {
    for (int32_t v = 0; v < problem->variables; v++)
        if (!problem->integer[v])
            return false;
    return true;
}

static bool has_exact_rows(const lehr_constrained *problem) {
    const double largest = 0x1p31; /* of a term, so that millions of them still sum exactly */
    for (size_t e = 0; e < problem->first_entry[problem->rows]; e++) {
        int32_t v = problem->term[e];
        double coefficient = problem->coefficient[e];
        if (v < 0 || coefficient != floor(coefficient) ||
            fabs(coefficient) * fmax(-problem->lower[v], problem->upper[v]) > largest)
            return false;
    }
    return true;
}

static bool init_search(context *self, const lehr_setup *setup) {
    const lehr_constrained *small = self->presolved->problem;
    if (!lehr_halted(setup->halt) &&
        lehr_mip_search_init(&self->search, small, setup, lehr_relaxation_effort(small, setup)))
        return true;
    self->halted = lehr_halted(setup->halt);
    if (!self->halted)
        return false;
    lehr_mip_search_free(&self->search);
    self->bare = (lehr_constrained){.variables = small->variables,
                                    .lower = small->lower,
                                    .upper = small->upper,
                                    .integer = small->integer,
                                    .first_entry = self->no_entries};
    static const int never;
    lehr_setup plain = {
        .seed = setup->seed, .sign = setup->sign, .plain = true, .halt = {&never, &never}};
    return lehr_mip_search_init(&self->search, &self->bare, &plain, 0);
}

static void describe(context *self, const lehr_setup *setup, lehr_traits *traits) {
    self->lineup = lehr_choose_partners(&self->search);
    lehr_describe_search(&self->search, setup, traits);
    traits->length = (size_t)self->problem->variables;
    traits->state_size = traits->length * sizeof(double);
    traits->pack_bytes = self->lineup.bytes + (double)traits->state_size;
    traits->integral = self->problem->integral;
    traits->whole = has_whole_variables(self->problem);
    if (self->halted)
        traits->floor = -INFINITY;
    else
        self->exact = traits->whole && has_exact_rows(self->problem);
}

static void *prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    context *self = lehr_alloc(1, sizeof *self);
    if (self) {
        self->problem = (const lehr_constrained *)base;
        self->oriented = *self->problem;
        self->oriented.base.maximize = setup->sign < 0;
        bool keep_all = setup->sampling || setup->plain || setup->has_start;
        self->presolved = lehr_presolve(&self->oriented, keep_all, setup->halt);
        if (self->presolved && init_search(self, setup)) {
            describe(self, setup, traits);
            return self;
        }
        release(self);
    }
    lehr_out_of_memory(error);
    return NULL;
}

static void warn_if_unbounded(const lehr_constrained *problem, const double *x,
                              lehr_fields *fields) {
    for (int32_t v = 0; v < problem->variables; v++)
        if (fabs(x[v]) >= LEHR_LARGEST_VALUE / 2 &&
            isinf(x[v] > 0 ? problem->upper[v] : problem->lower[v])) {
            lehr_add_text(fields, "warning", "%.200s has reached %g, so the model may be unbounded",
                          lehr_names_at(&problem->variable_names, v), x[v]);
            return;
        }
}

static void report(const void *opaque, const void *best, lehr_fields *fields) {
    const context *self = opaque;
    const lehr_form *form = &self->search.form;
    lehr_constrained_report(self->problem, best, fields);
    warn_if_unbounded(self->problem, best, fields);
    lehr_add_integer(fields, "violations", lehr_constrained_judge(self->problem, best).violated);
    lehr_add_integer(fields, "structure.fixed", self->presolved->fixed);
    lehr_add_integer(fields, "structure.defined", self->presolved->defined);
    lehr_add_integer(fields, "structure.dropped_rows", self->presolved->dropped_rows);
    lehr_add_integer(fields, "structure.cliques", self->presolved->cliques);
    lehr_add_integer(fields, "structure.one_hot", form->groups.count - form->groups.slacks);
    lehr_add_integer(fields, "structure.at_most_one", form->groups.slacks);
    lehr_add_integer(fields, "structure.permutations", form->groups.permutations);
    lehr_add_integer(fields, "structure.cardinalities", form->groups.cardinalities);
    lehr_add_integer(fields, "structure.colours",
                     self->lineup.kind[0] == &lehr_colouring
                         ? (int64_t)lehr_list_length(&form->groups.members, 0)
                         : 0);
    lehr_add_integer(fields, "structure.weighted_rows", form->weighted_rows);
    lehr_add_integer(fields, "structure.priced_rows", self->search.priced_rows);
}

/* ---- States. ---- */

/* Gives the search's variables their values in a state, or leaves all open if that is NULL. */
static void restrict_state(const context *self, const double *state, double *x) {
    const lehr_form *form = &self->search.form;
    for (int32_t v = 0; v < form->variables; v++) {
        x[v] = state && v < form->problem->variables ? state[self->presolved->original[v]] : NAN;
        if (!isnan(x[v]))
            x[v] = fmin(fmax(form->variable[v].integer ? round(x[v]) : x[v], form->bounds[v].lower),
                        form->bounds[v].upper);
    }
}

static lehr_status encode(const void *opaque, const double *solution, size_t length, void *state,
                          lehr_error *error) {
    const context *self = opaque;
    if (lehr_constrained_take_start(self->problem, solution, length, state, error))
        return LEHR_ERROR_INPUT;
    double *x = lehr_alloc((size_t)self->search.form.variables, sizeof *x);
    if (!x)
        return lehr_out_of_memory(error);
    lehr_random random;
    lehr_random_seed(&random, self->search.seed, LEHR_STREAM_MODEL + 1);
    restrict_state(self, state, x);
    lehr_complete_state(&self->search, &random, x);
    lehr_postsolve(self->presolved, x, state);
    free(x);
    return LEHR_OK;
}

static void decode(const void *opaque, const void *state, double *solution) {
    const context *self = opaque;
    for (int32_t v = 0; v < self->problem->variables; v++)
        solution[v] = ((const double *)state)[v];
}

static lehr_status evaluate(const void *opaque, const void *state, lehr_score *result,
                            lehr_error *error) {
    (void)error;
    const context *self = opaque;
    *result = score_of(self->problem, self->search.form.sign, state);
    return LEHR_OK;
}

static void archive_state(const void *opaque, void *state, lehr_archive *archive) {
    const context *self = opaque;
    size_t length = (size_t)self->problem->variables;
    LEHR_ARCHIVE_ARRAY(archive, (double *)state, length);
    if (lehr_loading(archive))
        lehr_archive_require(archive, !lehr_constrained_check(self->problem, state, length, NULL));
}

/* ---- Packs, of one chain. ---- */

typedef struct pack {
    const context *context;
    lehr_tandem tandem;
    /* The last best score that a walker claimed, what it proved to be, and room for its state. */
    lehr_score claimed, proved;
    double *state;
} pack;

static void pack_free(void *opaque) {
    lehr_tandem_free(&((pack *)opaque)->tandem);
    free(((pack *)opaque)->state);
    free(opaque);
}

static void *pack_new(const void *opaque, int first, int count) {
    (void)count;
    pack *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->context = opaque;
    self->claimed = LEHR_UNSCORED;
    self->state = lehr_alloc((size_t)self->context->problem->variables, sizeof *self->state);
    if (self->state && lehr_tandem_init(&self->tandem, &self->context->search,
                                        self->context->lineup, (uint64_t)first))
        return self;
    pack_free(self);
    return NULL;
}

static void start(void *opaque, uint64_t anneal, const void *state) {
    pack *self = opaque;
    if (anneal > 0) {
        lehr_tandem_next_anneal(&self->tandem);
        return;
    }
    restrict_state(self->context, state, lehr_tandem_state(&self->tandem));
    lehr_tandem_begin(&self->tandem, state != NULL);
}

static lehr_outcome advance(void *opaque, lehr_slice *slice) {
    return lehr_tandem_advance(&((pack *)opaque)->tandem, slice);
}

static void get(void *opaque, int chain, bool best, void *state) {
    (void)chain;
    pack *self = opaque;
    const double *x =
        best ? lehr_tandem_leader(&self->tandem)->best_x : lehr_tandem_state(&self->tandem);
    lehr_postsolve(self->context->presolved, x, state);
}

/* A state that only rounding makes feasible must not displace one that really is. */
static void measure(void *opaque, lehr_score *now, lehr_score *best) {
    pack *self = opaque;
    const context *shared = self->context;
    *now = lehr_tandem_score(&self->tandem);
    *best = lehr_tandem_leader(&self->tandem)->best;
    if (shared->exact || best->violation > 0)
        return;
    if (best->energy != self->claimed.energy || self->claimed.violation > 0) {
        get(self, 0, true, self->state);
        self->claimed = *best;
        self->proved = score_of(shared->problem, shared->search.form.sign, self->state);
    }
    *best = self->proved;
    if (shared->halted)
        *now = self->proved;
}

static void put(void *opaque, int chain, const void *state, lehr_score known) {
    (void)chain, (void)known;
    pack *self = opaque;
    restrict_state(self->context, state, lehr_tandem_state(&self->tandem));
    lehr_tandem_move(&self->tandem);
}

static void archive_pack(void *opaque, lehr_archive *archive) {
    lehr_tandem_archive(&((pack *)opaque)->tandem, archive);
}

const lehr_model lehr_constrained_model = {
    .name = "constrained",
    .destroy = lehr_constrained_destroy,
    .fingerprint = lehr_constrained_fingerprint,
    .prepare = prepare,
    .release = release,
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
    .workings = 3,
    .either_sense = true,
    .open_starts = true,
    .score = score,
    .encode = encode,
    .decode = decode,
    .report = report,
};
