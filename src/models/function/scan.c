#include "models/function/scan.h"

#include "models/function/probe.h"

/* A scan costs about as much as a few iterations of the polish, as far as memory allows. */
static size_t scan_length(const lehr_space *space) {
    const double least = 24, per_variable = 3, most_values = 1 << 21;
    double wanted = least + per_variable * (double)space->count;
    return (size_t)lehr_clamp(most_values / (double)space->spec->residual_count, 2, wanted);
}

void lehr_scan_lay_out(lehr_proposals *scan, const lehr_space *space, lehr_arena *arena) {
    scan->most_bases = scan->most_items = 1 + scan_length(space);
    scan->width = space->spec->residual_count;
    lehr_proposals_lay_out(scan, space, false, arena);
}

void lehr_scan_propose(lehr_proposals *scan, const lehr_space *space, const double *start,
                       lehr_random *random) {
    const double odds_of_one = 0.35, odds_of_few = 0.3;
    enum { FEW = 3 };
    double choice = lehr_random_uniform(random);
    size_t count = space->count;
    if (choice < odds_of_one)
        count = 1;
    else if (choice < odds_of_one + odds_of_few && count > FEW)
        count = FEW;
    lehr_proposals_clear(scan);
    lehr_propose(scan, space, start);
    while (scan->count < scan->most_items) {
        double *point = lehr_propose(scan, space, start);
        size_t first = lehr_random_below(random, (uint32_t)(space->count - count + 1));
        for (size_t k = first; k < first + count; k++) {
            /* Positions and phases are among the variables, and those are not drawn to zero. */
            bool uniform = lehr_random_below(random, 2) && !space->unbounded;
            lehr_prior prior = uniform ? LEHR_UNIFORM : lehr_prior_draw(space, random);
            point[k] = lehr_axis_draw(&space->axes[k], random, prior);
        }
    }
}

/* What a try's change in the residuals would gain if it could be scaled and shifted freely, as a
 * peak's height and baseline can. Its own energy says little, since those do not yet suit it. */
static double free_gain(const double *residuals, double energy, const double *tried, size_t m) {
    double sum = 0, squares = 0, overlap = 0, total = 0;
    for (size_t i = 0; i < m; i++) {
        double change = tried[i] - residuals[i];
        sum += change;
        squares += change * change;
        overlap += change * residuals[i];
        total += residuals[i];
    }
    double variation = squares - sum * sum / (double)m, against = sum * total / (double)m - overlap;
    return against > 0 && variation > LEHR_ALIKE * (squares + energy)
               ? against * against / variation
               : 0;
}

size_t lehr_scan_best(const lehr_proposals *scan, double *promise) {
    size_t best = scan->count - 1;
    double most = 0;
    for (size_t i = 1; i < scan->count; i++) {
        double gain = free_gain(scan->vectors, scan->items[0].score.energy,
                                lehr_proposals_vector(scan, i), scan->width);
        if (gain > most) {
            most = gain;
            best = i;
        }
    }
    *promise = most / scan->items[0].score.energy * (double)scan->width;
    return best;
}
