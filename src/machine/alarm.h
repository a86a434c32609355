/* A flag that rises at a set time, so that hot loops need not read the clock. */
#ifndef LEHR_MACHINE_ALARM_H
#define LEHR_MACHINE_ALARM_H

#include <lehr/core.h>
#include <pthread.h>

typedef struct lehr_alarm {
    _Alignas(64) int raised; /* read at every step, so on a cache line of its own */
    _Alignas(64) double due;
    bool running, closing;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} lehr_alarm;

/* Seconds on a monotonic clock. */
double lehr_now(void);

/* Starts the timer thread of a zeroed alarm. Without it the alarm rises only by hand. */
lehr_status lehr_alarm_open(lehr_alarm *alarm, lehr_error *error);
void lehr_alarm_close(lehr_alarm *alarm);

/* Lowers the flag until `due`, a time on lehr_now's clock or infinity. */
void lehr_alarm_set(lehr_alarm *alarm, double due);

static inline void lehr_alarm_raise(lehr_alarm *alarm) {
    __atomic_store_n(&alarm->raised, 1, __ATOMIC_RELAXED);
}

static inline bool lehr_alarm_raised(const lehr_alarm *alarm) {
    return __atomic_load_n(&alarm->raised, __ATOMIC_RELAXED);
}

#endif
