/* Jobs are handed out through counters, not OpenMP barriers. A barrier waits for every thread, so
 * one that shares its CPU costs milliseconds a round; here the others simply take its items. */
#include "machine/team.h"

#include "support/memory.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* Where one thread sleeps, once it has waited for some milliseconds. */
typedef struct bed {
    atomic_bool occupied;
    pthread_mutex_t mutex;
    pthread_cond_t bell;
} bed;

/* A job under way. */
typedef struct task {
    _Alignas(64) lehr_job *job;
    void *argument;
    lehr_squad squad;
    _Alignas(64) atomic_int unfinished;
    bed poster;
} task;

/* What belongs to one thread. */
typedef struct lehr_seat {
    /* Its items: the next in the low half and the end in the high half. A thread that is late for
     * one job thus never pairs its claim with the next job's end. */
    _Alignas(64) _Atomic uint64_t range;
    task *task; /* that they belong to, which only a claim on one entitles a thread to read */
    bed owner;
    task of_team, of_squad; /* for the jobs of the team or the squad that begins here */
} seat;

enum { SPINS = 2000, YIELDS = 4000 };

/* ---- Waiting. ---- */

static void await(bed *own, bool (*ready)(const void *), const void *subject) {
    for (int i = 0; i < SPINS + YIELDS; i++) {
        if (ready(subject))
            return;
        if (i >= SPINS)
            sched_yield();
    }
    pthread_mutex_lock(&own->mutex);
    own->occupied = true;
    while (!ready(subject))
        pthread_cond_wait(&own->bell, &own->mutex);
    own->occupied = false;
    pthread_mutex_unlock(&own->mutex);
}

static void wake(bed *other) {
    if (!other->occupied)
        return;
    pthread_mutex_lock(&other->mutex);
    pthread_cond_signal(&other->bell);
    pthread_mutex_unlock(&other->mutex);
}

static bool is_finished(const void *subject) {
    return ((const task *)subject)->unfinished == 0;
}

static bool has_items(uint64_t range) {
    return (uint32_t)range < range >> 32;
}

static bool is_called(const void *subject) {
    const lehr_squad *alone = subject;
    return has_items(alone->team->seats[alone->first].range) || alone->team->dismissed;
}

/* ---- Working. ---- */

/* -1 if none is left. */
static int claim(seat *from) {
    if (!has_items(from->range))
        return -1;
    uint64_t range = from->range++;
    return has_items(range) ? (int)(uint32_t)range : -1;
}

/* Does a seat's items. Returns the squad that shares their job, which is empty if it had none. */
static lehr_squad drain(seat *from) {
    int item = claim(from), done = 0;
    if (item < 0)
        return (lehr_squad){0};
    task *work = from->task;
    lehr_squad squad = work->squad;
    for (; item >= 0; item = claim(from), done++)
        work->job(work->argument, item);
    if (atomic_fetch_sub(&work->unfinished, done) == done)
        wake(&work->poster);
    return squad;
}

/* A thread with time to spare looks only at the seats 1, 2, 4, 8... places on. */
static void do_share(lehr_team *team, int thread) {
    lehr_squad squad = drain(&team->seats[thread]);
    for (int distance = 1; distance < squad.size; distance *= 2)
        drain(&team->seats[squad.first + (thread - squad.first + distance) % squad.size]);
}

static int first_item(int items, int member, int members) {
    return (int)(((int64_t)items * member + members - 1) / members);
}

static void run(task *work, lehr_squad squad, int items, lehr_job *job, void *argument) {
    seat *seats = squad.team->seats + squad.first;
    work->job = job;
    work->argument = argument;
    work->squad = squad;
    work->unfinished = items;
    for (int i = 0; i < squad.size; i++) {
        uint64_t first = (uint64_t)first_item(items, i, squad.size);
        uint64_t end = (uint64_t)first_item(items, i + 1, squad.size);
        if (first == end)
            continue;
        seats[i].task = work;
        seats[i].range = end << 32 | first;
        wake(&seats[i].owner);
    }
    for (int i = 0; i < squad.size && !is_finished(work); i++)
        drain(&seats[i]);
    await(&work->poster, is_finished, work);
}

static void run_alone(int items, lehr_job *job, void *argument) {
    for (int item = 0; item < items; item++)
        job(argument, item);
}

void lehr_team_each(lehr_team *team, int items, lehr_job *job, void *argument) {
    if (team->size == 1 || items <= 1 || team->dismissed)
        run_alone(items, job, argument);
    else
        run(&team->seats->of_team, lehr_team_squad(team, 0, 1), items, job, argument);
}

void lehr_squad_each(lehr_squad squad, int items, lehr_job *job, void *argument) {
    if (squad.size == 1 || items <= 1 || squad.team->dismissed)
        run_alone(items, job, argument);
    else
        run(&squad.team->seats[squad.first].of_squad, squad, items, job, argument);
}

typedef struct shift {
    lehr_job *job;
    lehr_overtime *overtime;
    void *argument;
    atomic_int unbegun, unfinished;
} shift;

static void work_and_stay(void *argument, int item) {
    shift *all = argument;
    all->unbegun--;
    all->job(all->argument, item);
    all->unfinished--;
    while (all->unbegun == 0 && all->unfinished > 0 && all->overtime(all->argument, item)) {
    }
}

void lehr_team_fill(lehr_team *team, int items, lehr_job *job, lehr_overtime *overtime,
                    void *argument) {
    shift all = {job, overtime, argument, items, items};
    lehr_team_each(team, items, work_and_stay, &all);
}

/* It begins at the seat that `run` gives the item. */
lehr_squad lehr_team_squad(lehr_team *team, int index, int count) {
    int first = (int)((int64_t)team->size * index / count);
    int end = (int)((int64_t)team->size * (index + 1) / count);
    return (lehr_squad){team, first, end - first};
}

/* ---- The threads. ---- */

static hwloc_cpuset_t pin(lehr_team *team, const lehr_pins *pins, int thread) {
    hwloc_cpuset_t former = lehr_pin_thread(pins, thread);
    team->pin_failures += former == NULL;
    return former;
}

void lehr_team_pin(lehr_team *team, const lehr_pins *pins) {
    team->former = pin(team, pins, 0);
    team->pins = pins;
}

static void serve(lehr_team *team, int thread) {
    const lehr_squad alone = {team, thread, 1};
    const lehr_pins *pins = NULL;
    hwloc_cpuset_t former = NULL;
    for (;;) {
        await(&team->seats[thread].owner, is_called, &alone);
        if (team->dismissed)
            break;
        if (!pins && (pins = team->pins))
            former = pin(team, pins, thread);
        do_share(team, thread);
    }
    lehr_unpin(pins, former);
}

static void take_lead(lehr_team *team, int size, void (*lead)(void *), void *argument) {
    team->size = size;
    lead(argument);
    lehr_unpin(team->pins, team->former);
    team->dismissed = true;
    for (int i = 1; i < size; i++)
        wake(&team->seats[i].owner);
}

static void make_bed(bed *new) {
    pthread_mutex_init(&new->mutex, NULL);
    pthread_cond_init(&new->bell, NULL);
}

static void strip_bed(bed *old) {
    pthread_cond_destroy(&old->bell);
    pthread_mutex_destroy(&old->mutex);
}

static void for_all_beds(seat *seats, int count, void (*visit)(bed *)) {
    for (int i = 0; i < count; i++) {
        visit(&seats[i].owner);
        visit(&seats[i].of_team.poster);
        visit(&seats[i].of_squad.poster);
    }
}

void lehr_team_lead(lehr_team *team, int threads, void (*lead)(void *), void *argument) {
    if (threads <= 1 || !(team->seats = lehr_alloc((size_t)threads, sizeof *team->seats))) {
        team->starved = threads > 1;
        take_lead(team, 1, lead, argument); /* no region, so callbacks may open their own */
        return;
    }
    for_all_beds(team->seats, threads, make_bed);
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
    for_all_beds(team->seats, threads, strip_bed);
    free(team->seats);
    team->seats = NULL;
}
