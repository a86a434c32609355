/* What training minimises: the rows' losses, and a penalty on large parameters. */
#include "models/network/problem.h"
#include "support/maths.h"

/* The mean square of the parameters beyond which a regression's penalty levels off. */
static const double ORDINARY_SQUARE = 0.1;

/* A regression knows neither the size of its noise nor that of its weights. Integrating both out
 * gives the two logarithms: noisy labels are smoothed, and exact ones are followed even where that
 * takes large weights. */
double lehr_network_energy(const lehr_network_problem *problem, double loss, double squares) {
    double rows = (double)problem->training.rows.count;
    if (problem->classes)
        return (loss + problem->decay * squares) / rows;
    double ordinary = ORDINARY_SQUARE * (double)problem->shape.parameters;
    return lehr_log(loss / rows + problem->least_error) +
           problem->decay * ordinary * lehr_log(1 + squares / ordinary) / rows;
}
