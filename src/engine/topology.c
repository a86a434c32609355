/* The report behind `lehr topology`. */
#include "engine/config.h"
#include "engine/result.h"
#include "machine/limits.h"
#include "machine/pinning.h"
#include "machine/simd.h"

#include <math.h>
#include <omp.h>

/* The number of the object of this type that holds each pinned thread. */
static void add_holders(lehr_fields *fields, const char *name, const lehr_pins *pins, int threads,
                        hwloc_obj_type_t type) {
    double *numbers = lehr_add_list(fields, name, LEHR_INTEGER, NULL, (size_t)threads, 0);
    for (int i = 0; numbers && i < threads; i++) {
        hwloc_obj_t holder = NULL;
        while ((holder = hwloc_get_next_obj_by_type(pins->topology, type, holder)) &&
               !hwloc_bitmap_isset(holder->cpuset, (unsigned)pins->cpus[i])) {
        }
        numbers[i] = holder ? (double)holder->logical_index : -1;
    }
}

lehr_result *lehr_topology(const lehr_options *options, lehr_error *error) {
    static const lehr_options defaults;
    options = options ? options : &defaults;
    lehr_world world = LEHR_ALONE;
    lehr_pins pins = {0};
    lehr_thread_request request = lehr_threads_requested(options);
    int threads = lehr_team_size(&request, &world);
    if (lehr_options_check(options, error) ||
        lehr_pins_decide(&pins, &request, &world, threads, omp_get_level() > 0, error)) {
        lehr_pins_free(&pins);
        return NULL;
    }
    lehr_fields fields = {0};
    lehr_add_integer(&fields, "threads", threads);
    lehr_add_choice(&fields, LEHR_OPTION_SIMD, lehr_simd_best());
    double quota = lehr_cpu_quota();
    if (isfinite(quota))
        lehr_add_real(&fields, "cpu_quota", quota);
    lehr_add_real(&fields, "memory_limit", lehr_memory_limit());
    lehr_pins_report(&pins, threads, &fields);
    if (pins.cpus) {
        add_holders(&fields, "placement.cores", &pins, threads, HWLOC_OBJ_CORE);
        add_holders(&fields, "placement.numa_nodes", &pins, threads, HWLOC_OBJ_NUMANODE);
    }
    lehr_pins_free(&pins);
    return lehr_result_new(&fields, (lehr_result){.threads = threads}, error);
}
