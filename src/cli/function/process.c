#include "cli/function/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 3, MOST_RUNNING = 4096 };

/* The process groups under way, for a signal handler to read. */
static pid_t running[MOST_RUNNING];

/* Puts `new` in the place of `old`, where 0 stands for a free place. */
static void replace_running(pid_t old, pid_t new) {
    for (size_t i = 0; i < MOST_RUNNING; i++)
        if (__atomic_compare_exchange_n(&running[i], &(pid_t){old}, new, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
            return;
}

void cli_end_programs(void) {
    for (size_t i = 0; i < MOST_RUNNING; i++) {
        pid_t group = __atomic_load_n(&running[i], __ATOMIC_SEQ_CST);
        if (group)
            kill(-group, SIGKILL);
    }
}

/* The streams are files, so that neither side can block on a pipe. */
static bool open_streams(const cli_process *process, FILE **streams) {
    static const char *const NAMES[STREAMS] = {"stdin", "stdout", "stderr"};
    for (int i = 0; i < STREAMS; i++) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%s/lehr.%s", process->folder, NAMES[i]);
        streams[i] = fopen(path, "w+xe");
        if (!streams[i] || (!process->keeps_streams && unlink(path) != 0))
            return false;
    }
    fputs(process->input, streams[0]);
    return fflush(streams[0]) == 0 && fseek(streams[0], 0, SEEK_SET) == 0;
}

/* In a process group of its own, so that its children can be ended with it. Returns an errno. */
static int spawn(pid_t *child, char *const *words, const char *folder, FILE **streams) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    int code = posix_spawn_file_actions_init(&actions);
    if (code)
        return code;
    code = posix_spawnattr_init(&attributes);
    if (!code) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                                  POSIX_SPAWN_SETSIGDEF);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setsigdefault(&attributes, &all);
        code = posix_spawn_file_actions_addchdir_np(&actions, folder);
        for (int i = 0; i < STREAMS && !code; i++)
            code = posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
        if (!code)
            code = posix_spawnp(child, words[0], &actions, &attributes, words, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Waits for the child to end, and leaves it unreaped so that its group's id stays its own. */
static bool ends_in_time(pid_t child, double timeout) {
    double began = clock_seconds();
    for (;;) {
        siginfo_t info = {0};
        int code =
            waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT | (timeout > 0 ? WNOHANG : 0));
        if (code == 0 ? info.si_pid != 0 : errno != EINTR)
            return true;
        double waited = clock_seconds() - began;
        if (timeout > 0 && waited >= timeout)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmin(1e-4 + waited / 32, 0.02))},
                  NULL);
    }
}

static void finish(cli_process *process, pid_t child) {
    replace_running(0, child);
    process->timed_out = !ends_in_time(child, process->timeout);
    kill(-child, SIGKILL);
    replace_running(child, 0);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

static void read_tail(FILE *stream, char *text, size_t size) {
    int file = fileno(stream);
    off_t end = lseek(file, 0, SEEK_END), room = (off_t)size - 1;
    for (char last; end > 0 && pread(file, &last, 1, end - 1) == 1 && isspace((unsigned char)last);)
        end--;
    off_t first = end > room ? end - room : 0;
    ssize_t length = end > 0 ? pread(file, text, (size_t)(end - first), first) : 0;
    text[length > 0 ? length : 0] = 0;
}

static lehr_status start(const cli_process *process, FILE **streams, pid_t *child,
                         lehr_error *error) {
    /* A script made from a template is busy while another thread's child holds it open, which
     * lasts from that child's fork to its exec. */
    enum { MOST_TRIES = 1000, PAUSE_NANOSECONDS = 1000000 };
    int code = spawn(child, process->words, process->folder, streams);
    for (int tries = 1; code == ETXTBSY && tries < MOST_TRIES; tries++) {
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
        code = spawn(child, process->words, process->folder, streams);
    }
    if (code == 0)
        return LEHR_OK;
    const char *name = process->words[0], *remedy = "";
    if (code == ENOEXEC)
        remedy = " (a script needs a #! line)";
    else if (code == ENOENT && !strchr(name, '/'))
        remedy = " (put ./ before a program in this folder)";
    bool users = code == ENOENT || code == EACCES || code == ENOEXEC;
    return lehr_fail(error, users ? LEHR_ERROR_USAGE : LEHR_ERROR_SYSTEM, "cannot run %s: %s%s",
                     name, strerror(code), remedy);
}

lehr_status cli_process_run(cli_process *process, lehr_error *error) {
    FILE *streams[STREAMS] = {0};
    pid_t child = 0;
    lehr_status status;
    if (open_streams(process, streams))
        status = start(process, streams, &child, error);
    else
        status = lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot write in %s: %s", process->folder,
                           strerror(errno));
    if (child && status == LEHR_OK) {
        finish(process, child);
        read_tail(streams[1], process->output, process->output_room);
        read_tail(streams[2], process->errors, sizeof process->errors);
    }
    for (int i = 0; i < STREAMS; i++)
        if (streams[i])
            fclose(streams[i]);
    return status;
}
