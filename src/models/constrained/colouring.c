#include "models/constrained/colouring.h"

#include <float.h>
#include <string.h>

/* As in the papers. */
enum { TENURE_SPREAD = 10, CYCLE = 10 };
static const double TENURE_EACH = 0.6; /* for each clashing vertex */
/* A tabu search's iterations for each vertex. They grow whenever the parents have become alike. */
static const double FIRST_LENGTH = 3;
static const double GROWTH = 1.5;

/* In a key, no change is as large as LARGEST_CHANGE. */
enum { LARGEST_CHANGE = 1 << 28, BARRED = 1 << 30 };
static const int64_t KEY_UNIT = INT64_C(1) << 31;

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

bool lehr_is_colouring(const lehr_form *form) {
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

static uint32_t below(lehr_colourer *colourer, int32_t bound) {
    return lehr_random_below(&colourer->random, (uint32_t)bound);
}

static void list_if_clashing(lehr_colourer *colourer, int32_t vertex) {
    const lehr_mip_walker *walker = &colourer->walker;
    int32_t holder = walker->holder[vertex];
    double paid = walker->field[holder] - walker->form->linear[holder];
    lehr_subset_include(&colourer->clashing, vertex, paid * colourer->key_scale >= 1);
}

static void list_neighbours(lehr_colourer *colourer, int32_t member) {
    const lehr_form *form = colourer->walker.form;
    const uint8_t *on = colourer->walker.on;
    for (size_t p = form->pairs.first[member]; p < form->pairs.first[member + 1]; p++)
        if (on[form->pairs.index[p]])
            list_if_clashing(colourer, form->variable[form->pairs.index[p]].group);
    colourer->walker.work += lehr_list_length(&form->pairs, member) / 4;
}

static void recolour(lehr_colourer *colourer, int32_t member) {
    lehr_mip_walker *walker = &colourer->walker;
    int32_t vertex = walker->form->variable[member].group, holder = walker->holder[vertex];
    bool clashed = lehr_subset_has(&colourer->clashing, vertex);
    lehr_stage_change(walker, holder, 0);
    lehr_stage_change(walker, member, 1);
    lehr_commit(walker);
    list_if_clashing(colourer, vertex);
    if (clashed)
        list_neighbours(colourer, holder);
    if (lehr_subset_has(&colourer->clashing, vertex))
        list_neighbours(colourer, member);
}

static void keep_as_child(lehr_colourer *colourer) {
    lehr_mip_walker *walker = &colourer->walker;
    lehr_colouring *child = &colourer->colouring[LEHR_CHILDREN + colourer->child];
    for (int32_t vertex = 0; vertex < colourer->vertices; vertex++)
        child->colour[vertex] = colourer->colour_of[walker->holder[vertex]];
    child->energy = walker->objective;
    walker->work += (uint64_t)colourer->vertices / 4;
}

/* The best new colour for a clashing vertex that is not tabu, or that beats the search's best. Ties
 * are too common for branches, so a key holds the change above the member, which a mask shuffles.
 */
static int32_t choose_member(lehr_colourer *colourer, double aspiration) {
    enum { MOST_LOOKS = 512 };
    lehr_mip_walker *walker = &colourer->walker;
    const lehr_lists *members = &walker->form->groups.members;
    int32_t count = colourer->clashing.count, mask = (int32_t)below(colourer, INT32_MAX);
    int32_t at = (int32_t)below(colourer, count), looks = count < MOST_LOOKS ? count : MOST_LOOKS;
    int64_t least = INT64_MAX, now = walker->moves;
    int64_t aspired = (int64_t)(aspiration * colourer->key_scale);
    for (int32_t look = 0; look < looks; look++) {
        at = at + 1 == count ? 0 : at + 1;
        int32_t vertex = colourer->clashing.item[at], holder = walker->holder[vertex];
        double paid = walker->field[holder];
        walker->free_at[holder] = INT64_MAX;
        for (size_t m = members->first[vertex]; m < members->first[vertex + 1]; m++) {
            int32_t member = members->index[m];
            int64_t rise = (int64_t)((walker->field[member] - paid) * colourer->key_scale);
            int64_t barred = (walker->free_at[member] > now) & (rise >= aspired);
            int64_t key = (rise + barred * BARRED) * KEY_UNIT + (member ^ mask);
            least = key < least ? key : least;
        }
        walker->free_at[holder] = 0;
    }
    walker->work += 10 + (uint64_t)looks * (uint64_t)(1 + colourer->colours / 3);
    return least < BARRED / 2 * KEY_UNIT ? (int32_t)(least & INT32_MAX) ^ mask : LEHR_NONE;
}

static void iterate(lehr_colourer *colourer) {
    lehr_mip_walker *walker = &colourer->walker;
    double record = colourer->colouring[LEHR_CHILDREN + colourer->child].energy;
    int32_t member = choose_member(colourer, fmin(0, record - walker->objective));
    colourer->left--;
    if (member == LEHR_NONE) {
        if (walker->objective <= record)
            keep_as_child(colourer);
        walker->moves++;
        return;
    }
    int32_t holder = walker->holder[walker->form->variable[member].group];
    if (walker->objective <= record &&
        (walker->field[member] > walker->field[holder] || colourer->left == 0))
        keep_as_child(colourer);
    recolour(colourer, member);
    walker->free_at[holder] = walker->moves + below(colourer, TENURE_SPREAD) +
                              (int64_t)(TENURE_EACH * colourer->clashing.count);
}

/* ---- Generations. ---- */

static void randomise(lehr_colourer *colourer, lehr_colouring *colouring) {
    for (int32_t vertex = 0; vertex < colourer->vertices; vertex++)
        colouring->colour[vertex] = (int32_t)below(colourer, colourer->colours);
    colouring->energy = INFINITY;
}

static int32_t largest_class(lehr_colourer *colourer, const int32_t *sizes) {
    int32_t colours = colourer->colours, start = (int32_t)below(colourer, colours), largest = start;
    for (int32_t i = 1; i < colours; i++)
        if (sizes[(start + i) % colours] > sizes[largest])
            largest = (start + i) % colours;
    return largest;
}

/* The parents in turn give the largest of their classes that is left. Returns the vertices that no
 * class has covered, which get any colour. */
static int32_t cross(lehr_colourer *colourer, int first, int32_t *child) {
    int32_t vertices = colourer->vertices, colours = colourer->colours, uncovered = 0;
    const int32_t *parent[2] = {colourer->colouring[LEHR_PARENTS + first].colour,
                                colourer->colouring[LEHR_PARENTS + 1 - first].colour};
    int32_t *size[2] = {colourer->class_size, colourer->class_size + colours};
    memset(colourer->class_size, 0, 2 * (size_t)colours * sizeof *colourer->class_size);
    for (int32_t vertex = 0; vertex < vertices; vertex++) {
        child[vertex] = LEHR_NONE;
        size[0][parent[0][vertex]]++;
        size[1][parent[1][vertex]]++;
    }
    for (int32_t colour = 0; colour < colours; colour++) {
        int32_t given = largest_class(colourer, size[colour % 2]);
        for (int32_t vertex = 0; vertex < vertices; vertex++)
            if (parent[colour % 2][vertex] == given && child[vertex] == LEHR_NONE) {
                child[vertex] = colour;
                size[0][parent[0][vertex]]--;
                size[1][parent[1][vertex]]--;
            }
    }
    for (int32_t vertex = 0; vertex < vertices; vertex++)
        if (child[vertex] == LEHR_NONE) {
            child[vertex] = (int32_t)below(colourer, colours);
            uncovered++;
        }
    colourer->walker.work += (uint64_t)vertices * (uint64_t)colours / 2;
    return uncovered;
}

static void copy(const lehr_colourer *colourer, lehr_colouring *to, const lehr_colouring *from) {
    memcpy(to->colour, from->colour, (size_t)colourer->vertices * sizeof *to->colour);
    to->energy = from->energy;
}

/* After each cycle, the best of the cycle before replaces a parent. */
static void next_generation(lehr_colourer *colourer) {
    lehr_colouring *parent = colourer->colouring + LEHR_PARENTS;
    lehr_colouring *elite = colourer->colouring + LEHR_ELITES;
    for (int k = 0; k < 2; k++) {
        copy(colourer, &parent[k], &colourer->colouring[LEHR_CHILDREN + k]);
        if (parent[k].energy < elite[0].energy)
            copy(colourer, &elite[0], &parent[k]);
    }
    colourer->generation = (colourer->generation + 1) % CYCLE;
    if (colourer->generation == 0) {
        copy(colourer, &parent[0], &elite[1]);
        copy(colourer, &elite[1], &elite[0]);
        elite[0].energy = INFINITY;
    }
}

static void begin_population(lehr_colourer *colourer) {
    for (int k = 0; k < LEHR_COLOURINGS; k++)
        randomise(colourer, &colourer->colouring[k]);
    colourer->child = colourer->generation = 0;
}

static void list_clashing(lehr_colourer *colourer) {
    for (int32_t vertex = 0; vertex < colourer->vertices; vertex++)
        list_if_clashing(colourer, vertex);
}

static void begin_child(lehr_colourer *colourer) {
    lehr_mip_walker *walker = &colourer->walker;
    colourer->child = 1 - colourer->child;
    if (colourer->child == 0)
        next_generation(colourer);
    lehr_colouring *child = &colourer->colouring[LEHR_CHILDREN + colourer->child];
    int32_t uncovered = cross(colourer, colourer->child, child->colour);
    child->energy = INFINITY;
    for (int32_t vertex = 0; vertex < colourer->vertices; vertex++) {
        int32_t member = member_of(walker->form, vertex, child->colour[vertex]);
        if (!walker->on[member]) {
            lehr_stage_change(walker, walker->holder[vertex], 0);
            lehr_stage_change(walker, member, 1);
            lehr_commit(walker);
        }
    }
    list_clashing(colourer);
    walker->moves += TENURE_SPREAD + colourer->vertices; /* which ends all tabus */
    if (uncovered == 0 && colourer->generation == CYCLE - 1) {
        begin_population(colourer);
        colourer->length = (int64_t)fmin(GROWTH * (double)colourer->length, 0x1p50);
    }
    colourer->left = colourer->length;
}

void lehr_colour_until(lehr_colourer *colourer, uint64_t until) {
    while (colourer->walker.work < until) {
        if (colourer->left > 0 && colourer->clashing.count > 0)
            iterate(colourer);
        else
            begin_child(colourer);
    }
}

/* ---- Memory. ---- */

bool lehr_colourer_init(lehr_colourer *colourer, const lehr_mip_search *search, uint64_t stream) {
    const lehr_form *form = &search->form;
    *colourer = (lehr_colourer){.vertices = form->groups.count,
                                .colours = (int32_t)lehr_list_length(&form->groups.members, 0)};
    lehr_random_seed(&colourer->random, search->seed, stream);
    lehr_store *store = &colourer->walker.store;
    lehr_mip_walker_init(&colourer->walker, form, search->tilt.slope, search->first_weight);
    for (int k = 0; k < LEHR_COLOURINGS; k++)
        LEHR_TAKE(store, colourer->colouring[k].colour, colourer->vertices);
    lehr_subset_init(&colourer->clashing, colourer->vertices, store);
    LEHR_TAKE(store, colourer->class_size, 2 * colourer->colours);
    LEHR_TAKE(store, colourer->colour_of, form->variables);
    for (int32_t vertex = 0; vertex < colourer->vertices && !store->failed; vertex++)
        for (int32_t colour = 0; colour < colourer->colours; colour++)
            colourer->colour_of[member_of(form, vertex, colour)] = colour;
    double most_paid = DBL_MIN * LARGEST_CHANGE;
    for (int32_t v = 0; v < form->variables; v++) {
        double paid = 0;
        for (size_t p = form->pairs.first[v]; p < form->pairs.first[v + 1]; p++)
            paid += form->pairs.value[p];
        most_paid = fmax(most_paid, paid);
    }
    colourer->key_scale = ldexp(LARGEST_CHANGE, -1 - ilogb(most_paid));
    return !store->failed;
}

/* The walker's state is the first child. */
void lehr_colourer_restart(lehr_colourer *colourer) {
    lehr_refresh(&colourer->walker);
    list_clashing(colourer);
    begin_population(colourer);
    colourer->left = colourer->length = (int64_t)(FIRST_LENGTH * colourer->vertices);
}

void lehr_colourer_archive(lehr_colourer *colourer, lehr_archive *archive) {
    lehr_mip_walker_archive(&colourer->walker, archive);
    lehr_archive_random(archive, &colourer->random);
    lehr_subset_archive(&colourer->clashing, archive);
    for (int k = 0; k < LEHR_COLOURINGS; k++) {
        int32_t *colour = colourer->colouring[k].colour;
        LEHR_ARCHIVE(archive, colourer->colouring[k].energy);
        LEHR_ARCHIVE_ARRAY(archive, colour, (size_t)colourer->vertices);
        for (int32_t vertex = 0; vertex < colourer->vertices; vertex++)
            lehr_archive_require(archive,
                                 colour[vertex] >= 0 && colour[vertex] < colourer->colours);
    }
    LEHR_ARCHIVE(archive, colourer->child);
    LEHR_ARCHIVE(archive, colourer->left);
    LEHR_ARCHIVE(archive, colourer->length);
    LEHR_ARCHIVE(archive, colourer->generation);
    lehr_archive_require(archive, (colourer->child == 0 || colourer->child == 1) &&
                                      colourer->generation >= 0 && colourer->generation < CYCLE);
}
