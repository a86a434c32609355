#include "machine/loops.h"

#include "machine/team.h"

/* So that threads which start late, or get the dearer ranges, still end together. */
enum { RANGES_A_THREAD = 16 };

typedef struct loop {
    lehr_team team;
    size_t count, ranges;
    lehr_range_job *job;
    void *argument;
} loop;

static void do_range(void *argument, int index) {
    const loop *all = argument;
    size_t first = all->count * (size_t)index / all->ranges;
    size_t end = all->count * ((size_t)index + 1) / all->ranges;
    all->job(all->argument, first, end);
}

static void do_ranges(void *argument) {
    loop *all = argument;
    lehr_team_each(&all->team, (int)all->ranges, do_range, all);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

void lehr_share_loop(lehr_helpers helpers, size_t count, size_t grain, lehr_range_job *job,
                     void *argument) {
    size_t grains = count / grain, threads = 1;
    if (helpers.request && grains > 1)
        threads = least(grains, (size_t)lehr_team_size(helpers.request, helpers.world));
    if (threads == 1) {
        job(argument, 0, count);
        return;
    }
    loop all = {.count = count,
                .ranges = least(grains, RANGES_A_THREAD * threads),
                .job = job,
                .argument = argument};
    lehr_team_lead(&all.team, (int)threads, do_ranges, &all);
}
