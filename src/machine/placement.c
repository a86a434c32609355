#include "machine/placement.h"

#include <stdlib.h>

typedef struct seat {
    int sibling;  /* 0 for a core's first CPU in the mask */
    int slowness; /* lower for faster kinds of core */
    int turn;     /* how many seats like it come before it on its NUMA node */
    int order, cpu;
    hwloc_obj_t node;
} seat;

static int sibling_number(hwloc_topology_t topology, hwloc_const_cpuset_t mask, hwloc_obj_t pu) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, pu);
    int before = 0;
    for (int cpu = core ? hwloc_bitmap_first(core->cpuset) : -1;
         cpu >= 0 && cpu < (int)pu->os_index; cpu = hwloc_bitmap_next(core->cpuset, cpu))
        before += hwloc_bitmap_isset(mask, (unsigned)cpu);
    return before;
}

/* hwloc lists kinds from the most frugal to the most powerful, if it can rank them at all. */
static int slowness(hwloc_topology_t topology, hwloc_obj_t pu) {
    int kind = hwloc_cpukinds_get_by_cpuset(topology, pu->cpuset, 0), rank = -1;
    if (kind >= 0)
        hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, &rank, NULL, NULL, 0);
    return -rank;
}

static hwloc_obj_t memory_holder(hwloc_obj_t object) {
    while (object->parent && !object->memory_arity)
        object = object->parent;
    return object;
}

static hwloc_obj_t next_pu(hwloc_topology_t topology, hwloc_const_cpuset_t mask, hwloc_obj_t pu) {
    return hwloc_get_next_obj_inside_cpuset_by_type(topology, mask, HWLOC_OBJ_PU, pu);
}

bool lehr_fills(hwloc_topology_t topology, hwloc_const_cpuset_t mask, int threads) {
    int cpus = 0, cores = 0;
    for (hwloc_obj_t pu = NULL; (pu = next_pu(topology, mask, pu)); cpus++)
        cores += sibling_number(topology, mask, pu) == 0;
    return threads == cpus || threads == cores;
}

static int by_order(const void *first, const void *second) {
    return ((const seat *)first)->order - ((const seat *)second)->order;
}

static int by_merit(const void *first, const void *second) {
    const seat *a = first, *b = second;
    return a->sibling != b->sibling     ? a->sibling - b->sibling
           : a->slowness != b->slowness ? a->slowness - b->slowness
           : a->turn != b->turn         ? a->turn - b->turn
                                        : by_order(a, b);
}

bool lehr_place(hwloc_topology_t topology, hwloc_const_cpuset_t mask, int threads, int *cpus) {
    int count = hwloc_get_nbobjs_inside_cpuset_by_type(topology, mask, HWLOC_OBJ_PU);
    seat *seats = threads > 0 && threads <= count ? calloc((size_t)count, sizeof *seats) : NULL;
    if (!seats)
        return false;
    hwloc_obj_t pu = NULL;
    for (int i = 0; i < count; i++) {
        pu = next_pu(topology, mask, pu);
        seat *own = &seats[i];
        *own = (seat){.sibling = sibling_number(topology, mask, pu),
                      .slowness = slowness(topology, pu),
                      .order = i,
                      .cpu = (int)pu->os_index,
                      .node = memory_holder(pu)};
        for (const seat *other = seats; other < own; other++)
            own->turn += other->node == own->node && other->sibling == own->sibling &&
                         other->slowness == own->slowness;
    }
    qsort(seats, (size_t)count, sizeof *seats, by_merit);
    qsort(seats, (size_t)threads, sizeof *seats, by_order);
    for (int i = 0; i < threads; i++)
        cpus[i] = seats[i].cpu;
    free(seats);
    return true;
}
