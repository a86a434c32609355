/* Locks on files, which lehr_output replaces whole or not at all. */
#ifndef LEHR_SUPPORT_FILES_H
#define LEHR_SUPPORT_FILES_H

#include <lehr/core.h>

typedef struct lehr_lock {
    const char *path; /* as it was given, for messages */
    char *target;     /* where it led when the lock was taken */
    char *name;       /* of the lock file; NULL if none is held */
    int descriptor;
} lehr_lock;

/* Claims `path` through a lock file beside it, which the system releases if the process dies.
 * The next holder removes any temporary files that it left. */
lehr_status lehr_lock_take(lehr_lock *lock, const char *path, lehr_error *error);
/* As lehr_output_open, even if the process has changed its folder since. */
lehr_output *lehr_lock_output(const lehr_lock *lock, lehr_error *error);
void lehr_lock_release(lehr_lock *lock);

#endif
