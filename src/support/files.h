/* Replacing a file whole or not at all. */
#ifndef LEHR_SUPPORT_FILES_H
#define LEHR_SUPPORT_FILES_H

#include <lehr/core.h>
#include <stdio.h>

typedef struct lehr_replacement {
    const char *path;
    char *target;    /* the path, with links followed */
    char *temporary; /* NULL for a device or pipe, which is written directly */
    FILE *file;
} lehr_replacement;

/* Opens a file beside `path`, to write through `file`. */
lehr_status lehr_replace_begin(lehr_replacement *replacement, const char *path, bool exclusive,
                               lehr_error *error);
/* Syncs and renames if all writes succeeded; otherwise the old file stays. */
lehr_status lehr_replace_commit(lehr_replacement *replacement, lehr_error *error);
void lehr_replace_abandon(lehr_replacement *replacement);

typedef struct lehr_lock {
    char *path;
    int descriptor;
} lehr_lock;

/* Claims `path` through a lock file beside it, which the system releases if the process dies.
 * The next holder removes any temporary files that it left. */
lehr_status lehr_lock_take(lehr_lock *lock, const char *path, lehr_error *error);
void lehr_lock_release(lehr_lock *lock);

#endif
