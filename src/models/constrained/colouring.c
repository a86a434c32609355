/* The partner of the annealer for a colouring: a model whose only rows are its groups, in which a
 * cost is paid where two groups choose alike, whichever choice that is. Two colourings breed by
 * Galinier and Hao's partition crossover (1999) and are improved by Hertz and de Werra's tabu
 * search (1987), in the scheme of Moalic and Gondran (2018), "Variations on memetic algorithms for
 * graph coloring problems". A vertex is a group, and a colour the place of a member in it. */
#include "models/constrained/partner.h"

#include <float.h>
#include <string.h>

/* As in the papers. */
enum { TENURE_SPREAD = 10, CYCLE = 10 };
static const double TENURE_EACH = 0.6; /* for each clashing vertex */
/* A tabu search's iterations for each vertex. They grow whenever the parents have become alike. */
static const double FIRST_LENGTH = 3;
static const double GROWTH = 1.5;

/* In a key, no change is as large as LARGEST_CHANGE. */
enum { LARGEST_CHANGE = 1 << 28, BARRED = 1 << 30, KEY_SHIFT = 31 };

typedef struct colouring {
    int32_t *colour; /* per vertex */
    double energy;
} colouring;

/* Two parents, their two children, and the best of this cycle of generations and of the last. */
enum { PARENTS = 0, CHILDREN = 2, ELITES = 4, COLOURINGS = 6 };

typedef struct colourer {
    lehr_partner base;
    int32_t vertices, colours;
    int32_t *colour_of; /* per variable */
    double key_scale;   /* turns a change into a whole number */

    colouring colouring[COLOURINGS];
    int32_t child;  /* the one that the tabu search is improving: 0 or 1 */
    int64_t left;   /* iterations of that search */
    int64_t length; /* of every such search */
    int32_t generation;

    lehr_subset clashing; /* the vertices that pay */
    int32_t *class_size;  /* per parent and colour, for the crossover */
} colourer;

static int32_t member_of(const lehr_form *form, int32_t vertex, int32_t colour) {
    return form->groups.members.index[form->groups.members.first[vertex] + (size_t)colour];
}

/* ---- Recognising one. ---- */

/* Whether the member has the pairs of its group's first, each with the same colour as its own. */
static bool mirrors_first(const lehr_form *form, int32_t vertex, int32_t colour) {
    const lehr_lists *pairs = &form->pairs;
    int32_t first = member_of(form, vertex, 0), member = member_of(form, vertex, colour);
    size_t length = lehr_list_length(pairs, first);
    if (form->linear[member] != form->linear[first] || lehr_list_length(pairs, member) != length)
        return false;
    double surplus = 0;
    for (size_t i = 0; i < length; i++) {
        size_t own = pairs->first[member] + i;
        int32_t other = pairs->index[own], neighbour = form->variable[other].group;
        if (other != member_of(form, neighbour, colour) || pairs->value[own] < 0)
            return false;
        surplus += pairs->value[own] - pairs->value[pairs->first[first] + i];
    }
    return fabs(surplus) < 1e-9;
}

static bool suits(const lehr_mip_search *search) {
    const lehr_form *form = &search->form;
    const lehr_lists *members = &form->groups.members;
    if (form->weighted_rows > 0 || form->products > 0 || form->entry_row ||
        lehr_lists_size(members) != (size_t)form->variables || lehr_lists_size(&form->pairs) == 0)
        return false;
    size_t colours = lehr_list_length(members, 0);
    for (int32_t vertex = 0; vertex < form->groups.count; vertex++)
        if (lehr_list_length(members, vertex) != colours)
            return false;
    for (int32_t vertex = 0; vertex < form->groups.count; vertex++)
        for (int32_t colour = 0; (size_t)colour < colours; colour++)
            if (!mirrors_first(form, vertex, colour))
                return false;
    return colours > 1;
}

/* ---- Tabu search. ---- */

static void list_if_clashing(colourer *self, int32_t vertex) {
    const lehr_mip_walker *walker = &self->base.walker;
    int32_t holder = walker->holder[vertex];
    double paid = walker->field[holder] - walker->form->linear[holder];
    lehr_subset_include(&self->clashing, vertex, paid * self->key_scale >= 1);
}

static void list_neighbours(colourer *self, int32_t member) {
    const lehr_form *form = self->base.walker.form;
    const uint8_t *on = self->base.walker.on;
    for (size_t p = form->pairs.first[member]; p < form->pairs.first[member + 1]; p++)
        if (on[form->pairs.index[p]])
            list_if_clashing(self, form->variable[form->pairs.index[p]].group);
    self->base.walker.work += lehr_list_length(&form->pairs, member) / 4;
}

static void recolour(colourer *self, int32_t member) {
    lehr_mip_walker *walker = &self->base.walker;
    int32_t vertex = walker->form->variable[member].group, holder = walker->holder[vertex];
    bool clashed = lehr_subset_has(&self->clashing, vertex);
    lehr_stage_change(walker, holder, 0);
    lehr_stage_change(walker, member, 1);
    lehr_commit(walker);
    list_if_clashing(self, vertex);
    if (clashed)
        list_neighbours(self, holder);
    if (lehr_subset_has(&self->clashing, vertex))
        list_neighbours(self, member);
}

static void keep_as_child(colourer *self) {
    lehr_mip_walker *walker = &self->base.walker;
    colouring *child = &self->colouring[CHILDREN + self->child];
    for (int32_t vertex = 0; vertex < self->vertices; vertex++)
        child->colour[vertex] = self->colour_of[walker->holder[vertex]];
    child->energy = walker->objective;
    walker->work += (uint64_t)self->vertices / 4;
}

/* The best new colour for a clashing vertex that is not tabu, or that beats the search's best. Ties
 * are too common for branches, so a key holds the change above the member, which a mask shuffles.
 */
static int32_t choose_member(colourer *self, double aspiration) {
    enum { MOST_LOOKS = 512 };
    lehr_mip_walker *walker = &self->base.walker;
    const lehr_lists *members = &walker->form->groups.members;
    int32_t count = self->clashing.count, mask = lehr_draw(&self->base, INT32_MAX);
    int32_t at = lehr_draw(&self->base, count), looks = count < MOST_LOOKS ? count : MOST_LOOKS;
    int64_t least = INT64_MAX, now = walker->moves;
    int64_t aspired = (int64_t)(aspiration * self->key_scale);
    for (int32_t look = 0; look < looks; look++) {
        at = at + 1 == count ? 0 : at + 1;
        int32_t vertex = self->clashing.item[at], holder = walker->holder[vertex];
        double paid = walker->field[holder];
        walker->free_at[holder] = INT64_MAX;
        for (size_t m = members->first[vertex]; m < members->first[vertex + 1]; m++) {
            int32_t member = members->index[m];
            int64_t rise = (int64_t)((walker->field[member] - paid) * self->key_scale);
            int64_t barred = (walker->free_at[member] > now) & (rise >= aspired);
            int64_t key =
                (int64_t)((uint64_t)(rise + barred * BARRED) << KEY_SHIFT) | (member ^ mask);
            least = key < least ? key : least;
        }
        walker->free_at[holder] = 0;
    }
    walker->work += 10 + (uint64_t)looks * (uint64_t)(1 + self->colours / 3);
    return least < (int64_t)BARRED / 2 << KEY_SHIFT ? (int32_t)(least & INT32_MAX) ^ mask
                                                    : LEHR_NONE;
}

static void iterate(colourer *self) {
    lehr_mip_walker *walker = &self->base.walker;
    double record = self->colouring[CHILDREN + self->child].energy;
    int32_t member = choose_member(self, fmin(0, record - walker->objective));
    self->left--;
    if (member == LEHR_NONE) {
        if (walker->objective <= record)
            keep_as_child(self);
        walker->moves++;
        return;
    }
    int32_t holder = walker->holder[walker->form->variable[member].group];
    if (walker->objective <= record &&
        (walker->field[member] > walker->field[holder] || self->left == 0))
        keep_as_child(self);
    recolour(self, member);
    walker->free_at[holder] = walker->moves + lehr_draw(&self->base, TENURE_SPREAD) +
                              (int64_t)(TENURE_EACH * self->clashing.count);
}

/* ---- Generations. ---- */

static void randomise(colourer *self, colouring *random) {
    for (int32_t vertex = 0; vertex < self->vertices; vertex++)
        random->colour[vertex] = lehr_draw(&self->base, self->colours);
    random->energy = INFINITY;
}

static int32_t largest_class(colourer *self, const int32_t *sizes) {
    int32_t colours = self->colours, start = lehr_draw(&self->base, colours), largest = start;
    for (int32_t i = 1; i < colours; i++)
        if (sizes[(start + i) % colours] > sizes[largest])
            largest = (start + i) % colours;
    return largest;
}

/* The parents in turn give the largest of their classes that is left. Returns how many vertices no
 * class has covered, which get any colour; if none, the parents are alike. */
static int32_t cross(colourer *self, int first, int32_t *child) {
    int32_t vertices = self->vertices, colours = self->colours, uncovered = 0;
    const int32_t *parent[2] = {self->colouring[PARENTS + first].colour,
                                self->colouring[PARENTS + 1 - first].colour};
    int32_t *size[2] = {self->class_size, self->class_size + colours};
    memset(self->class_size, 0, 2 * (size_t)colours * sizeof *self->class_size);
    for (int32_t vertex = 0; vertex < vertices; vertex++) {
        child[vertex] = LEHR_NONE;
        size[0][parent[0][vertex]]++;
        size[1][parent[1][vertex]]++;
    }
    for (int32_t colour = 0; colour < colours; colour++) {
        int32_t given = largest_class(self, size[colour % 2]);
        for (int32_t vertex = 0; vertex < vertices; vertex++)
            if (parent[colour % 2][vertex] == given && child[vertex] == LEHR_NONE) {
                child[vertex] = colour;
                size[0][parent[0][vertex]]--;
                size[1][parent[1][vertex]]--;
            }
    }
    for (int32_t vertex = 0; vertex < vertices; vertex++)
        if (child[vertex] == LEHR_NONE) {
            child[vertex] = lehr_draw(&self->base, colours);
            uncovered++;
        }
    self->base.walker.work += (uint64_t)vertices * (uint64_t)colours / 2;
    return uncovered;
}

static void copy(const colourer *self, colouring *to, const colouring *from) {
    memcpy(to->colour, from->colour, (size_t)self->vertices * sizeof *to->colour);
    to->energy = from->energy;
}

/* After each cycle, the best of the cycle before replaces a parent. */
static void next_generation(colourer *self) {
    colouring *parent = self->colouring + PARENTS;
    colouring *elite = self->colouring + ELITES;
    for (int k = 0; k < 2; k++) {
        copy(self, &parent[k], &self->colouring[CHILDREN + k]);
        if (parent[k].energy < elite[0].energy)
            copy(self, &elite[0], &parent[k]);
    }
    self->generation = (self->generation + 1) % CYCLE;
    if (self->generation == 0) {
        copy(self, &parent[0], &elite[1]);
        copy(self, &elite[1], &elite[0]);
        elite[0].energy = INFINITY;
    }
}

static void begin_population(colourer *self) {
    for (int k = 0; k < COLOURINGS; k++)
        randomise(self, &self->colouring[k]);
    self->child = self->generation = 0;
}

static void list_clashing(colourer *self) {
    for (int32_t vertex = 0; vertex < self->vertices; vertex++)
        list_if_clashing(self, vertex);
}

static void begin_child(colourer *self) {
    lehr_mip_walker *walker = &self->base.walker;
    self->child = 1 - self->child;
    if (self->child == 0)
        next_generation(self);
    colouring *child = &self->colouring[CHILDREN + self->child];
    int32_t uncovered = cross(self, self->child, child->colour);
    child->energy = INFINITY;
    for (int32_t vertex = 0; vertex < self->vertices; vertex++) {
        int32_t member = member_of(walker->form, vertex, child->colour[vertex]);
        if (!walker->on[member]) {
            lehr_stage_change(walker, walker->holder[vertex], 0);
            lehr_stage_change(walker, member, 1);
            lehr_commit(walker);
        }
    }
    list_clashing(self);
    walker->moves += TENURE_SPREAD + self->vertices; /* which ends all tabus */
    if (uncovered == 0 && self->generation == CYCLE - 1) {
        begin_population(self);
        self->length = (int64_t)fmin(GROWTH * (double)self->length, 0x1p50);
    }
    self->left = self->length;
}

static bool take_turn(lehr_partner *partner, const lehr_turn *turn) {
    colourer *self = (colourer *)partner;
    while (partner->walker.work < turn->until) {
        lehr_refresh_if_due(&partner->walker);
        if (self->left > 0 && self->clashing.count > 0)
            iterate(self);
        else
            begin_child(self);
    }
    return true;
}

/* ---- Memory. ---- */

static void init(lehr_partner *partner) {
    colourer *self = (colourer *)partner;
    const lehr_form *form = &partner->search->form;
    lehr_store *store = &partner->walker.store;
    self->vertices = form->groups.count;
    self->colours = (int32_t)lehr_list_length(&form->groups.members, 0);
    for (int k = 0; k < COLOURINGS; k++)
        LEHR_TAKE(store, self->colouring[k].colour, self->vertices);
    lehr_subset_init(&self->clashing, self->vertices, store);
    LEHR_TAKE(store, self->class_size, 2 * self->colours);
    LEHR_TAKE(store, self->colour_of, form->variables);
    for (int32_t vertex = 0; vertex < self->vertices && !store->failed; vertex++)
        for (int32_t colour = 0; colour < self->colours; colour++)
            self->colour_of[member_of(form, vertex, colour)] = colour;
    double most_paid = DBL_MIN * LARGEST_CHANGE;
    for (int32_t v = 0; v < form->variables; v++) {
        double paid = 0;
        for (size_t p = form->pairs.first[v]; p < form->pairs.first[v + 1]; p++)
            paid += form->pairs.value[p];
        most_paid = fmax(most_paid, paid);
    }
    self->key_scale = ldexp(LARGEST_CHANGE, -1 - ilogb(most_paid));
}

/* The walker's state is the first child. */
static void begin(lehr_partner *partner) {
    colourer *self = (colourer *)partner;
    list_clashing(self);
    begin_population(self);
    self->left = self->length = (int64_t)(FIRST_LENGTH * self->vertices);
}

static void archive(lehr_partner *partner, lehr_archive *archive) {
    colourer *self = (colourer *)partner;
    lehr_subset_archive(&self->clashing, archive);
    for (int k = 0; k < COLOURINGS; k++) {
        int32_t *colour = self->colouring[k].colour;
        LEHR_ARCHIVE(archive, self->colouring[k].energy);
        LEHR_ARCHIVE_ARRAY(archive, colour, (size_t)self->vertices);
        for (int32_t vertex = 0; vertex < self->vertices; vertex++)
            lehr_archive_require(archive, colour[vertex] >= 0 && colour[vertex] < self->colours);
    }
    LEHR_ARCHIVE(archive, self->child);
    LEHR_ARCHIVE(archive, self->left);
    LEHR_ARCHIVE(archive, self->length);
    LEHR_ARCHIVE(archive, self->generation);
    lehr_archive_require(archive, (self->child == 0 || self->child == 1) && self->generation >= 0 &&
                                      self->generation < CYCLE);
}

/* It is slow to start, and then does best wherever the annealer does not soon finish. */
const lehr_partner_kind lehr_colouring = {
    .size = sizeof(colourer),
    .suits = suits,
    .if_behind = 0.7,
    .if_level = 0.7,
    .if_ahead = 0.85,
    .init = init,
    .begin = begin,
    .take_turn = take_turn,
    .archive = archive,
};
