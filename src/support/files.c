#include "support/files.h"

#include "support/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files beside FILE are FILE.lehr-lock, and temporary ones such as FILE.lehr-07c1e94a. */
static const char INFIX[] = ".lehr-";
enum { TAG_DIGITS = 8 };

enum { MOST_LINKS = 40 }; /* as in Linux */

struct lehr_output {
    FILE *file;
    char *target;    /* the path, with links followed */
    char *temporary; /* NULL for a device or pipe, which is written directly */
    char path[];     /* as it was given, for messages */
};

static lehr_status cannot_write(const char *path, int cause, lehr_error *error) {
    return lehr_fail(error, cause == ENOMEM ? LEHR_ERROR_MEMORY : LEHR_ERROR_SYSTEM,
                     "cannot write %s: %s", path, strerror(cause));
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The file that a write to `path` would make, with every link followed, even to a file that is not
 * there yet. NULL, with errno, on failure. */
static char *resolve(const char *path) {
    char link[PATH_MAX], folder[PATH_MAX], *target = NULL;
    for (int links = 0; links < MOST_LINKS; links++) {
        const char *name = last_part(path);
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s.", (int)(name - path), path);
        char *next;
        if (!realpath(parent, folder) || asprintf(&next, "%s/%s", folder, name) < 0)
            next = NULL;
        free(target);
        ssize_t length = next ? readlink(next, link, sizeof link - 1) : -1;
        if (length < 0)
            return next;
        free(next);
        link[length] = '\0';
        if (asprintf(&target, "%s/%s", link[0] == '/' ? "" : folder, link) < 0)
            return NULL;
        path = target;
    }
    free(target);
    errno = ELOOP;
    return NULL;
}

static char *beside(const char *target, const char *suffix) {
    char *name;
    return target && asprintf(&name, "%s%s%s", target, INFIX, suffix) >= 0 ? name : NULL;
}

/* No two writers share a name, even where locks do not reach from one node to another. */
static char *temporary_beside(const char *target) {
    uint32_t tag;
    char digits[TAG_DIGITS + 1];
    if (!target || getentropy(&tag, sizeof tag) != 0)
        return NULL;
    snprintf(digits, sizeof digits, "%0*" PRIx32, TAG_DIGITS, tag);
    return beside(target, digits);
}

static bool is_temporary_of(const char *name, const char *target_name) {
    size_t length = strlen(target_name);
    if (strncmp(name, target_name, length) != 0 ||
        strncmp(name + length, INFIX, strlen(INFIX)) != 0)
        return false;
    const char *tag = name + length + strlen(INFIX);
    return strlen(tag) == TAG_DIGITS && strspn(tag, "0123456789abcdef") == TAG_DIGITS;
}

/* A descriptor may lead to a regular file, such as the job's log, which must not be replaced. */
static bool is_stream(const char *path) {
    struct stat found;
    bool descriptor = strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
                      strncmp(path, "/proc/", 6) == 0;
    return stat(path, &found) == 0 && (descriptor || !S_ISREG(found.st_mode)) &&
           !S_ISDIR(found.st_mode);
}

/* False, with errno, on failure. */
static bool open_beside(lehr_output *output, const char *path) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (exists && access(path, W_OK) != 0)
        return false;
    output->target = resolve(path);
    output->temporary = temporary_beside(output->target);
    output->file = output->temporary ? fopen(output->temporary, "wxe") : NULL;
    if (output->file && exists)
        fchmod(fileno(output->file), old.st_mode & 0777);
    return output->file != NULL;
}

static void free_output(lehr_output *output) {
    free(output->temporary);
    free(output->target);
    free(output);
}

static lehr_output *open_output(const char *path, const char *shown, lehr_error *error) {
    size_t size = strlen(shown) + 1;
    lehr_output *output = calloc(1, sizeof *output + size);
    if (!output) {
        lehr_out_of_memory(error);
        return NULL;
    }
    memcpy(output->path, shown, size);
    bool opened =
        is_stream(path) ? (output->file = fopen(path, "ae")) != NULL : open_beside(output, path);
    if (opened)
        return output;
    cannot_write(shown, errno, error);
    free_output(output);
    return NULL;
}

lehr_output *lehr_output_open(const char *path, lehr_error *error) {
    return open_output(path, path, error);
}

FILE *lehr_output_stream(const lehr_output *output) {
    return output->file;
}

void lehr_output_abandon(lehr_output *output) {
    if (!output)
        return;
    fclose(output->file);
    if (output->temporary)
        unlink(output->temporary);
    free_output(output);
}

/* A rename survives a crash only once its folder is synced. Not all file systems allow that. */
static void sync_folder(char *path) {
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

lehr_status lehr_output_close(lehr_output *output, lehr_error *error) {
    FILE *file = output->file;
    char *temporary = output->temporary;
    int cause = 0;
    if (fflush(file) != 0 || ferror(file) || (temporary && fsync(fileno(file)) != 0))
        cause = errno ? errno : EIO;
    if (fclose(file) != 0 && !cause)
        cause = errno;
    if (temporary && !cause && rename(temporary, output->target) != 0)
        cause = errno;
    if (temporary && cause)
        unlink(temporary);
    else if (temporary)
        sync_folder(temporary);
    lehr_status status = cause ? cannot_write(output->path, cause, error) : LEHR_OK;
    free_output(output);
    return status;
}

lehr_status lehr_write_file(const char *path, const void *bytes, size_t size, lehr_error *error) {
    lehr_error own;
    error = error ? error : &own;
    lehr_output *output = lehr_output_open(path, error);
    if (!output)
        return error->status;
    fwrite(bytes, 1, size, output->file);
    return lehr_output_close(output, error);
}

lehr_status lehr_check_writable(const char *path, lehr_error *error) {
    if (!*path)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the name of a file to write is empty");
    if (is_stream(path))
        return LEHR_OK;
    lehr_output *output = lehr_output_open(path, error);
    if (!output && error)
        error->status = LEHR_ERROR_USAGE;
    lehr_status status = output ? LEHR_OK : LEHR_ERROR_USAGE;
    lehr_output_abandon(output);
    return status;
}

/* Removes what a writer that was killed left beside the file. */
static void sweep(const char *target) {
    const char *name = last_part(target);
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)(name - target), target);
    DIR *folder = opendir(parent);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_temporary_of(entry->d_name, name))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

/* Cluster file systems carry fcntl's locks between nodes, but not always flock's. This kind belongs
 * to the open file and not to the process, so it also keeps two solves in one process apart. */
static lehr_status claim(lehr_lock *lock, char *name, char *target, const char *path,
                         lehr_error *error) {
    for (;;) {
        bool left_over = access(name, F_OK) == 0;
        int descriptor = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0)
            return cannot_write(path, errno, error);
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        bool locked = fcntl(descriptor, F_OFD_SETLK, &whole) == 0;
        /* Any other failure is a file system without locks, which must still take checkpoints. */
        if (!locked && (errno == EAGAIN || errno == EACCES)) {
            close(descriptor);
            return lehr_fail(error, LEHR_ERROR_USAGE, "%s is in use by another run", path);
        }
        /* The last holder may have removed the file since it was opened. */
        struct stat held, named;
        if (fstat(descriptor, &held) == 0 && stat(name, &named) == 0 &&
            held.st_ino == named.st_ino) {
            if (locked && left_over)
                sweep(target);
            *lock = (lehr_lock){path, target, name, descriptor};
            return LEHR_OK;
        }
        close(descriptor);
    }
}

lehr_status lehr_lock_take(lehr_lock *lock, const char *path, lehr_error *error) {
    char *target = resolve(path), *name = beside(target, "lock");
    lehr_status status =
        name ? claim(lock, name, target, path, error) : cannot_write(path, errno, error);
    if (status) {
        free(name);
        free(target);
    }
    return status;
}

lehr_output *lehr_lock_output(const lehr_lock *lock, lehr_error *error) {
    return open_output(lock->target, lock->path, error);
}

void lehr_lock_release(lehr_lock *lock) {
    if (!lock->name)
        return;
    unlink(lock->name);
    close(lock->descriptor);
    free(lock->name);
    free(lock->target);
    *lock = (lehr_lock){0};
}
