/* Which CPU each thread gets: a pure function of the machine, the mask and the team's size. */
#ifndef LEHR_MACHINE_PLACEMENT_H
#define LEHR_MACHINE_PLACEMENT_H

#include <hwloc.h>
#include <stdbool.h>

/* Whether `threads` take every CPU in the mask, or every core. */
bool lehr_fills(hwloc_topology_t topology, hwloc_const_cpuset_t mask, int threads);

/* Gives each thread its own CPU in the mask: cores before their SMT siblings, fast cores before
 * slow ones, spread over NUMA nodes. Neighbouring threads get neighbouring CPUs. False if the mask
 * is too small or memory runs out. */
bool lehr_place(hwloc_topology_t topology, hwloc_const_cpuset_t mask, int threads, int *cpus);

#endif
