/* Runs a command in silence, and prints its seconds and its peak memory in kilobytes. A process
 * inherits its parent's peak, so the parent has to be as small as this one. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
    struct timespec began, ended;
    struct rusage usage;
    clock_gettime(CLOCK_MONOTONIC, &began);
    pid_t child = argc > 1 ? fork() : -1;
    if (child == 0)
        _exit(freopen("/dev/null", "w", stdout) ? execv(argv[1], argv + 1) : 1);
    int status;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || !WIFEXITED(status))
        return 1;
    clock_gettime(CLOCK_MONOTONIC, &ended);
    printf("%.9f %ld\n",
           (double)(ended.tv_sec - began.tv_sec) + 1e-9 * (double)(ended.tv_nsec - began.tv_nsec),
           usage.ru_maxrss);
    return WEXITSTATUS(status);
}
