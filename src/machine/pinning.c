#include "machine/pinning.h"

#include "machine/limits.h"
#include "machine/placement.h"
#include "support/memory.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* OpenMP ends the process if it cannot create a thread, so the count is capped. */
enum { MOST_THREADS = 1024 };

static bool openmp_binds(void) {
    return omp_get_proc_bind() != omp_proc_bind_false;
}

static int cpus_at_hand(void) {
    /* When it binds, libgomp narrows the main thread to one CPU, so the mask says nothing. */
    cpu_set_t mask[16];
    if (openmp_binds() || sched_getaffinity(0, sizeof mask, mask) != 0)
        return omp_get_num_procs();
    return CPU_COUNT_S(sizeof mask, mask);
}

int lehr_team_size(const lehr_thread_request *request, const lehr_world *world) {
    if (omp_get_active_level() >= omp_get_max_active_levels())
        return 1;
    double threads = request->count;
    if (threads == 0)
        threads = (double)request->cpu_count / world->sharers;
    if (threads == 0) {
        threads = fmin(cpus_at_hand(), ceil(lehr_cpu_quota())) / world->sharers;
        threads = fmin(threads, omp_get_max_threads());
    }
    return (int)fmax(1, fmin(threads, fmin(omp_get_thread_limit(), MOST_THREADS)));
}

/* A reason to leave the threads alone that needs no look at the machine. */
static const char *early_reason(lehr_pin pin, int total, bool nested) {
    const char *bind = getenv("OMP_PROC_BIND");
    if (pin == LEHR_PIN_OFF)
        return "pinning is turned off";
    if (nested)
        return "the solve runs inside the caller's parallel region";
    if (openmp_binds())
        return "OpenMP binds the threads itself";
    if (pin == LEHR_PIN_AUTO && bind && strcasecmp(bind, "false") == 0)
        return "OMP_PROC_BIND is false";
    if (pin == LEHR_PIN_AUTO && total == 1)
        return "there is only one thread";
    return NULL;
}

static bool load_topology(lehr_pins *pins, hwloc_cpuset_t mask) {
    if (hwloc_topology_init(&pins->topology) != 0) {
        pins->topology = NULL;
        return false;
    }
    /* By default hwloc moves the caller from CPU to CPU to ask each about itself. */
    return hwloc_topology_set_flags(pins->topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) == 0 &&
           hwloc_topology_load(pins->topology) == 0 &&
           hwloc_get_cpubind(pins->topology, mask, HWLOC_CPUBIND_THREAD) == 0;
}

static lehr_status take_list(const lehr_thread_request *request, hwloc_cpuset_t mask, int total,
                             int *cpus, lehr_error *error) {
    if (request->cpu_count < (size_t)total)
        return lehr_fail(error, LEHR_ERROR_USAGE, "pin lists %zu CPUs for %d threads",
                         request->cpu_count, total);
    for (size_t i = 0; i < request->cpu_count; i++) {
        unsigned cpu = (unsigned)request->cpus[i];
        if (!hwloc_bitmap_isset(mask, cpu))
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "pin lists CPU %u twice, or this job may not use it", cpu);
        hwloc_bitmap_clr(mask, cpu);
        if (i < (size_t)total)
            cpus[i] = (int)cpu;
    }
    return LEHR_OK;
}

lehr_status lehr_pins_decide(lehr_pins *pins, const lehr_thread_request *request,
                             const lehr_world *world, int threads, bool nested, lehr_error *error) {
    int total = threads * world->sharers;
    if ((pins->reason = early_reason(request->pin, total, nested)))
        return LEHR_OK;
    hwloc_cpuset_t mask = hwloc_bitmap_alloc();
    int *cpus = calloc((size_t)total, sizeof *cpus);
    lehr_status status = LEHR_OK;
    bool pinned = false;
    if (!mask || !cpus) {
        status = lehr_out_of_memory(error);
    } else if (!load_topology(pins, mask)) {
        pins->reason = "hwloc cannot read this machine";
    } else if (request->pin == LEHR_PIN_LIST) {
        status = take_list(request, mask, total, cpus, error);
        pinned = !status;
        pins->reason = "the CPUs were listed";
    } else if (total > hwloc_bitmap_weight(mask)) {
        pins->reason = "there are more threads than CPUs";
    } else if (request->pin == LEHR_PIN_AUTO && !lehr_fills(pins->topology, mask, total)) {
        pins->reason = "the threads do not fill the CPUs at hand, which other jobs may share";
    } else {
        pinned = lehr_place(pins->topology, mask, total, cpus);
        status = pinned ? LEHR_OK : lehr_out_of_memory(error);
        pins->reason = request->pin == LEHR_PIN_ON ? "pinning is turned on"
                                                   : "the threads fill the CPUs at hand";
    }
    if (pinned)
        pins->cpus = memmove(cpus, cpus + world->sharer * threads, (size_t)threads * sizeof *cpus);
    else
        free(cpus);
    hwloc_bitmap_free(mask);
    return status;
}

void lehr_pins_report(const lehr_pins *pins, int threads, lehr_fields *fields) {
    lehr_add_flag(fields, "placement.pinned", pins->cpus != NULL);
    lehr_add_text(fields, "placement.reason", "%s",
                  pins->reason ? pins->reason : "the run ended before pinning would have paid");
    size_t count = pins->cpus ? (size_t)threads : 0;
    double *cpus = lehr_add_list(fields, "placement.cpus", LEHR_INTEGER, NULL, count, 0);
    for (size_t i = 0; cpus && i < count; i++)
        cpus[i] = pins->cpus[i];
}

void lehr_pins_free(lehr_pins *pins) {
    if (pins->topology)
        hwloc_topology_destroy(pins->topology);
    free(pins->cpus);
}

hwloc_cpuset_t lehr_pin_thread(const lehr_pins *pins, int thread) {
    hwloc_cpuset_t former = hwloc_bitmap_alloc(), own = hwloc_bitmap_alloc();
    bool pinned = former && own && hwloc_bitmap_only(own, (unsigned)pins->cpus[thread]) == 0 &&
                  hwloc_get_cpubind(pins->topology, former, HWLOC_CPUBIND_THREAD) == 0 &&
                  hwloc_set_cpubind(pins->topology, own, HWLOC_CPUBIND_THREAD) == 0;
    hwloc_bitmap_free(own);
    if (pinned)
        return former;
    hwloc_bitmap_free(former);
    return NULL;
}

void lehr_unpin(const lehr_pins *pins, hwloc_cpuset_t former) {
    if (former)
        hwloc_set_cpubind(pins->topology, former, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(former);
}
