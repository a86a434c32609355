/* How many threads to run, and whether to pin them. */
#ifndef LEHR_MACHINE_PINNING_H
#define LEHR_MACHINE_PINNING_H

#include "machine/world.h"
#include "support/fields.h"

#include <hwloc.h>

typedef enum lehr_pin { LEHR_PIN_AUTO, LEHR_PIN_ON, LEHR_PIN_OFF, LEHR_PIN_LIST } lehr_pin;

/* What the user asked for. Zeroed, it leaves all to lehr. */
typedef struct lehr_thread_request {
    int count;
    lehr_pin pin;
    const double *cpus;
    size_t cpu_count;
} lehr_thread_request;

typedef struct lehr_pins {
    hwloc_topology_t topology; /* NULL unless the decision needed it */
    int *cpus;                 /* one for each thread, or NULL if they are not pinned */
    const char *reason;        /* NULL until decided */
} lehr_pins;

/* The user's count; or the CPUs at hand, within OpenMP's settings and the job's quota. */
int lehr_team_size(const lehr_thread_request *request, const lehr_world *world);

/* Decides for a team of `threads`, from the calling thread's mask. `nested` says that the host has
 * a parallel region around the solve. Only an explicit request that cannot be met is an error. */
lehr_status lehr_pins_decide(lehr_pins *pins, const lehr_thread_request *request,
                             const lehr_world *world, int threads, bool nested, lehr_error *error);
void lehr_pins_report(const lehr_pins *pins, int threads, lehr_fields *fields);
void lehr_pins_free(lehr_pins *pins);

/* Pins the calling thread. Returns its former mask for lehr_unpin, or NULL if that failed. */
hwloc_cpuset_t lehr_pin_thread(const lehr_pins *pins, int thread);
void lehr_unpin(const lehr_pins *pins, hwloc_cpuset_t former);

#endif
