/* The folders in which a program runs: scratch ones under TMPDIR, or numbered ones that are kept.
 */
#ifndef LEHR_CLI_FOLDERS_H
#define LEHR_CLI_FOLDERS_H

#include <lehr.h>
#include <limits.h>

typedef struct cli_folders {
    const char *kept; /* the folder that holds them, or NULL for scratch ones */
    size_t last;      /* number in use */
} cli_folders;

/* Both are safe on many threads at once. */
lehr_status cli_folder_make(cli_folders *folders, char path[PATH_MAX], lehr_error *error);
/* Removes the folder with all in it, unless it is to be kept. */
void cli_folder_leave(const cli_folders *folders, const char *path);

#endif
