/* What training minimises: the rows' losses, and a penalty on large parameters. */
#include "engine/maths.h"
#include "models/network/problem.h"

#include <math.h>

/* A mean squared error this small, in units of the labels' variance, is as good as none. */
static const double LEAST_ERROR = 1e-7;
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
    return lehr_log(loss / rows + LEAST_ERROR) +
           problem->decay * ordinary * lehr_log(1 + squares / ordinary) / rows;
}

/* The share of the labels' variance that a row's nearest neighbour does not explain, on a sample
 * (Pi and Peterson's delta test, 1994). */
static double roughness(const lehr_labelled *set, size_t inputs) {
    enum { ASKED = 128, SEARCHED = 4096 };
    const lehr_rows *rows = &set->rows;
    size_t gap = rows->count / SEARCHED + 1, count = rows->count / gap;
    double sum = 0, asked = 0;
    for (size_t k = 0; k < count && count > 1; k += count / ASKED + 1) {
        float distance[SEARCHED] = {0};
        for (const float *x = rows->inputs; x < rows->inputs + inputs * rows->stride;
             x += rows->stride)
            for (size_t j = 0; j < count; j++)
                distance[j] += (x[j * gap] - x[k * gap]) * (x[j * gap] - x[k * gap]);
        size_t nearest = k == 0;
        for (size_t j = 0; j < count; j++)
            nearest = j != k && distance[j] < distance[nearest] ? j : nearest;
        double difference = set->labels[k * gap] - set->labels[nearest * gap];
        sum += difference * difference / 2;
        asked++;
    }
    return asked > 0 ? sum / asked : 0;
}

/* Too little decay fits the noise, and too much leaves a constant. So a regression has more with
 * more inputs and rougher labels, as far as its rows can bear. */
double lehr_network_default_decay(const lehr_network_problem *problem) {
    if (problem->classes)
        return 0.01;
    size_t inputs = problem->shape.inputs;
    double most = fmin(30, (double)problem->training.rows.count / 4);
    return fmin(most, 0.1 + 6 * (double)inputs * roughness(&problem->training, inputs));
}
