#include "models/constrained/search.h"

#include "models/constrained/relaxation.h"

#include <math.h>

static bool list_movable(lehr_mip_search *search) {
    lehr_form *form = &search->form;
    if (!LEHR_TAKE(&form->store, search->movable, form->variables))
        return false;
    for (int32_t v = 0; v < form->variables; v++)
        if (form->bounds[v].lower < form->bounds[v].upper && form->variable[v].group == LEHR_NONE)
            search->movable[search->movable_count++] = v;
    search->loners = search->movable_count;
    for (int32_t v = 0; v < form->variables; v++) {
        int32_t group = form->variable[v].group;
        if (group != LEHR_NONE && lehr_list_length(&form->groups.members, group) > 1)
            search->movable[search->movable_count++] = v;
    }
    return true;
}

/* ---- The floor: every term at its least. ---- */

static double least_product(lehr_span a, lehr_span b, double coefficient) {
    return fmin(fmin(coefficient * a.lower * b.lower, coefficient * a.lower * b.upper),
                fmin(coefficient * a.upper * b.lower, coefficient * a.upper * b.upper));
}

static double least_term(const lehr_form *form, int32_t term, double coefficient) {
    const lehr_constrained *problem = form->problem;
    if (term >= 0)
        return coefficient * (coefficient > 0 ? problem->lower[term] : problem->upper[term]);
    lehr_span span = {1, 1};
    for (size_t f = problem->first_factor[~term]; f < problem->first_factor[~term + 1]; f++) {
        lehr_span factor =
            problem->factor[f] < 0 ? (lehr_span){0, 1} : form->bounds[problem->factor[f]];
        span = (lehr_span){least_product(span, factor, 1), -least_product(span, factor, -1)};
    }
    return least_product(span, (lehr_span){1, 1}, coefficient);
}

static double floor_of_terms(const lehr_form *form) {
    const lehr_constrained *problem = form->problem;
    double floor = form->sign * problem->constant;
    for (size_t e = problem->first_entry[form->rows]; e < problem->first_entry[form->rows + 1]; e++)
        floor += least_term(form, problem->term[e], form->sign * problem->coefficient[e]);
    return isfinite(floor) ? floor : -INFINITY;
}

/* ---- Prices. ---- */

/* Adding an equality times its price changes no feasible state's energy, and takes away what would
 * be gained by breaking it. An inequality's price is added in this share: unused room then costs
 * less than it really does, which lowers the barriers between tight packings. */
static const double INEQUALITY_SHARE = 0.88;

double lehr_tilt_at(const lehr_tilt *tilt, const double *x, int32_t variables) {
    double sum = -tilt->offset;
    for (int32_t v = 0; v < variables; v++)
        sum += tilt->slope[v] * x[v];
    return sum;
}

static void add_price(lehr_tilt *tilt, const lehr_constrained *problem, int32_t row, double price) {
    tilt->offset += price * (price > 0 ? problem->row_upper[row] : problem->row_lower[row]);
    for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++)
        tilt->slope[problem->term[e]] += price * problem->coefficient[e];
}

static void apply_prices(lehr_mip_search *search, const double *price) {
    const lehr_form *form = &search->form;
    const lehr_constrained *problem = form->problem;
    for (int32_t row = 0; row < form->rows; row++) {
        if (form->groups.kept[row] || price[row] == 0)
            continue;
        bool equality = problem->row_lower[row] == problem->row_upper[row];
        add_price(&search->tilt, problem, row, price[row] * (equality ? 1 : INEQUALITY_SHARE));
        if (equality)
            add_price(&search->exact_tilt, problem, row, price[row]);
        search->priced_rows++;
    }
}

/* How much the relaxation would lose by moving each variable: its reduced cost, or for the member
 * that a group prefers, that of the next best. The variables that it has settled least are the core
 * of the problem (Balas and Zemel, 1980). Ties are broken at random. */
static void rank_by_reduced_cost(lehr_mip_search *search, double *reduced) {
    lehr_form *form = &search->form;
    const lehr_lists *members = &form->groups.members;
    lehr_random random;
    lehr_random_seed(&random, search->seed, LEHR_STREAM_MODEL);
    double total = 0;
    for (int32_t v = 0; v < form->variables; v++) {
        reduced[v] = fabs(reduced[v]);
        total += reduced[v];
    }
    double noise = 0.01 * (total > 0 ? total / form->variables : 1);
    for (int32_t group = 0; group < form->groups.count; group++) {
        int32_t preferred = members->index[members->first[group]];
        double next_best = INFINITY;
        for (size_t m = members->first[group] + 1; m < members->first[group + 1]; m++) {
            int32_t member = members->index[m];
            next_best = fmin(next_best, fmax(reduced[member], reduced[preferred]));
            preferred = reduced[member] < reduced[preferred] ? member : preferred;
        }
        reduced[preferred] = next_best;
    }
    for (int32_t v = 0; v < form->variables; v++)
        reduced[v] += noise * lehr_random_uniform(&random);
    lehr_form_rank(form, reduced);
}

/* A relaxation that leaves nearly every integer fractional, as that of an independent set does at
 * one half, knows nothing of good solutions, and its prices only distort the costs. */
static bool settles_integers(const lehr_constrained *problem, const double *x) {
    const double near_whole = 0.01, least_share = 0.02;
    double integers = 0, settled = 0;
    for (int32_t v = 0; v < problem->variables; v++) {
        integers += problem->integer[v];
        settled += problem->integer[v] && fabs(x[v] - round(x[v])) <= near_whole;
    }
    return settled >= least_share * integers;
}

static bool relax(lehr_mip_search *search, const lehr_setup *setup, double effort) {
    lehr_form *form = &search->form;
    const lehr_constrained *problem = form->problem;
    if (problem->products > 0 || form->weighted_rows == 0 || search->plain)
        return true;
    lehr_relaxation relaxation;
    LEHR_TAKE(&form->store, relaxation.x, form->variables);
    LEHR_TAKE(&form->store, relaxation.reduced, form->variables);
    LEHR_TAKE(&form->store, relaxation.price, form->rows);
    if (form->store.failed || !lehr_relax(problem, form->sign, effort, setup->halt, &relaxation) ||
        lehr_halted(setup->halt))
        return false;
    if (problem->integral)
        search->floor = fmax(search->floor, ceil(relaxation.bound - 1e-3));
    if (relaxation.converged && settles_integers(problem, relaxation.x)) {
        search->relaxed = relaxation.x;
        apply_prices(search, relaxation.price);
        rank_by_reduced_cost(search, relaxation.reduced);
    }
    return !form->store.failed;
}

/* ---- Scales. ---- */

/* The size of a variable's slope at a random state, leaving out what its whole group shares. */
static double typical_slope(const lehr_mip_search *search, int32_t v) {
    const lehr_form *form = &search->form;
    double linear = form->linear[v] + search->tilt.slope[v];
    int32_t group = form->variable[v].group;
    if (group != LEHR_NONE) {
        int32_t first = form->groups.members.index[form->groups.members.first[group]];
        linear -= form->linear[first] + search->tilt.slope[first];
    }
    double squares = linear * linear + form->square[v] * form->square[v];
    for (size_t p = form->pairs.first[v]; p < form->pairs.first[v + 1]; p++)
        squares += form->pairs.value[p] * form->pairs.value[p] / 4;
    for (size_t o = form->occurrences.first[v]; o < form->occurrences.first[v + 1]; o++) {
        double coefficient = form->product_coefficient[form->occurrences.index[o] >> 1];
        squares += coefficient * coefficient / 8;
    }
    for (size_t c = form->curved.first[v]; c < form->curved.first[v + 1]; c++) {
        double coefficient = form->problem->coefficient[form->curved.index[c]];
        if (form->entry_row[form->curved.index[c]] == form->rows)
            squares += coefficient * coefficient;
    }
    return sqrt(squares) * (form->variable[v].integer ? 1 : fmin(1, form->reach[v]));
}

static void find_scales(lehr_mip_search *search) {
    const lehr_form *form = &search->form;
    double total = 0, count = 0;
    for (int32_t i = 0; i < search->movable_count; i++) {
        double slope = typical_slope(search, search->movable[i]);
        total += slope;
        count += slope > 0;
    }
    search->cost_scale = total > 0 && isfinite(total) ? total / count : 1;
    for (int32_t row = 0; row < form->rows; row++)
        if (lehr_row_is_weighted(form, row))
            search->first_weight[row] = search->cost_scale / form->row_unit[row];
}

/* A row's dual value is seldom more typical slopes than this. */
static const double DEAREST_ROW = 100;

static void price_oversteps(lehr_mip_search *search) {
    const lehr_constrained *problem = search->form.problem;
    for (int32_t v = 0; v < problem->variables && problem->products == 0; v++)
        if (!problem->integer[v])
            search->form.overstep_price = DEAREST_ROW * search->cost_scale;
}

bool lehr_mip_search_init(lehr_mip_search *search, const lehr_constrained *problem,
                          const lehr_setup *setup, double effort) {
    *search = (lehr_mip_search){.seed = setup->seed, .sampling = setup->sampling};
    lehr_form *form = &search->form;
    if (!lehr_form_init(form, problem, setup->sign, setup->halt) || !list_movable(search))
        return false;
    search->plain = setup->plain || (setup->sampling && form->weighted_rows == 0);
    search->own_temperatures =
        !search->plain && !setup->scheduled &&
        (setup->exchange == LEHR_EXCHANGE_AUTO || setup->exchange == LEHR_EXCHANGE_NONE);
    search->linear = true;
    for (size_t e = problem->first_entry[form->rows]; e < problem->first_entry[form->rows + 1]; e++)
        search->linear &= problem->term[e] >= 0;
    search->floor = floor_of_terms(form);
    LEHR_TAKE(&form->store, search->tilt.slope, form->variables);
    LEHR_TAKE(&form->store, search->exact_tilt.slope, form->variables);
    LEHR_TAKE(&form->store, search->first_weight, form->rows);
    if (form->store.failed || !relax(search, setup, effort))
        return false;
    find_scales(search);
    price_oversteps(search);
    return !lehr_halted(setup->halt);
}

void lehr_mip_search_free(lehr_mip_search *search) {
    lehr_form_free(&search->form);
}

/* ---- First states. ---- */

/* The relaxation's value, rounded at random; or else the value nearest 0. */
static double open_value(const lehr_mip_search *search, lehr_random *random, int32_t v) {
    const lehr_form *form = &search->form;
    double value = search->relaxed ? search->relaxed[v] : 0;
    if (form->variable[v].integer)
        value = floor(value + lehr_random_uniform(random));
    return fmin(fmax(value, form->bounds[v].lower), form->bounds[v].upper) + 0;
}

/* A member that is 1 wins; or else an open one, by the relaxation's odds; or else the slack. */
static void complete_group(const lehr_mip_search *search, lehr_random *random, int32_t group,
                           double *x) {
    const double least_odds = 1e-6;
    const lehr_lists *members = &search->form.groups.members;
    size_t first = members->first[group], end = members->first[group + 1];
    int32_t chosen = members->index[end - 1];
    double total = 0;
    for (size_t m = first; m < end; m++) {
        int32_t v = members->index[m];
        if (x[v] == 1) {
            chosen = v;
            break;
        }
        if (!isnan(x[v]))
            continue;
        double odds = least_odds + (search->relaxed ? search->relaxed[v] : 0);
        total += odds;
        if (total * lehr_random_uniform(random) < odds)
            chosen = v;
    }
    for (size_t m = first; m < end; m++)
        x[members->index[m]] = members->index[m] == chosen;
}

void lehr_complete_state(const lehr_mip_search *search, lehr_random *random, double *x) {
    const lehr_form *form = &search->form;
    for (int32_t v = 0; v < form->variables; v++)
        if (form->variable[v].group == LEHR_NONE && isnan(x[v]))
            x[v] = open_value(search, random, v);
    for (int32_t group = 0; group < form->groups.count; group++)
        complete_group(search, random, group, x);
}
