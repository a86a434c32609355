#include "support/files.h"

#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static lehr_status cannot_write(const char *path, int cause, lehr_error *error) {
    return lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(cause));
}

static char *resolve(const char *path) {
    char *target = realpath(path, NULL);
    return target ? target : strdup(path);
}

static char *beside(const char *target, const char *suffix) {
    char *name;
    return target && asprintf(&name, "%s.lehr-%s", target, suffix) >= 0 ? name : NULL;
}

/* A descriptor may lead to a regular file, such as the job's log, which must not be replaced. */
static bool is_stream(const char *path) {
    struct stat found;
    bool descriptor = strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
                      strncmp(path, "/proc/", 6) == 0;
    return stat(path, &found) == 0 && (descriptor || !S_ISREG(found.st_mode)) &&
           !S_ISDIR(found.st_mode);
}

lehr_status lehr_replace_begin(lehr_replacement *replacement, const char *path, bool exclusive,
                               lehr_error *error) {
    *replacement = (lehr_replacement){.path = path};
    if (is_stream(path))
        return (replacement->file = fopen(path, "ae")) ? LEHR_OK : cannot_write(path, errno, error);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && (S_ISDIR(old.st_mode) || access(path, W_OK) != 0))
        return cannot_write(path, S_ISDIR(old.st_mode) ? EISDIR : errno, error);

    char suffix[16] = "new";
    uint32_t tag;
    if (!exclusive && getentropy(&tag, sizeof tag) == 0)
        snprintf(suffix, sizeof suffix, "%08x", tag);
    replacement->target = resolve(path);
    char *temporary = beside(replacement->target, suffix);
    if (temporary && exclusive)
        unlink(temporary);
    if (!temporary || !(replacement->file = fopen(temporary, "wxe"))) {
        int cause = errno;
        free(temporary);
        lehr_replace_abandon(replacement);
        return cannot_write(path, cause, error);
    }
    replacement->temporary = temporary;
    if (exists)
        fchmod(fileno(replacement->file), old.st_mode & 0777);
    return LEHR_OK;
}

void lehr_replace_abandon(lehr_replacement *replacement) {
    if (replacement->file)
        fclose(replacement->file);
    if (replacement->temporary)
        unlink(replacement->temporary);
    free(replacement->temporary);
    free(replacement->target);
    *replacement = (lehr_replacement){0};
}

/* A rename survives a crash only once its folder is synced. Not all file systems allow that. */
static void sync_folder(char *path) {
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

lehr_status lehr_replace_commit(lehr_replacement *replacement, lehr_error *error) {
    FILE *file = replacement->file;
    char *temporary = replacement->temporary;
    int cause = 0;
    if (fflush(file) != 0 || ferror(file) || (temporary && fsync(fileno(file)) != 0))
        cause = errno ? errno : EIO;
    replacement->file = NULL;
    if (fclose(file) != 0 && !cause)
        cause = errno;
    if (temporary && !cause && rename(temporary, replacement->target) != 0)
        cause = errno;
    if (temporary && !cause) {
        sync_folder(temporary);
        free(temporary);
        replacement->temporary = NULL;
    }
    lehr_status status = cause ? cannot_write(replacement->path, cause, error) : LEHR_OK;
    lehr_replace_abandon(replacement);
    return status;
}

lehr_status lehr_write_file(const char *path, const void *bytes, size_t size, lehr_error *error) {
    lehr_replacement replacement;
    lehr_status status = lehr_replace_begin(&replacement, path, false, error);
    if (status || !replacement.file)
        return status;
    fwrite(bytes, 1, size, replacement.file);
    return lehr_replace_commit(&replacement, error);
}

lehr_status lehr_check_writable(const char *path, lehr_error *error) {
    if (!*path)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the name of a file to write is empty");
    lehr_replacement replacement = {0};
    lehr_status status =
        is_stream(path) ? LEHR_OK : lehr_replace_begin(&replacement, path, false, error);
    lehr_replace_abandon(&replacement);
    if (status && error)
        error->status = LEHR_ERROR_USAGE;
    return status ? LEHR_ERROR_USAGE : LEHR_OK;
}

lehr_status lehr_lock_take(lehr_lock *lock, const char *path, lehr_error *error) {
    char *target = resolve(path), *name = beside(target, "lock");
    free(target);
    if (!name)
        return lehr_out_of_memory(error);
    for (;;) {
        int descriptor = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0) {
            free(name);
            return cannot_write(path, errno, error);
        }
        /* Some cluster file systems have no locks, and must still take checkpoints. */
        if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(descriptor);
            free(name);
            return lehr_fail(error, LEHR_ERROR_USAGE, "%s is in use by another run", path);
        }
        /* The last holder may have removed the file since it was opened. */
        struct stat held, named;
        if (fstat(descriptor, &held) == 0 && stat(name, &named) == 0 &&
            held.st_ino == named.st_ino) {
            *lock = (lehr_lock){name, descriptor};
            return LEHR_OK;
        }
        close(descriptor);
    }
}

void lehr_lock_release(lehr_lock *lock) {
    if (!lock->path)
        return;
    unlink(lock->path);
    close(lock->descriptor);
    free(lock->path);
    lock->path = NULL;
}
