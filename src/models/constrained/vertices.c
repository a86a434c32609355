/* The partner that polishes the chain's best state: it moves the reals to their best vertex, and
 * anneals the integers that they depend on. */
#include "models/constrained/partner.h"
#include "models/constrained/polish.h"

#include <string.h>

/* The polisher's looks at a coefficient take about half as long as a step. */
static const double LOOKS_A_STEP = 2;
/* A call gets the steps that have been saved up since the last. Long ones grow with the run, up to
 * what still fits between the engine's halts; a short one answers a rival's new best state. */
static const double SHORT_CALL_EACH = 200; /* for each entry */
static const double LONG_CALL_SHARE = 0.3; /* of all steps so far */
static const double MOST_CALL = 1e8;

typedef struct vertices {
    lehr_partner base;
    lehr_polisher *polisher;
    double *x;
    uint64_t last_call, next_look; /* in work */
    bool succeeded;                /* the last call */
} vertices;

static double bytes(const lehr_mip_search *search) {
    return lehr_polisher_bytes(search->form.problem);
}

static bool suits(const lehr_mip_search *search) {
    return bytes(search) > 0;
}

static void init(lehr_partner *partner) {
    vertices *self = (vertices *)partner;
    const lehr_form *form = &partner->search->form;
    LEHR_TAKE(&partner->walker.store, self->x, form->variables);
    self->polisher = lehr_polisher_new(form->problem, form->sign);
    partner->walker.store.failed |= !self->polisher;
}

static void release(lehr_partner *partner) {
    vertices *self = (vertices *)partner;
    if (self->polisher)
        lehr_polisher_free(self->polisher);
}

/* Takes the work that it uses from *effort. */
static lehr_polish_end polish_from(vertices *self, const double *start, lehr_random *random,
                                   double *effort, lehr_halt halt) {
    memcpy(self->x, start, (size_t)self->base.search->form.problem->variables * sizeof *self->x);
    double used = 0;
    lehr_polish_end end =
        lehr_polish(self->polisher, lehr_random_bits(random), *effort, halt, self->x, &used);
    *effort -= used;
    return end;
}

/* It starts from the best state. If that is its own, then half of the time it first tries wherever
 * the rival is now. */
static bool call(vertices *self, const lehr_turn *turn) {
    const lehr_mip_search *search = self->base.search;
    lehr_mip_walker *walker = &self->base.walker;
    lehr_random random = self->base.random; /* a halted call must leave no trace */
    size_t variables = (size_t)search->form.problem->variables;
    double effort = LOOKS_A_STEP * (double)(walker->work - self->last_call);
    bool leads = lehr_better(walker->best, turn->rival->best);
    lehr_polish_end end = LEHR_POLISH_FAILED;
    if (leads && lehr_random_below(&random, 2))
        end = polish_from(self, turn->rival->x, &random, &effort, turn->halt);
    if (end == LEHR_POLISH_FAILED)
        end = polish_from(self, leads ? walker->best_x : turn->rival->best_x, &random, &effort,
                          turn->halt);
    if (end == LEHR_POLISH_HALTED)
        return false;
    self->base.random = random;
    if (end == LEHR_POLISH_FOUND) {
        memcpy(walker->x, self->x, variables * sizeof *self->x);
        for (size_t slack = variables; slack < (size_t)search->form.variables; slack++)
            walker->x[slack] = NAN;
        lehr_complete_state(search, &self->base.random, walker->x);
        lehr_refresh(walker);
    }
    self->last_call = walker->work;
    self->succeeded = end == LEHR_POLISH_FOUND;
    return true;
}

static bool call_is_due(const vertices *self, const lehr_turn *turn) {
    const lehr_mip_walker *walker = &self->base.walker;
    double saved = (double)(walker->work - self->last_call);
    return saved > fmin(MOST_CALL / 2, LONG_CALL_SHARE * (double)walker->work) ||
           (self->succeeded && lehr_better(turn->rival->best, walker->best));
}

static bool take_turn(lehr_partner *partner, const lehr_turn *turn) {
    vertices *self = (vertices *)partner;
    lehr_mip_walker *walker = &partner->walker;
    double short_call = fmin(MOST_CALL / 2, SHORT_CALL_EACH * partner->search->form.size);
    while (walker->work < turn->until) {
        if (walker->work >= self->next_look) {
            if (call_is_due(self, turn) && !call(self, turn))
                return false;
            self->next_look = walker->work + (uint64_t)short_call;
        }
        walker->work = turn->until < self->next_look ? turn->until : self->next_look;
    }
    return true;
}

static void archive(lehr_partner *partner, lehr_archive *archive) {
    vertices *self = (vertices *)partner;
    lehr_archive_flag(archive, &self->succeeded);
    LEHR_ARCHIVE(archive, self->next_look);
    LEHR_ARCHIVE(archive, self->last_call);
    lehr_archive_require(archive, (double)(partner->walker.work - self->last_call) <= MOST_CALL);
}

const lehr_partner_kind lehr_vertices = {
    .size = sizeof(vertices),
    .suits = suits,
    .if_behind = 0.1,
    .if_level = 0.5,
    .if_ahead = 0.85,
    .init = init,
    .take_turn = take_turn,
    .archive = archive,
    .bytes = bytes,
    .release = release,
};
