/* A simulated machine, which the linker puts in place of lehr's team and clock. One thread does the
 * items of each job in turn, and the clock moves on only by the processor time of the busiest
 * worker. It knows nothing of memory bandwidth, shared caches or NUMA.
 *
 * The clock stands still during set-up, so that a short run shows its rounds. After each solve a
 * line of JSON on the standard error gives the seconds of set-up; and after that the seconds on the
 * clock. The rest is of the steady part, from the end of the first round to the end of the last:
 * its rounds, and its seconds on the clock, of all work, and of work that no two threads shared. */
#include "engine/round.h"
#include "machine/alarm.h"
#include "machine/loops.h"
#include "machine/team.h"
#include "models/custom/steps.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* To hand a worker its items and hear that they are done: two cache lines between cores. */
static const double MEETING_SECONDS = 1e-7;
/* For two threads that share a chain to hear of a move that was taken, as measured. It is taken to
 * grow as the logarithm of their number. */
static const double MOVE_NEWS_SECONDS = 2e-7;

/* To start a thread and end it. */
static const double THREAD_SECONDS = 3e-5;

static enum { IDLE, SETTING_UP, SHARING_A_LOOP, RUNNING } phase;
static double set_up_began, still, ahead; /* the clock is `still`, or `ahead` of processor time */
static double shared_work;
static int depth;

typedef struct reading {
    double rounds, clock, work, serial;
} reading;

static reading first_round, last_round;

static double processor_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double clock_time(void) {
    return phase >= SHARING_A_LOOP ? processor_time() + ahead : still;
}

static void set_clock(double time) {
    ahead = time - processor_time();
}

typedef struct worker {
    double free_at;
    int item; /* its latest */
} worker;

static worker *freest(worker *team, int workers) {
    worker *found = team;
    for (int w = 1; w < workers; w++)
        found = team[w].free_at < found->free_at ? &team[w] : found;
    return found;
}

static double end_of(const worker *team, int workers) {
    double end = 0;
    for (int w = 0; w < workers; w++)
        end = fmax(end, team[w].free_at);
    return end;
}

static void fill_waits(worker *team, int workers, lehr_overtime *overtime, void *argument) {
    double end = end_of(team, workers);
    for (worker *own = team; own < team + workers; own++) {
        set_clock(own->free_at);
        while (own->free_at < end && overtime(argument, own->item))
            own->free_at = clock_time();
    }
}

/* Each item goes to the worker that is free first, as work stealing has it. */
static void simulate(int workers, int items, lehr_job *job, lehr_overtime *overtime,
                     void *argument) {
    worker *team = calloc((size_t)workers, sizeof *team);
    if (!team)
        abort();
    double began = clock_time(), work_began = processor_time();
    depth++;
    for (int item = 0; item < items; item++) {
        worker *own = item < workers ? &team[item] : freest(team, workers);
        set_clock(fmax(began, own->free_at));
        job(argument, item);
        *own = (worker){clock_time(), item};
    }
    if (overtime)
        fill_waits(team, workers, overtime, argument);
    if (--depth == 0)
        shared_work += processor_time() - work_began;
    set_clock(end_of(team, workers) + MEETING_SECONDS * workers);
    free(team);
}

static void share_out(int workers, int items, lehr_job *job, lehr_overtime *overtime,
                      void *argument) {
    if (workers > 1 && items > 1) {
        simulate(workers < items ? workers : items, items, job, overtime, argument);
        return;
    }
    for (int item = 0; item < items; item++)
        job(argument, item);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
__typeof__(lehr_now) __wrap_lehr_now;
__typeof__(lehr_alarm_open) __wrap_lehr_alarm_open;
__typeof__(lehr_alarm_set) __wrap_lehr_alarm_set;
__typeof__(lehr_finish_round) __wrap_lehr_finish_round, __real_lehr_finish_round;
__typeof__(lehr_walker_advance) __wrap_lehr_walker_advance;
__typeof__(lehr_team_lead) __wrap_lehr_team_lead;
__typeof__(lehr_team_each) __wrap_lehr_team_each;
__typeof__(lehr_team_fill) __wrap_lehr_team_fill;
__typeof__(lehr_squad_each) __wrap_lehr_squad_each;
__typeof__(lehr_share_loop) __wrap_lehr_share_loop, __real_lehr_share_loop;

double __wrap_lehr_now(void) {
    return clock_time();
}

/* The alarm never rises by itself, so a run ends with the round in which its time is up. */
lehr_status __wrap_lehr_alarm_open(lehr_alarm *alarm, lehr_error *error) {
    (void)alarm, (void)error;
    if (phase == IDLE)
        set_up_began = processor_time();
    phase = phase == IDLE ? SETTING_UP : phase;
    return LEHR_OK;
}

void __wrap_lehr_alarm_set(lehr_alarm *alarm, double due) {
    (void)due;
    alarm->raised = 0;
}

lehr_status __wrap_lehr_finish_round(lehr_run *run, double seconds) {
    lehr_status status = __real_lehr_finish_round(run, seconds);
    double work = processor_time();
    last_round = (reading){last_round.rounds + 1, clock_time(), work, work - shared_work};
    if (last_round.rounds == 1)
        first_round = last_round;
    return status;
}

/* Threads that share a chain meet too often to be run in turn. So it walks alone, and its time is
 * divided among them, but for each move taken all the others drop a proposal and repeat one. */
lehr_outcome __wrap_lehr_walker_advance(void *pack, lehr_slice *slice) {
    double threads = lehr_crew_threads(slice->crew), began = clock_time();
    uint64_t before = slice->accepted[0];
    lehr_outcome outcome = lehr_walk_alone(pack, slice);
    if (threads == 1 || slice->taken == 0)
        return outcome;
    double work = clock_time() - began, step = work / (double)slice->taken;
    double each = 2 * step * (threads - 1) / threads + MOVE_NEWS_SECONDS * log2(threads);
    set_clock(began + work / threads + each * (double)(slice->accepted[0] - before) +
              MEETING_SECONDS * threads);
    shared_work += depth == 0 ? work : 0;
    return outcome;
}

/* The time that the threads save is taken off the set-up. */
void __wrap_lehr_share_loop(lehr_helpers helpers, size_t count, size_t grain, lehr_range_job *job,
                            void *argument) {
    if (phase != SETTING_UP) {
        __real_lehr_share_loop((lehr_helpers){0}, count, grain, job, argument);
        return;
    }
    phase = SHARING_A_LOOP;
    ahead = 0;
    __real_lehr_share_loop(helpers, count, grain, job, argument);
    set_up_began -= ahead;
    phase = SETTING_UP;
}

void __wrap_lehr_team_lead(lehr_team *team, int threads, void (*lead)(void *), void *argument) {
    team->size = threads;
    if (phase == SHARING_A_LOOP) {
        ahead += THREAD_SECONDS * threads;
        lead(argument);
        return;
    }
    double began = still;
    double set_up = phase == SETTING_UP ? processor_time() - set_up_began : 0;
    first_round = last_round = (reading){0};
    set_clock(began);
    phase = RUNNING;
    lead(argument);
    still = clock_time();
    phase = IDLE;
    fprintf(stderr,
            "{\"set_up\": %g, \"clock\": %g, \"steady_rounds\": %g, \"steady\": %g, "
            "\"work\": %g, \"serial\": %g}\n",
            set_up, still - began, last_round.rounds - first_round.rounds,
            last_round.clock - first_round.clock, last_round.work - first_round.work,
            last_round.serial - first_round.serial);
}

void __wrap_lehr_team_each(lehr_team *team, int items, lehr_job *job, void *argument) {
    share_out(team->size, items, job, NULL, argument);
}

void __wrap_lehr_team_fill(lehr_team *team, int items, lehr_job *job, lehr_overtime *overtime,
                           void *argument) {
    share_out(team->size, items, job, overtime, argument);
}

void __wrap_lehr_squad_each(lehr_squad squad, int items, lehr_job *job, void *argument) {
    share_out(squad.size, items, job, NULL, argument);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
