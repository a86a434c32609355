#include "cli/function/folders.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Numbers that an earlier run or another rank has taken are passed over. */
static bool make_numbered(cli_folders *folders, char path[PATH_MAX]) {
    if (mkdir(folders->kept, ACCESSPERMS) != 0 && errno != EEXIST)
        return false;
    for (;;) {
        size_t number = __atomic_add_fetch(&folders->last, 1, __ATOMIC_RELAXED);
        snprintf(path, PATH_MAX, "%s/%06zu", folders->kept, number);
        if (mkdir(path, ACCESSPERMS) == 0)
            return true;
        if (errno != EEXIST)
            return false;
    }
}

lehr_status cli_folder_make(cli_folders *folders, char path[PATH_MAX], lehr_error *error) {
    const char *parent = folders->kept ? folders->kept : getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    snprintf(path, PATH_MAX, "%s/lehr-XXXXXX", parent);
    if (folders->kept ? make_numbered(folders, path) : mkdtemp(path) != NULL)
        return LEHR_OK;
    return lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot make a run's folder in %s: %s", parent,
                     strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void cli_folder_leave(const cli_folders *folders, const char *path) {
    enum { OPEN_FOLDERS = 16 };
    if (!folders->kept)
        nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
