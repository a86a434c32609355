#include "models/tour/cycle/narrow.h"

#include "models/tour/cycle/elimination.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* A pattern has four bits for each port: the port at which its path ends, or one of these. */
enum { UNUSED = LEHR_WIDEST_PART, PASSED, PORT_BITS = 4, PORT_MASK = 15 };
_Static_assert(PASSED == PORT_MASK, "a port's state has four bits");
#define HIGH_BITS UINT64_C(0x8888888888888888)
enum { HIGH_BIT = 8 };

/* All tables take 128 MB at most, and one is rehashed within milliseconds. */
enum { MOST_ROWS = 1 << 23, MOST_IN_A_TABLE = 1 << 18, FIRST_SLOTS = 16 };
enum { PAIRS_A_WORK = 3, ROW_WORK = 30, TABLE_WORK = 100 };

typedef struct row {
    uint64_t pattern;
    uint32_t from[2]; /* a row of each half's table */
} row;

typedef struct table {
    uint32_t first, end;
    uint32_t chosen; /* the row that the cycle uses, plus 1; or 0 */
} table;

/* The ports of two halves together are called joints. The first are the merged part's ports. */
typedef struct merger {
    int outer; /* the half with the larger table, whose rows are taken one at a time */
    int8_t joint_of[2][LEHR_WIDEST_PART];
    /* Degrees are packed like patterns. Adding these sets the high bit of a degree that is too
     * high, and of one that is high enough. */
    uint64_t above, enough;
    uint32_t next; /* of the outer rows */
} merger;

struct lehr_narrow {
    lehr_deduction *known;
    lehr_elimination plan;
    table *tables; /* one for each part */
    int32_t part;  /* whose table is being filled */
    bool merging;
    merger merger;

    row *rows;
    uint64_t *degrees; /* of the inner half's rows */
    uint32_t *slots;   /* a hash table of the part's rows, plus 1 */
    size_t row_count, slot_count, row_capacity, degree_capacity, slot_capacity;
};

static int state_at(uint64_t pattern, int port) {
    return (int)(pattern >> PORT_BITS * port & PORT_MASK);
}

static uint64_t at_port(int value, int port) {
    return (uint64_t)value << PORT_BITS * port;
}

/* ---- Tables. ---- */

static uint32_t *slot_of(const lehr_narrow *self, uint64_t pattern) {
    size_t at = (size_t)(pattern * UINT64_C(0x9e3779b97f4a7c15) >> 40); /* Fibonacci hashing */
    for (;; at++) {
        uint32_t *slot = &self->slots[at & (self->slot_count - 1)];
        if (*slot == 0 || self->rows[*slot - 1].pattern == pattern)
            return slot;
    }
}

static bool rehash(lehr_narrow *self, size_t slots) {
    if (!LEHR_RESERVE(self->slots, self->slot_capacity, slots))
        return false;
    self->slot_count = slots;
    memset(self->slots, 0, slots * sizeof *self->slots);
    for (uint32_t r = self->tables[self->part].first; r < self->row_count; r++)
        *slot_of(self, self->rows[r].pattern) = r + 1;
    return true;
}

static bool open_table(lehr_narrow *self) {
    self->tables[self->part].first = self->tables[self->part].end = (uint32_t)self->row_count;
    self->known->work += TABLE_WORK;
    return rehash(self, FIRST_SLOTS);
}

static lehr_finding add_row(lehr_narrow *self, row made) {
    uint32_t *slot = slot_of(self, made.pattern);
    if (*slot)
        return LEHR_SEARCHING;
    table *own = &self->tables[self->part];
    if (self->row_count == MOST_ROWS || own->end - own->first == MOST_IN_A_TABLE)
        return LEHR_GAVE_UP;
    if (!LEHR_RESERVE(self->rows, self->row_capacity, self->row_count + 1))
        return LEHR_NO_MEMORY;
    self->rows[self->row_count++] = made;
    *slot = own->end = (uint32_t)self->row_count;
    bool crowded = 2 * (size_t)(own->end - own->first) > self->slot_count;
    return !crowded || rehash(self, 2 * self->slot_count) ? LEHR_SEARCHING : LEHR_NO_MEMORY;
}

/* In a part of one edge, the path from each port ends at the other. */
static const uint64_t TAKEN = 1, LEFT_OUT = UNUSED | UNUSED << PORT_BITS;

static lehr_finding tabulate_edge(lehr_narrow *self) {
    lehr_edge_value value = self->known->values[self->part];
    lehr_finding finding = open_table(self) ? LEHR_SEARCHING : LEHR_NO_MEMORY;
    if (finding == LEHR_SEARCHING && value != LEHR_EDGE_OUT)
        finding = add_row(self, (row){.pattern = TAKEN});
    if (finding == LEHR_SEARCHING && value == LEHR_EDGE_OPEN)
        finding = add_row(self, (row){.pattern = LEFT_OUT});
    self->part++;
    return finding;
}

/* Follows the rows from which a cycle was made, down to its edges. */
static void choose_edges(lehr_narrow *self, row cycle) {
    for (int32_t number = self->part; number >= 0; number--) {
        const lehr_part *part = &self->plan.parts[number];
        uint32_t chosen = self->tables[number].chosen;
        if (number < self->part && !chosen)
            continue;
        row own = chosen ? self->rows[chosen - 1] : cycle;
        if (part->halves[0] != LEHR_NO_PART)
            for (int half = 0; half < 2; half++)
                self->tables[part->halves[half]].chosen = own.from[half] + 1;
        else if (own.pattern == TAKEN)
            self->known->values[number] = LEHR_EDGE_IN;
    }
}

/* ---- Merging two parts. ---- */

static const lehr_part *half_of(const lehr_narrow *self, int half) {
    return &self->plan.parts[self->plan.parts[self->part].halves[half]];
}

static table table_of(const lehr_narrow *self, int half) {
    return self->tables[self->plan.parts[self->part].halves[half]];
}

static uint64_t degrees_of(const lehr_narrow *self, int half, uint64_t pattern) {
    uint64_t degrees = 0;
    for (int port = 0, width = half_of(self, half)->width; port < width; port++) {
        int state = state_at(pattern, port);
        degrees |=
            at_port((state != UNUSED) + (state == PASSED), self->merger.joint_of[half][port]);
    }
    return degrees;
}

/* A node's edges outside the part must make its degree up to two, and the forced ones must fit. */
static void find_joints(lehr_narrow *self) {
    merger *own = &self->merger;
    lehr_part all = self->plan.parts[self->part];
    for (int half = 0; half < 2; half++)
        for (int port = 0; port < half_of(self, half)->width; port++) {
            int32_t a = half_of(self, half)->ports[port].node;
            int joint = lehr_port_of(&all, a);
            if (joint == all.width)
                all.ports[all.width++] =
                    (lehr_port){a, self->known->nodes[a].left, self->known->nodes[a].degree};
            own->joint_of[half][port] = (int8_t)joint;
        }
    own->above = 0;
    own->enough = HIGH_BITS;
    for (int joint = 0; joint < all.width; joint++) {
        const lehr_cycle_node *node = &self->known->nodes[all.ports[joint].node];
        int32_t most = 2 - (node->degree - all.ports[joint].forced);
        int32_t least = 2 - (node->left - all.ports[joint].edges);
        own->above += at_port(HIGH_BIT - 1 - most, joint);
        own->enough -= at_port(least > 0 ? least : 0, joint);
    }
}

static lehr_finding begin_merger(lehr_narrow *self) {
    table first = table_of(self, 0), second = table_of(self, 1);
    self->merger.outer = second.end - second.first > first.end - first.first;
    self->merger.next = table_of(self, self->merger.outer).first;
    self->merging = true;
    find_joints(self);
    int half = !self->merger.outer;
    table inner = table_of(self, half);
    if (!open_table(self) ||
        !LEHR_RESERVE(self->degrees, self->degree_capacity, inner.end - inner.first))
        return LEHR_NO_MEMORY;
    for (uint32_t r = inner.first; r < inner.end; r++)
        self->degrees[r - inner.first] = degrees_of(self, half, self->rows[r].pattern);
    return LEHR_SEARCHING;
}

/* For each half, the joint at which the path from each joint ends, or -1. */
typedef struct paths {
    int8_t end[2][LEHR_WIDEST_PART];
    int count;
} paths;

static paths paths_of(const lehr_narrow *self, row made) {
    paths found = {0};
    memset(found.end, -1, sizeof found.end);
    for (int half = 0; half < 2; half++) {
        const int8_t *joint_of = self->merger.joint_of[half];
        uint64_t pattern = self->rows[made.from[half]].pattern;
        for (int port = 0, width = half_of(self, half)->width; port < width; port++) {
            int state = state_at(pattern, port);
            if (state < UNUSED)
                found.end[half][joint_of[port]] = joint_of[state];
            found.count += state < port;
        }
    }
    return found;
}

/* Follows the halves' paths by turns, to their end or right round, and takes them off the count. */
static int follow(paths *left, int from) {
    int half = left->end[0][from] < 0, at = from;
    do {
        at = (uint8_t)left->end[half][at];
        half = !half;
        left->count--;
    } while (at != from && left->end[half][at] >= 0);
    return at;
}

/* Whether paths that close a cycle make just one, through every node. */
static bool is_hamiltonian(const lehr_narrow *self, paths left, uint64_t degrees) {
    const lehr_part *part = &self->plan.parts[self->part];
    for (int port = 0; port < part->width; port++)
        if (state_at(degrees, port) != 2)
            return false;
    int joint = 0;
    while (left.end[0][joint] < 0)
        joint++;
    follow(&left, joint);
    return left.count == 0 && part->inner + part->width == self->known->graph->size;
}

static lehr_finding combine(lehr_narrow *self, row made, uint64_t degrees) {
    paths left = paths_of(self, made);
    self->known->work += ROW_WORK;
    for (int port = 0, done = 0; port < self->plan.parts[self->part].width; port++) {
        int degree = state_at(degrees, port);
        if (degree != 1) {
            made.pattern |= at_port(degree ? PASSED : UNUSED, port);
        } else if (!(done >> port & 1)) {
            int end = follow(&left, port);
            made.pattern |= at_port(end, port) | at_port(port, end);
            done |= 1 << end;
        }
    }
    if (left.count == 0)
        return add_row(self, made);
    if (!is_hamiltonian(self, left, degrees))
        return LEHR_SEARCHING;
    choose_edges(self, made);
    return LEHR_CYCLE_FOUND;
}

static lehr_finding merge_next_row(lehr_narrow *self) {
    merger *own = &self->merger;
    table inner = table_of(self, !own->outer);
    uint64_t outer = degrees_of(self, own->outer, self->rows[own->next].pattern);
    uint64_t above = outer + own->above, enough = outer + own->enough;
    row made = {0};
    made.from[own->outer] = own->next++;
    self->known->work += ROW_WORK / 2 + (inner.end - inner.first) / PAIRS_A_WORK;
    for (uint32_t r = 0; r < inner.end - inner.first; r++) {
        uint64_t degrees = self->degrees[r];
        if (((degrees + above) | ~(degrees + enough)) & HIGH_BITS)
            continue;
        made.from[!own->outer] = inner.first + r;
        lehr_finding finding = combine(self, made, outer + degrees);
        if (finding != LEHR_SEARCHING)
            return finding;
    }
    return LEHR_SEARCHING;
}

lehr_finding lehr_narrow_step(lehr_narrow *self) {
    if (!self->plan.complete)
        return lehr_elimination_step(&self->plan);
    if (self->part < self->known->edge_count)
        return tabulate_edge(self);
    if (!self->merging)
        return begin_merger(self);
    if (self->merger.next < table_of(self, self->merger.outer).end)
        return merge_next_row(self);
    self->merging = false;
    table made = self->tables[self->part++];
    return made.end > made.first && self->part < self->plan.count ? LEHR_SEARCHING : LEHR_NO_CYCLE;
}

/* ---- Making. ---- */

lehr_narrow *lehr_narrow_new(lehr_deduction *known, lehr_random *random) {
    lehr_narrow *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->known = known;
    self->tables = lehr_alloc(2 * (size_t)known->edge_count, sizeof *self->tables);
    if (self->tables && lehr_elimination_init(&self->plan, known, random))
        return self;
    lehr_narrow_free(self);
    return NULL;
}

void lehr_narrow_free(lehr_narrow *self) {
    if (!self)
        return;
    lehr_elimination_free(&self->plan);
    free(self->tables);
    free(self->rows);
    free(self->degrees);
    free(self->slots);
    free(self);
}
