/* Temperatures from the sizes of sampled moves. */
#ifndef LEHR_ENGINE_CALIBRATE_H
#define LEHR_ENGINE_CALIBRATE_H

#include <stddef.h>

/* The temperature at which a share `rate` of the uphill moves among `deltas` would be taken, or 0
 * if there are none. Changes that are not positive and finite are ignored. */
double lehr_temperature_for(const double *deltas, size_t count, double rate);

#endif
