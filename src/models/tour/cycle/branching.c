#include "models/tour/cycle/branching.h"

#include "models/tour/cycle/activity.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Contradictions between restarts, times Luby's sequence (Luby, Sinclair and Zuckerman, 1993). */
enum { RESTART_UNIT = 64 };
/* Half the clauses go when there are this many, and then this many more may be kept. */
enum { FIRST_CLAUSES = 2000, MORE_CLAUSES = 100 };
enum { MOST_GLUE = 63, NO_CLAUSE = -1, MOST_WORDS = 1 << 25 };
enum { CLAUSE_WORK = 3, HEAP_WORK = 12 };

/* One of its literals holds in every cycle. A literal is twice an edge, plus its value. */
typedef struct clause {
    int32_t size;
    int32_t glue;    /* the levels that it spanned; few are best (Audemard and Simon, 2009) */
    int32_t next[2]; /* among the clauses that watch each of the first two literals */
    int32_t literals[];
} clause;
enum { HEADER_WORDS = sizeof(clause) / sizeof(int32_t) };

struct lehr_branching {
    lehr_deduction *known;
    lehr_activity activity;
    uint8_t *phases; /* the value that each edge last had */

    int32_t *words; /* the clauses, end to end */
    size_t used, capacity;
    int32_t *watchers; /* the first for each literal */
    int32_t clauses, most_clauses;

    int32_t until_restart;
    uint32_t luby_index, luby_term;

    /* For learning. */
    bool *seen, *level_seen;
    int32_t *causes, *learnt, learnt_size;
};

static clause *clause_at(const lehr_branching *self, size_t at) {
    return (clause *)(self->words + at);
}

static bool holds(const lehr_deduction *known, int32_t literal) {
    return known->values[literal >> 1] == (literal & 1);
}

static bool fails(const lehr_deduction *known, int32_t literal) {
    return holds(known, literal ^ 1);
}

/* The literal that an edge's present value makes false. */
static int32_t denial(const lehr_deduction *known, int32_t edge) {
    return 2 * edge + (known->values[edge] ^ 1);
}

static bool imply(lehr_deduction *known, int32_t literal, lehr_reason reason) {
    return lehr_imply(known, literal >> 1, (lehr_edge_value)(literal & 1), reason);
}

/* ---- Clauses. ---- */

static void watch(lehr_branching *self, int32_t at, int side) {
    clause *own = clause_at(self, (size_t)at);
    own->next[side] = self->watchers[own->literals[side]];
    self->watchers[own->literals[side]] = at;
}

/* Finds each clause that watches a failed literal another to watch, or else uses it. */
static bool visit_watchers(lehr_branching *self, int32_t failed) {
    lehr_deduction *known = self->known;
    for (int32_t *link = &self->watchers[failed]; *link != NO_CLAUSE;) {
        int32_t at = *link;
        clause *own = clause_at(self, (size_t)at);
        int side = own->literals[1] == failed;
        int32_t other = own->literals[!side], k = 2;
        known->work += CLAUSE_WORK;
        if (holds(known, other)) {
            link = &own->next[side];
            continue;
        }
        while (k < own->size && fails(known, own->literals[k]))
            k++;
        known->work += (uint64_t)k / 2;
        if (k < own->size) {
            own->literals[side] = own->literals[k];
            own->literals[k] = failed;
            *link = own->next[side];
            watch(self, at, side);
        } else if (imply(known, other, (lehr_reason){LEHR_LEARNT, at})) {
            link = &own->next[side];
        } else {
            return false;
        }
    }
    return true;
}

static size_t words_of(const clause *own) {
    return HEADER_WORDS + (size_t)own->size;
}

static void clear_watchers(lehr_branching *self) {
    for (int32_t literal = 0; literal < 2 * self->known->edge_count; literal++)
        self->watchers[literal] = NO_CLAUSE;
}

/* Drops the half with the most glue, and among equals the oldest. No choice may stand. */
static void forget_clauses(lehr_branching *self) {
    int32_t doomed[MOST_GLUE + 1] = {0}, left = self->clauses / 2;
    for (size_t at = 0; at < self->used; at += words_of(clause_at(self, at)))
        doomed[clause_at(self, at)->glue]++;
    self->clauses -= left;
    for (int glue = MOST_GLUE; glue >= 0; glue--) {
        doomed[glue] = doomed[glue] < left ? doomed[glue] : left;
        left -= doomed[glue];
    }
    clear_watchers(self);
    size_t kept = 0;
    for (size_t at = 0, words; at < self->used; at += words) {
        const clause *own = clause_at(self, at);
        words = words_of(own);
        if (doomed[own->glue]-- > 0)
            continue;
        memmove(self->words + kept, own, words * sizeof *self->words);
        watch(self, (int32_t)kept, 0);
        watch(self, (int32_t)kept, 1);
        kept += words;
    }
    self->used = kept;
    self->most_clauses += MORE_CLAUSES;
}

/* ---- Learning. ---- */

static int32_t find_causes(lehr_branching *self, int32_t edge, lehr_reason reason, int32_t before) {
    if (reason.rule != LEHR_LEARNT)
        return lehr_explain(self->known, edge, reason, before, self->causes);
    const clause *own = clause_at(self, (size_t)reason.at);
    int32_t count = 0;
    for (int32_t k = 0; k < own->size; k++)
        if (own->literals[k] >> 1 != edge)
            self->causes[count++] = own->literals[k] >> 1;
    self->known->work += (uint64_t)count;
    return count;
}

static int32_t causes_of(lehr_branching *self, int32_t edge) {
    const lehr_cycle_edge *own = &self->known->edges[edge];
    return find_causes(self, edge, own->reason, own->position);
}

/* Adds the causes from earlier levels to the clause. Returns how many new ones this level has. */
static int32_t note_causes(lehr_branching *self, int32_t count) {
    lehr_deduction *known = self->known;
    int32_t recent = 0;
    for (int32_t k = 0; k < count; k++) {
        int32_t edge = self->causes[k], level = known->edges[edge].level;
        if (self->seen[edge] || level == 0)
            continue;
        self->seen[edge] = true;
        lehr_activity_bump(&self->activity, edge);
        known->work += CLAUSE_WORK;
        if (level == known->level)
            recent++;
        else
            self->learnt[self->learnt_size++] = denial(known, edge);
    }
    return recent;
}

/* Replaces this level's edges by their causes until only one is left, which becomes the first. */
static void trace_clash(lehr_branching *self) {
    const lehr_deduction *known = self->known;
    int32_t count = find_causes(self, known->clash, known->clash_reason, known->given);
    self->causes[count++] = known->clash;
    self->learnt_size = 1;
    int32_t recent = note_causes(self, count);
    for (const int32_t *edge = known->trail + known->given - 1;; edge--) {
        if (!self->seen[*edge])
            continue;
        self->seen[*edge] = false;
        self->learnt[0] = denial(known, *edge);
        if (--recent == 0)
            return;
        recent += note_causes(self, causes_of(self, *edge));
    }
}

static bool follows_from_the_rest(lehr_branching *self, int32_t edge) {
    const lehr_cycle_edge *edges = self->known->edges;
    if (edges[edge].reason.rule == LEHR_CHOSEN)
        return false;
    for (int32_t k = causes_of(self, edge); k-- > 0;)
        if (!self->seen[self->causes[k]] && edges[self->causes[k]].level > 0)
            return false;
    return true;
}

static void exchange(int32_t *a, int32_t *b) {
    int32_t held = *a;
    *a = *b;
    *b = held;
}

static void shorten_learnt(lehr_branching *self) {
    int32_t kept = 1;
    for (int32_t k = 1; k < self->learnt_size; k++)
        if (!follows_from_the_rest(self, self->learnt[k] >> 1))
            exchange(&self->learnt[kept++], &self->learnt[k]);
    for (int32_t k = 1; k < self->learnt_size; k++)
        self->seen[self->learnt[k] >> 1] = false;
    self->learnt_size = kept;
}

static int32_t learnt_level(const lehr_branching *self, int32_t k) {
    return self->known->edges[self->learnt[k] >> 1].level;
}

static int32_t learnt_glue(lehr_branching *self) {
    int32_t glue = 0;
    for (int32_t k = 0; k < self->learnt_size; k++) {
        glue += !self->level_seen[learnt_level(self, k)];
        self->level_seen[learnt_level(self, k)] = true;
    }
    for (int32_t k = 0; k < self->learnt_size; k++)
        self->level_seen[learnt_level(self, k)] = false;
    return glue < MOST_GLUE ? glue : MOST_GLUE;
}

/* It watches the two literals that failed last. False if out of memory. */
static bool keep_learnt(lehr_branching *self) {
    size_t at = self->used, size = (size_t)self->learnt_size;
    if (!LEHR_RESERVE(self->words, self->capacity, at + HEADER_WORDS + size))
        return false;
    for (int32_t k = 2; k < self->learnt_size; k++)
        if (learnt_level(self, k) > learnt_level(self, 1))
            exchange(&self->learnt[1], &self->learnt[k]);
    clause *own = clause_at(self, at);
    *own = (clause){.size = self->learnt_size, .glue = learnt_glue(self)};
    memcpy(own->literals, self->learnt, size * sizeof *self->learnt);
    watch(self, (int32_t)at, 0);
    watch(self, (int32_t)at, 1);
    self->used += words_of(own);
    self->clauses++;
    return true;
}

static void go_back(lehr_branching *self, int32_t level) {
    lehr_deduction *known = self->known;
    while (known->given > 0 && known->edges[known->trail[known->given - 1]].level > level) {
        int32_t edge = known->trail[known->given - 1];
        self->phases[edge] = known->values[edge];
        lehr_activity_offer(&self->activity, edge);
        lehr_retract(known);
    }
    known->level = level;
}

static lehr_finding learn(lehr_branching *self) {
    if (self->known->level == 0)
        return LEHR_NO_CYCLE;
    if (self->used > MOST_WORDS)
        return LEHR_GAVE_UP;
    trace_clash(self);
    shorten_learnt(self);
    lehr_reason reason = {LEHR_LEARNT, (int32_t)self->used};
    if (self->learnt_size > 1 && !keep_learnt(self))
        return LEHR_NO_MEMORY;
    go_back(self, self->learnt_size > 1 ? learnt_level(self, 1) : 0);
    imply(self->known, self->learnt[0], reason);
    lehr_activity_decay(&self->activity);
    self->until_restart--;
    return LEHR_SEARCHING;
}

/* ---- Choosing. ---- */

/* Luby's sequence comes from Knuth's "reluctant doubling". */
static void restart(lehr_branching *self) {
    go_back(self, 0);
    if (self->clauses >= self->most_clauses)
        forget_clauses(self);
    if ((self->luby_index & -self->luby_index) == self->luby_term) {
        self->luby_index++;
        self->luby_term = 1;
    } else {
        self->luby_term *= 2;
    }
    self->until_restart = RESTART_UNIT * (int32_t)self->luby_term;
}

static void choose(lehr_branching *self) {
    lehr_deduction *known = self->known;
    int32_t edge = lehr_activity_take(&self->activity);
    known->work += HEAP_WORK;
    if (known->values[edge] != LEHR_EDGE_OPEN)
        return;
    known->level++;
    imply(known, 2 * edge + self->phases[edge], (lehr_reason){LEHR_CHOSEN, 0});
}

lehr_finding lehr_branching_step(lehr_branching *self) {
    lehr_deduction *known = self->known;
    if (known->drawn < known->given) {
        int32_t failed = denial(known, known->trail[known->drawn]);
        if (!lehr_deduce(known) || !visit_watchers(self, failed))
            return learn(self);
    } else if (known->given == known->edge_count) {
        return LEHR_CYCLE_FOUND;
    } else if (self->until_restart <= 0) {
        restart(self);
    } else {
        choose(self);
    }
    return LEHR_SEARCHING;
}

/* ---- Making. ---- */

lehr_branching *lehr_branching_new(lehr_deduction *known, lehr_random *random) {
    size_t edges = (size_t)known->edge_count;
    lehr_branching *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    *self = (lehr_branching){.known = known,
                             .most_clauses = FIRST_CLAUSES,
                             .until_restart = RESTART_UNIT,
                             .luby_index = 1,
                             .luby_term = 1};
    self->phases = lehr_alloc(edges, sizeof *self->phases); /* all in, which decides the most */
    self->watchers = lehr_alloc_raw(2 * edges, sizeof *self->watchers);
    self->seen = lehr_alloc(edges, sizeof *self->seen);
    self->level_seen = lehr_alloc(edges + 1, sizeof *self->level_seen);
    self->causes = lehr_alloc_raw(edges, sizeof *self->causes);
    self->learnt = lehr_alloc_raw(edges, sizeof *self->learnt);
    if (!self->phases || !self->watchers || !self->seen || !self->level_seen || !self->causes ||
        !self->learnt || !lehr_activity_init(&self->activity, known->edge_count, random)) {
        lehr_branching_free(self);
        return NULL;
    }
    clear_watchers(self);
    return self;
}

void lehr_branching_free(lehr_branching *self) {
    if (!self)
        return;
    lehr_activity_free(&self->activity);
    free(self->phases);
    free(self->words);
    free(self->watchers);
    free(self->seen);
    free(self->level_seen);
    free(self->causes);
    free(self->learnt);
    free(self);
}
