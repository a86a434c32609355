/* Long loops of set-up, which come before a run has its team, and so start threads of their own. */
#ifndef LEHR_MACHINE_LOOPS_H
#define LEHR_MACHINE_LOOPS_H

#include <stddef.h>

/* The threads that a solve may use. Zeroed, the caller works alone. */
typedef struct lehr_helpers {
    const struct lehr_thread_request *request;
    const struct lehr_world *world;
} lehr_helpers;

typedef void lehr_range_job(void *argument, size_t first, size_t end);

/* Calls the job on ranges that cover 0 to `count`, in any order and side by side. Each range has at
 * least `grain` things, which should take a millisecond or so, to repay the start of a thread. */
void lehr_share_loop(lehr_helpers helpers, size_t count, size_t grain, lehr_range_job *job,
                     void *argument);

/* For a maximum over the ranges. */
static inline void lehr_raise_shared(int *maximum, int found) {
    int seen = __atomic_load_n(maximum, __ATOMIC_RELAXED);
    while (seen < found && !__atomic_compare_exchange_n(maximum, &seen, found, 0, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
}

#endif
