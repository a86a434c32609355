/* The longest waves that fit the sites' coordinates, whose power gives correlation lengths. */
#ifndef LEHR_SPINS_WAVES_H
#define LEHR_SPINS_WAVES_H

#include "models/spins/measuring/planes.h"

/* The sites that share one coordinate along an axis. */
typedef struct lehr_slab {
    int32_t sites;
    double cosine, sine;
} lehr_slab;

/* There is a wave along each of the longest axes. Zeroed, it has none. */
typedef struct lehr_waves {
    int axes;
    double wavenumber; /* as a lattice has it: 2 sin(k a / 2) / a */
    lehr_slab *slabs;  /* axis after axis */
    int32_t *places;   /* slab after slab */
} lehr_waves;

/* From a row of coordinates for each site. Free them whether or not this fails. */
lehr_status lehr_waves_init(lehr_waves *waves, const lehr_plane_layout *layout,
                            const double *coordinates, size_t count, lehr_error *error);
void lehr_waves_free(lehr_waves *waves);

/* The waves' mean power, per site squared: of each lane's spins, and of each pair's overlap. */
typedef struct lehr_wave_power {
    double *spins, *overlaps;
} lehr_wave_power;

/* `scratch` has a word for each place. */
void lehr_measure_waves(const lehr_waves *waves, const lehr_plane_layout *layout,
                        const lehr_plane_kernel *kernel, const uint64_t *spins, uint64_t *scratch,
                        lehr_wave_power power);

#endif
