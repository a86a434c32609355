/* A simulated machine, which the linker puts in place of lehr's team and clock. One thread does the
 * items of each job in turn, and the clock moves on only by the processor time of the busiest
 * worker. It knows nothing of memory bandwidth, shared caches or NUMA.
 *
 * The clock stands still during set-up, so that a short run shows its rounds. After each solve a
 * line of JSON on the standard error gives the seconds of set-up; and after that the seconds on the
 * clock, of all the work, and of the work that no two threads shared. */
#include "machine/alarm.h"
#include "machine/team.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* To hand a worker its items and hear that they are done: two cache lines between cores. */
static const double MEETING_SECONDS = 1e-7;

static enum { IDLE, SETTING_UP, RUNNING } phase;
static double set_up_began, still, ahead; /* the clock is `still`, or `ahead` of processor time */
static double shared_work;
static int depth;

static double processor_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double clock_time(void) {
    return phase == RUNNING ? processor_time() + ahead : still;
}

static void set_clock(double time) {
    ahead = time - processor_time();
}

/* Each item goes to the worker that is free first, as work stealing has it. */
static void simulate(int workers, int items, lehr_job *job, void *argument) {
    double *busy = calloc((size_t)workers, sizeof *busy);
    if (!busy)
        abort();
    double began = clock_time(), work_began = processor_time(), longest = 0;
    depth++;
    for (int item = 0; item < items; item++) {
        double *freest = &busy[item % workers];
        for (int w = 0; item >= workers && w < workers; w++)
            freest = busy[w] < *freest ? &busy[w] : freest;
        set_clock(began + *freest);
        job(argument, item);
        *freest = clock_time() - began;
        longest = fmax(longest, *freest);
    }
    if (--depth == 0)
        shared_work += processor_time() - work_began;
    free(busy);
    set_clock(began + longest + MEETING_SECONDS * fmin(workers, items));
}

static void share_out(int workers, int items, lehr_job *job, void *argument) {
    if (workers > 1 && items > 1) {
        simulate(workers, items, job, argument);
        return;
    }
    for (int item = 0; item < items; item++)
        job(argument, item);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
__typeof__(lehr_now) __wrap_lehr_now;
__typeof__(lehr_alarm_open) __wrap_lehr_alarm_open;
__typeof__(lehr_alarm_set) __wrap_lehr_alarm_set;
__typeof__(lehr_team_lead) __wrap_lehr_team_lead;
__typeof__(lehr_team_each) __wrap_lehr_team_each;
__typeof__(lehr_squad_each) __wrap_lehr_squad_each;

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

void __wrap_lehr_team_lead(lehr_team *team, int threads, void (*lead)(void *), void *argument) {
    double began = still, work_began = processor_time();
    double set_up = phase == SETTING_UP ? work_began - set_up_began : 0;
    team->size = threads;
    shared_work = 0;
    set_clock(began);
    phase = RUNNING;
    lead(argument);
    still = clock_time();
    phase = IDLE;
    double work = processor_time() - work_began;
    fprintf(stderr, "{\"set_up\": %g, \"clock\": %g, \"work\": %g, \"serial\": %g}\n", set_up,
            still - began, work, work - shared_work);
}

void __wrap_lehr_team_each(lehr_team *team, int items, lehr_job *job, void *argument) {
    share_out(team->size, items, job, argument);
}

void __wrap_lehr_squad_each(lehr_squad squad, int items, lehr_job *job, void *argument) {
    share_out(squad.size, items, job, argument);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
