/* A team of OpenMP threads that does one job at a time on each of its items. It can also divide
 * into squads, each of which does jobs of its own. */
#ifndef LEHR_MACHINE_TEAM_H
#define LEHR_MACHINE_TEAM_H

#include "machine/pinning.h"

#include <stdatomic.h>

typedef void lehr_job(void *argument, int item);

typedef struct lehr_team {
    int size;
    bool starved; /* memory ran out, and the leader is alone */
    _Atomic(const lehr_pins *) pins;
    atomic_int pin_failures;
    hwloc_cpuset_t former; /* the leader's mask */
    struct lehr_seat *seats;
    atomic_bool dismissed;
} lehr_team;

/* Some of a team's threads in a row. One thread at a time may give them jobs. */
typedef struct lehr_squad {
    lehr_team *team;
    int first, size;
} lehr_squad;

/* Calls `lead` on the calling thread, with up to `threads` in a zeroed team; OpenMP may grant
 * fewer. Every thread's affinity is restored before it returns, and later jobs run on the caller.
 */
void lehr_team_lead(lehr_team *team, int threads, void (*lead)(void *), void *argument);

/* Runs the job on every item and waits. An item stays with its thread, and so in its cache and on
 * its NUMA node, unless another thread runs out of work first. */
void lehr_team_each(lehr_team *team, int items, lehr_job *job, void *argument);
void lehr_squad_each(lehr_squad squad, int items, lehr_job *job, void *argument);

/* As lehr_team_each, but a thread that would only wait for the others calls `overtime` on its last
 * item, again and again, until they are done or it returns false. */
typedef bool lehr_overtime(void *argument, int item);
void lehr_team_fill(lehr_team *team, int items, lehr_job *job, lehr_overtime *overtime,
                    void *argument);

/* Squad `index` of `count` that are as even as can be. While lehr_team_each runs `count` items, and
 * no more than the team has threads, each item has the squad of its own number to itself. */
lehr_squad lehr_team_squad(lehr_team *team, int index, int count);

/* Each thread pins itself before its next job. */
void lehr_team_pin(lehr_team *team, const lehr_pins *pins);

#endif
