#include "machine/limits.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { PATH_SIZE = 4096 };

/* A file's first or second number. "max", -1 and a missing file all mean no limit. */
static double read_limit(const char *folder, const char *name, bool second) {
    char path[2 * PATH_SIZE], line[64], *end = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    long long value = fgets(line, sizeof line, file) ? strtoll(line, &end, 10) : 0;
    fclose(file);
    if (second && value > 0)
        value = strtoll(end, NULL, 10);
    return value > 0 ? (double)value : INFINITY;
}

/* NaN, which fmin passes over, if there is no quota. */
static double limit_in(const char *folder, bool unified, lehr_resource resource) {
    if (resource == LEHR_BYTES)
        return read_limit(folder, unified ? "memory.max" : "memory.limit_in_bytes", false);
    return read_limit(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false) /
           read_limit(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
}

static bool lists(char *controllers, const char *wanted) {
    for (char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

double lehr_group_limit(const char *membership, const char *mount, lehr_resource resource) {
    const char *controller = resource == LEHR_BYTES ? "memory" : "cpu";
    double limit = INFINITY;
    char line[PATH_SIZE], folder[PATH_SIZE];
    FILE *file = fopen(membership, "re");
    while (file && fgets(line, sizeof line, file)) { /* number:controllers:path */
        char *path = line;
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        bool unified = path && !*controllers;
        if (!path || (!unified && !lists(controllers, controller)))
            continue;
        for (char *cut = path + strcspn(path, "\n"); cut; cut = strrchr(path, '/')) {
            *cut = '\0';
            snprintf(folder, sizeof folder, "%s/%s%s", mount, unified ? "" : controller, path);
            limit = fmin(limit, limit_in(folder, unified, resource));
        }
    }
    if (file)
        fclose(file);
    return limit;
}

static double own_limit(lehr_resource resource) {
    return lehr_group_limit("/proc/self/cgroup", "/sys/fs/cgroup", resource);
}

double lehr_cpu_quota(void) {
    return own_limit(LEHR_CPUS);
}

double lehr_memory_limit(void) {
    double limit = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        limit = fmin(limit, (double)space.rlim_cur);
    return fmin(limit, own_limit(LEHR_BYTES));
}
