#include "machine/alarm.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>

double lehr_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *watch(void *argument) {
    lehr_alarm *alarm = argument;
    pthread_mutex_lock(&alarm->mutex);
    while (!alarm->closing) {
        if (lehr_now() >= alarm->due) {
            lehr_alarm_raise(alarm);
            alarm->due = INFINITY;
        }
        double wake = fmin(alarm->due, lehr_now() + 3600), whole = floor(wake);
        struct timespec until = {(time_t)whole, (long)((wake - whole) * 999999999)};
        pthread_cond_timedwait(&alarm->changed, &alarm->mutex, &until);
    }
    pthread_mutex_unlock(&alarm->mutex);
    return NULL;
}

lehr_status lehr_alarm_open(lehr_alarm *alarm, lehr_error *error) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&alarm->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&alarm->mutex, NULL);
    alarm->due = INFINITY;

    /* The host's signals must go to the host's threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&alarm->thread, NULL, watch, alarm);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    alarm->running = true;
    return LEHR_OK;
}

void lehr_alarm_set(lehr_alarm *alarm, double due) {
    if (!alarm->running)
        return;
    pthread_mutex_lock(&alarm->mutex);
    __atomic_store_n(&alarm->raised, lehr_now() >= due, __ATOMIC_RELAXED);
    alarm->due = due;
    pthread_cond_signal(&alarm->changed);
    pthread_mutex_unlock(&alarm->mutex);
}

void lehr_alarm_close(lehr_alarm *alarm) {
    if (!alarm->running)
        return;
    pthread_mutex_lock(&alarm->mutex);
    alarm->closing = true;
    pthread_cond_signal(&alarm->changed);
    pthread_mutex_unlock(&alarm->mutex);
    pthread_join(alarm->thread, NULL);
    pthread_cond_destroy(&alarm->changed);
    pthread_mutex_destroy(&alarm->mutex);
    alarm->running = false;
}
