/* A team of OpenMP threads that does one job at a time on each of its items. */
#ifndef LEHR_MACHINE_TEAM_H
#define LEHR_MACHINE_TEAM_H

#include "machine/pinning.h"

#include <pthread.h>
#include <stdatomic.h>

typedef void lehr_job(void *argument, int item);

typedef struct lehr_team {
    int size;
    bool starved; /* memory ran out, and the leader is alone */
    _Atomic(const lehr_pins *) pins;
    atomic_int pin_failures;
    hwloc_cpuset_t former; /* the leader's mask */

    lehr_job *job; /* with its argument, published by opening the queues */
    void *argument;
    struct lehr_queue *queues;
    _Alignas(64) atomic_int round; /* counts jobs, and is -1 once the team is dismissed */
    _Alignas(64) atomic_int unfinished;
    atomic_int sleepers;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} lehr_team;

/* Calls `lead` on the calling thread, with up to `threads` in a zeroed team; OpenMP may grant
 * fewer. Every thread's affinity is restored before it returns. */
void lehr_team_lead(lehr_team *team, int threads, void (*lead)(void *), void *argument);

/* Runs the job on every item and waits. An item stays with its thread, and so in its cache and on
 * its NUMA node, unless another thread runs out of work first. */
void lehr_team_each(lehr_team *team, int items, lehr_job *job, void *argument);

/* Each thread pins itself before its next job. */
void lehr_team_pin(lehr_team *team, const lehr_pins *pins);

#endif
