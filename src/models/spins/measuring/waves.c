#include "models/spins/measuring/waves.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_AXES = 16 };
/* Coordinates this close, as a share of the axis, differ only by the digits that were written. */
static const double SAME = 1e-5;

typedef struct located {
    double at;
    int32_t place;
} located;

static int compare_located(const void *first, const void *second) {
    const located *a = first, *b = second;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : a->place - b->place;
}

/* The sites in order along one axis. */
typedef struct axis {
    located *sites;
    int32_t count, slabs;
    double span, period;
} axis;

static bool begins_slab(const axis *along, int32_t i) {
    return i == 0 ||
           along->sites[i].at - along->sites[i - 1].at > SAME * along->span / along->count;
}

/* The box is periodic, and one mean spacing longer than the coordinates reach. */
static void sort_along(axis *along, const lehr_plane_layout *layout, const double *coordinates,
                       size_t stride) {
    for (int32_t site = 0; site < along->count; site++)
        along->sites[site] = (located){coordinates[(size_t)site * stride], layout->place_of[site]};
    qsort(along->sites, (size_t)along->count, sizeof *along->sites, compare_located);
    along->span = along->sites[along->count - 1].at - along->sites[0].at;
    along->slabs = 0;
    for (int32_t i = 0; i < along->count; i++)
        along->slabs += begins_slab(along, i);
    along->period = along->slabs > 1 ? along->span * along->slabs / (along->slabs - 1) : 0;
}

/* Returns the slab after its last. */
static lehr_slab *add_wave(lehr_waves *waves, const axis *along, lehr_slab *next) {
    int32_t *places = waves->places + (size_t)waves->axes++ * (size_t)along->count;
    for (int32_t i = 0; i < along->count; i++) {
        double phase = 2 * M_PI * (along->sites[i].at - along->sites[0].at) / along->period;
        if (begins_slab(along, i))
            *next++ = (lehr_slab){0, cos(phase), sin(phase)};
        next[-1].sites++;
        places[i] = along->sites[i].place;
    }
    waves->wavenumber = 2 * sin(M_PI / along->slabs) * along->slabs / along->period;
    return next;
}

static void add_longest_waves(lehr_waves *waves, axis *along, const lehr_plane_layout *layout,
                              const double *coordinates, size_t axes) {
    double longest = 0;
    for (size_t a = 0; a < axes; a++) {
        sort_along(along, layout, coordinates + a, axes);
        longest = fmax(longest, along->period);
    }
    lehr_slab *next = waves->slabs;
    for (size_t a = 0; a < axes && longest > 0 && isfinite(longest); a++) {
        sort_along(along, layout, coordinates + a, axes);
        if (along->period >= (1 - SAME) * longest)
            next = add_wave(waves, along, next);
    }
}

lehr_status lehr_waves_init(lehr_waves *waves, const lehr_plane_layout *layout,
                            const double *coordinates, size_t count, lehr_error *error) {
    size_t sites = (size_t)layout->graph->sites;
    if (count % sites != 0 || count / sites > MOST_AXES)
        return lehr_fail(
            error, LEHR_ERROR_USAGE,
            "coordinates has %zu values, which is not a row of 1 to %d for each of the "
            "%zu spins",
            count, MOST_AXES, sites);
    axis along = {.sites = lehr_alloc(sites, sizeof *along.sites), .count = (int32_t)sites};
    waves->slabs = calloc(count, sizeof *waves->slabs);
    waves->places = calloc(count, sizeof *waves->places);
    bool allocated = along.sites && waves->slabs && waves->places;
    if (allocated)
        add_longest_waves(waves, &along, layout, coordinates, count / sites);
    free(along.sites);
    if (!allocated)
        return lehr_out_of_memory(error);
    if (waves->axes == 0)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the coordinates span no finite length");
    return LEHR_OK;
}

void lehr_waves_free(lehr_waves *waves) {
    free(waves->slabs);
    free(waves->places);
}

typedef struct amplitudes {
    double real[LEHR_PLANE_LANES], imaginary[LEHR_PLANE_LANES];
} amplitudes;

static void add_slab(amplitudes *wave, const lehr_slab *slab, const double *down, int lanes) {
    for (int lane = 0; lane < lanes; lane++) {
        double sum = slab->sites - 2 * down[lane];
        wave->real[lane] += slab->cosine * sum;
        wave->imaginary[lane] += slab->sine * sum;
    }
}

static void add_power(const amplitudes *wave, double factor, double *power, int lanes) {
    for (int lane = 0; lane < lanes; lane++)
        power[lane] += factor * (wave->real[lane] * wave->real[lane] +
                                 wave->imaginary[lane] * wave->imaginary[lane]);
}

void lehr_measure_waves(const lehr_waves *waves, const lehr_plane_layout *layout,
                        const lehr_plane_kernel *kernel, const uint64_t *spins, uint64_t *scratch,
                        lehr_wave_power power) {
    int32_t sites = layout->graph->sites;
    double factor = 1 / ((double)sites * sites * waves->axes), down[LEHR_PLANE_LANES];
    const lehr_slab *slab = waves->slabs;
    const int32_t *place = waves->places;
    memset(power.spins, 0, LEHR_PLANE_LANES * sizeof *power.spins);
    memset(power.overlaps, 0, LEHR_PLANE_PAIRS * sizeof *power.overlaps);
    for (int a = 0; a < waves->axes; a++) {
        amplitudes of_spins = {0}, of_overlaps = {0};
        for (int32_t done = 0; done < sites; done += slab->sites, slab++) {
            size_t words = lehr_in_blocks((size_t)slab->sites);
            memset(scratch + words - LEHR_PLANE_BLOCK, 0, LEHR_PLANE_BLOCK * sizeof *scratch);
            for (int32_t i = 0; i < slab->sites; i++)
                scratch[i] = spins[*place++];
            kernel->count(scratch, words, down);
            add_slab(&of_spins, slab, down, LEHR_PLANE_LANES);
            kernel->count_pairs(scratch, words, down);
            add_slab(&of_overlaps, slab, down, LEHR_PLANE_PAIRS);
        }
        add_power(&of_spins, factor, power.spins, LEHR_PLANE_LANES);
        add_power(&of_overlaps, factor, power.overlaps, LEHR_PLANE_PAIRS);
    }
}
