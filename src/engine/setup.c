/* From a problem and options to a run that is ready for its first round. */
#include "engine/run.h"
#include "support/memory.h"

#include <math.h>
#include <sys/random.h>

/* Below this much work in all, starting threads costs more than it saves. */
static const double TINY_SECONDS = 3e-4;
/* Calibration may have this share of the budget. */
static const double CALIBRATION_SHARE = 0.05;

static void settle_seed(lehr_run *run) {
    lehr_value *seed = &LEHR_GIVEN(run, SEED);
    if (seed->given)
        return;
    if (getentropy(&seed->whole, sizeof seed->whole) != 0)
        lehr_fail(&run->error, LEHR_ERROR_SYSTEM, "the system gave no random seed");
    seed->whole &= (INT64_C(1) << 53) - 1; /* exact in any JSON reader */
    seed->given = true;
    lehr_broadcast(run->world, &seed->whole, sizeof seed->whole, 0);
}

/* Asked only when needed, since it reads the job's quota from files. */
static int offered_threads(lehr_run *run) {
    if (!run->offered)
        run->offered = lehr_team_size(&run->options, run->world);
    return run->offered;
}

/* A resumed run keeps these as it first had them, so that its context comes out the same. */
static void describe_budget(lehr_run *run) {
    lehr_setup *setup = &run->setup;
    setup->steps = (uint64_t)LEHR_GIVEN(run, STEPS).whole;
    setup->sweeps = LEHR_GIVEN(run, SWEEPS).real;
    setup->chains = (int)LEHR_GIVEN(run, CHAINS).whole;
    setup->exchange = (lehr_exchange)LEHR_GIVEN(run, EXCHANGE).whole;
    setup->has_target = LEHR_GIVEN(run, TARGET).given;
    if (LEHR_GIVEN(run, TIME).given && !setup->steps && setup->sweeps == 0) {
        double threads = offered_threads(run);
        lehr_combine(run->world, &threads, 1, LEHR_MAXIMUM);
        setup->seconds = LEHR_GIVEN(run, TIME).real;
        setup->workers = (int)threads * run->world->size;
    }
}

static void describe_options(lehr_run *run) {
    static const int never = 0;
    lehr_setup *setup = &run->setup;
    bool finals = LEHR_GIVEN(run, FINALS).whole;
    bool maximize = LEHR_GIVEN(run, MAXIMIZE).whole ||
                    (run->problem->maximize && !LEHR_GIVEN(run, MINIMIZE).whole);
    if (maximize != run->problem->maximize && !run->model->either_sense)
        lehr_fail(&run->error, LEHR_ERROR_USAGE, "a %s problem cannot be %s", run->model->name,
                  maximize ? "maximized" : "minimized");
    setup->sign = maximize ? -1 : 1;
    setup->seed = (uint64_t)LEHR_GIVEN(run, SEED).whole;
    setup->simd = (lehr_simd)LEHR_GIVEN(run, SIMD).whole;
    if (setup->simd == LEHR_SIMD_AUTO)
        setup->simd = lehr_simd_best();
    if (finals && setup->exchange == LEHR_EXCHANGE_AUTO)
        setup->exchange = LEHR_EXCHANGE_NONE;
    setup->has_start = LEHR_GIVEN(run, START).given || LEHR_GIVEN(run, STARTS).given;
    setup->scheduled = LEHR_GIVEN(run, HOT).given || LEHR_GIVEN(run, COLD).given ||
                       LEHR_GIVEN(run, TEMPERATURES).given || LEHR_GIVEN(run, SCHEDULE).whole ||
                       run->options.schedule;
    setup->plain = LEHR_GIVEN(run, MOVES).whole;
    setup->sampling =
        finals || LEHR_GIVEN(run, SAMPLES).given || setup->exchange == LEHR_EXCHANGE_TEMPERING;
    setup->check = LEHR_GIVEN(run, CHECK).whole;
    setup->halt = run->checkpoint.resuming ? (lehr_halt){&never, &never} : lehr_run_halt(run);
}

static bool prepare(lehr_run *run) {
    lehr_traits *traits = &run->traits;
    *traits = (lehr_traits){.width = 1,
                            .chains = 1,
                            .sweep = 1,
                            .exchange = LEHR_EXCHANGE_NONE,
                            .hot = 1,
                            .cold = 0.001,
                            .floor = -INFINITY};
    if (!(run->context = run->model->prepare(run->problem, &run->setup, traits, &run->error)))
        return false;
    traits->sweep += traits->sweep == 0;
    run->exchange = run->setup.exchange ? run->setup.exchange : traits->exchange;
    if (!run->model->decode &&
        (LEHR_GIVEN(run, SAMPLES).given || LEHR_GIVEN(run, FINALS).whole || run->setup.has_start))
        return !lehr_fail(&run->error, LEHR_ERROR_USAGE,
                          "start, samples and finals need a problem whose solutions are arrays");
    return true;
}

static bool make_states(lehr_run *run) {
    run->best.state = lehr_state_new(run);
    run->spare = lehr_state_new(run);
    if (!run->best.state || !run->spare)
        return !lehr_out_of_memory(&run->error);
    return lehr_origins_new(run);
}

/* Whole packs go to ranks in runs, and a rank's packs to its threads. */
static bool divide(lehr_run *run) {
    const lehr_world *world = run->world;
    int64_t width = run->traits.width;
    run->pack_count = (int)((run->chains + width - 1) / width);
    if (!(run->starts = lehr_alloc((size_t)world->size + 1, sizeof *run->starts)))
        return !lehr_out_of_memory(&run->error);
    for (int64_t rank = 0; rank <= world->size; rank++) {
        int64_t first = (run->pack_count * rank + world->size - 1) / world->size * width;
        run->starts[rank] = (int)(first < run->chains ? first : run->chains);
    }
    int own_chains = run->starts[world->rank + 1] - run->starts[world->rank];
    run->own_count = (int)((own_chains + width - 1) / width);

    double work = run->traits.step_seconds * (double)run->budget / run->chains * run->own_count;
    bool tiny = work > 0 && work < TINY_SECONDS && !LEHR_GIVEN(run, THREADS).given;
    run->threads = run->traits.serial || tiny || run->own_count < 2
                       ? 1
                       : (int)fmin(offered_threads(run), run->own_count);

    bool moves_states =
        run->exchange == LEHR_EXCHANGE_BEST || run->exchange == LEHR_EXCHANGE_POPULATION;
    double kept = (double)LEHR_GIVEN(run, SAMPLES).whole +
                  (double)LEHR_GIVEN(run, FINALS).whole * run->chains;
    double bytes = run->own_count * (run->traits.pack_bytes + 512) + run->chains * 128.0 +
                   (3 + kept + moves_states * own_chains) * (double)run->traits.state_size +
                   (1 + kept) * (double)run->traits.length * sizeof(double);
    if (run->exchange == LEHR_EXCHANGE_TEMPERING)
        bytes += (double)run->chains * sizeof(lehr_rung);
    return !lehr_check_memory(bytes, "this run", &run->error);
}

static void calibrate(lehr_run *run) {
    double share = run->budget ? CALIBRATION_SHARE * (double)run->budget : 1e18;
    uint64_t accepted = 0, spare = run->budget - (uint64_t)run->chains - run->traits.costly;
    lehr_slice slice = {.steps = (uint64_t)fmin(share, run->budget ? (double)spare : share),
                        .target = -INFINITY,
                        .halt = lehr_run_halt(run),
                        .accepted = &accepted,
                        .tally = run->tally,
                        .error = &run->error};
    slice.limit = slice.steps;
    if (!run->budget)
        lehr_alarm_set(&run->alarm, lehr_now() + CALIBRATION_SHARE *
                                                     (lehr_time_budget(run) - lehr_elapsed(run)));
    if (slice.steps)
        run->model->calibrate(run->context, lehr_origin(run), &slice, &run->hot, &run->cold);
    run->overhead = run->calibration = slice.taken;
    if (!run->budget)
        lehr_alarm_set(&run->alarm, run->epoch + lehr_time_budget(run));
}

static void choose_temperatures(lehr_run *run) {
    const lehr_value *hot = &LEHR_GIVEN(run, HOT), *cold = &LEHR_GIVEN(run, COLD);
    const lehr_value *list = &LEHR_GIVEN(run, TEMPERATURES);
    run->hot = run->traits.hot;
    run->cold = run->traits.cold;
    if (run->world->rank == 0 && run->model->calibrate && !run->traits.own_temperatures &&
        !list->given && !(hot->given && cold->given))
        calibrate(run);
    if (!(run->cold > 0 && run->hot >= run->cold && run->hot < 1e300)) { /* a flat problem */
        run->hot = run->hot > 0 && run->hot < 1e300 ? run->hot : 1;
        run->cold = run->hot * 1e-3;
    }
    /* An end that is given beyond the other takes the other with it. */
    double ratio = run->hot / run->cold;
    if (hot->given && (run->hot = hot->real) <= run->cold)
        run->cold = run->hot / ratio;
    if (cold->given && (run->cold = cold->real) >= run->hot && !hot->given)
        run->hot = run->cold * ratio;
    if (list->given) {
        run->hot = fmin(list->list[0], 1e300);
        run->cold = fmin(list->list[list->count - 1], 1e300);
    }
    double agreed[] = {run->hot, run->cold, (double)run->calibration};
    lehr_broadcast(run->world, agreed, sizeof agreed, 0);
    run->hot = agreed[0];
    run->cold = agreed[1];
    run->overhead = run->calibration = (uint64_t)agreed[2];
}

static bool allocate(lehr_run *run) {
    const lehr_value *list = &LEHR_GIVEN(run, TEMPERATURES), *points = &LEHR_GIVEN(run, HISTORY);
    run->history.most = points->given ? (size_t)points->whole : 200;
    run->history.latest = (lehr_progress){NAN, NAN, NAN, NAN, 0, 0, 0};
    bool made = (run->chain = lehr_alloc((size_t)run->chains, sizeof *run->chain)) &&
                lehr_plan_new(&run->plan, run->chains) &&
                (run->exchange != LEHR_EXCHANGE_TEMPERING ||
                 lehr_ladder_new(&run->ladder, list->given ? (int32_t)list->count : run->chains,
                                 run->chains, list->list, run->cold, run->hot));
    return made || !lehr_out_of_memory(&run->error);
}

bool lehr_set_up(lehr_run *run) {
    bool resuming = run->checkpoint.resuming;
    settle_seed(run);
    if (!resuming)
        describe_budget(run);
    describe_options(run);
    lehr_alarm_set(&run->alarm, run->epoch + lehr_time_budget(run));
    if (!run->error.status && prepare(run) && (resuming || lehr_choose_chains(run)) &&
        lehr_choose_budget(run) && divide(run))
        make_states(run);
    if (!lehr_all_well(run))
        return false;
    if (!resuming) {
        choose_temperatures(run);
        double cut_short = lehr_halted(run->setup.halt);
        lehr_combine(run->world, &cut_short, 1, LEHR_MAXIMUM);
        run->checkpoint.unfit = cut_short != 0;
    }
    if (!run->error.status && lehr_choose_budget(run))
        allocate(run);
    return lehr_all_well(run);
}
