/* Jobs are handed out through counters, not OpenMP barriers. A barrier waits for every thread, so
 * one that shares its CPU costs milliseconds a round; here the others simply take its items. */
#include "machine/team.h"

#include "support/memory.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>

/* The next item is in the low half and the end in the high half. A thread that is late for one job
 * thus never pairs its claim with the next job's end. */
struct lehr_queue {
    _Alignas(64) _Atomic uint64_t range;
};

enum { SPINS = 2000, YIELDS = 4000 };

/* Waits until the counter equals `value`, or until it does not. */
static void await(lehr_team *team, atomic_int *counter, int value, bool equal) {
    for (int i = 0; i < SPINS + YIELDS; i++) {
        if ((atomic_load(counter) == value) == equal)
            return;
        if (i >= SPINS)
            sched_yield();
    }
    pthread_mutex_lock(&team->mutex);
    team->sleepers++;
    while ((atomic_load(counter) == value) != equal)
        pthread_cond_wait(&team->changed, &team->mutex);
    team->sleepers--;
    pthread_mutex_unlock(&team->mutex);
}

static void wake(lehr_team *team) {
    if (team->sleepers == 0)
        return;
    pthread_mutex_lock(&team->mutex);
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->mutex);
}

static bool has_items(uint64_t range) {
    return (uint32_t)range < range >> 32;
}

/* -1 if the queue is empty. */
static int claim(struct lehr_queue *queue) {
    if (!has_items(queue->range))
        return -1;
    uint64_t range = queue->range++;
    return has_items(range) ? (int)(uint32_t)range : -1;
}

static void work(lehr_team *team, int thread) {
    for (int i = 0; i < team->size && team->unfinished > 0; i++) {
        struct lehr_queue *queue = &team->queues[(thread + i) % team->size];
        for (int item = claim(queue); item >= 0; item = claim(queue)) {
            team->job(team->argument, item);
            if (--team->unfinished == 0)
                wake(team);
        }
    }
}

static hwloc_cpuset_t pin(lehr_team *team, const lehr_pins *pins, int thread) {
    hwloc_cpuset_t former = lehr_pin_thread(pins, thread);
    team->pin_failures += former == NULL;
    return former;
}

static void serve(lehr_team *team, int thread) {
    const lehr_pins *pins = NULL;
    hwloc_cpuset_t former = NULL;
    for (int round = 0;;) {
        await(team, &team->round, round, false);
        if ((round = team->round) < 0)
            break;
        if (!pins && (pins = team->pins))
            former = pin(team, pins, thread);
        work(team, thread);
    }
    lehr_unpin(pins, former);
}

void lehr_team_pin(lehr_team *team, const lehr_pins *pins) {
    team->former = pin(team, pins, 0);
    team->pins = pins;
}

void lehr_team_each(lehr_team *team, int items, lehr_job *job, void *argument) {
    if (team->size == 1 || items <= 1) {
        for (int item = 0; item < items; item++)
            job(argument, item);
        return;
    }
    team->job = job;
    team->argument = argument;
    team->unfinished = items;
    for (int i = 0; i < team->size; i++) {
        uint64_t first = (uint64_t)items * (uint64_t)i / (uint64_t)team->size;
        uint64_t end = (uint64_t)items * (uint64_t)(i + 1) / (uint64_t)team->size;
        team->queues[i].range = end << 32 | first;
    }
    team->round = team->round % (1 << 30) + 1;
    wake(team);
    work(team, 0);
    await(team, &team->unfinished, 0, true);
}

static void take_lead(lehr_team *team, int size, void (*lead)(void *), void *argument) {
    team->size = size;
    lead(argument);
    lehr_unpin(team->pins, team->former);
    team->round = -1;
    wake(team);
}

void lehr_team_lead(lehr_team *team, int threads, void (*lead)(void *), void *argument) {
    if (threads <= 1 || !(team->queues = lehr_alloc((size_t)threads, sizeof *team->queues))) {
        team->starved = threads > 1;
        take_lead(team, 1, lead, argument); /* no region, so callbacks may open their own */
        return;
    }
    pthread_mutex_init(&team->mutex, NULL);
    pthread_cond_init(&team->changed, NULL);
    /* For a nested region libgomp starts fresh threads and leaves its pool alone. In a forked child
     * the pool's threads are gone, and a plain region would wait for them forever. */
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(threads)
    {
        if (omp_get_thread_num() == 0)
            take_lead(team, omp_get_num_threads(), lead, argument);
        else
            serve(team, omp_get_thread_num());
    }
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->mutex);
    free(team->queues);
}
