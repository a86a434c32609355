#include "engine/ensemble.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* ---- Who holds what. ---- */

lehr_status lehr_ensemble_init(lehr_ensemble *ensemble, int chains) {
    const lehr_instance *instance = ensemble->instance;
    const lehr_world *world = instance->world;
    int64_t width = instance->traits.width;
    ensemble->chains = chains;
    ensemble->pack_count = (int)((chains + width - 1) / width);
    ensemble->starts = lehr_alloc((size_t)world->size + 1, sizeof *ensemble->starts);
    ensemble->chain = lehr_alloc((size_t)chains, sizeof *ensemble->chain);
    ensemble->active = lehr_alloc((size_t)chains, sizeof *ensemble->active);
    if (!ensemble->starts || !ensemble->chain || !ensemble->active)
        return lehr_out_of_memory(instance->error);
    for (int64_t rank = 0; rank <= world->size; rank++) {
        int64_t first = (ensemble->pack_count * rank + world->size - 1) / world->size * width;
        ensemble->starts[rank] = (int)(first < chains ? first : chains);
    }
    int first = ensemble->starts[world->rank], end = ensemble->starts[world->rank + 1];
    int count = (int)((end - first + width - 1) / width);
    ensemble->packs = lehr_alloc((size_t)count, sizeof *ensemble->packs);
    ensemble->busy = lehr_alloc((size_t)count, sizeof(lehr_pack *));
    if (!ensemble->packs || !ensemble->busy)
        return lehr_out_of_memory(instance->error);
    ensemble->own_count = count;
    for (int i = 0; i < count; i++) {
        lehr_pack *pack = &ensemble->packs[i];
        pack->first = first + i * (int)width;
        pack->count = (int)fmin((double)width, end - pack->first);
        pack->workers = lehr_workers_for(instance->model, instance->context);
    }
    return LEHR_OK;
}

void lehr_ensemble_free(lehr_ensemble *ensemble) {
    for (int i = 0; i < ensemble->own_count; i++) {
        lehr_pack *pack = &ensemble->packs[i];
        if (pack->data)
            ensemble->instance->model->pack_free(pack->data);
        free(pack->now);
    }
    free(ensemble->packs);
    free(ensemble->busy);
    free(ensemble->active);
    free(ensemble->chain);
    free(ensemble->starts);
}

int lehr_rank_of(const lehr_ensemble *ensemble, int chain) {
    int low = 0, high = ensemble->instance->world->size - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (ensemble->starts[middle + 1] > chain)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

lehr_pack *lehr_pack_of(const lehr_ensemble *ensemble, int chain) {
    const int *own = ensemble->starts + ensemble->instance->world->rank;
    if (chain < own[0] || chain >= own[1])
        return NULL;
    return &ensemble->packs[(chain - own[0]) / ensemble->instance->traits.width];
}

void lehr_ensemble_choose(lehr_ensemble *ensemble, int32_t count) {
    int64_t group = lehr_chains_in_a_group(&ensemble->instance->traits);
    int64_t groups = ensemble->chains / group, wanted = count / group;
    ensemble->active_count = 0;
    for (int32_t c = 0; c < ensemble->chains; c++) {
        bool chosen = count == ensemble->chains ||
                      (c / group < groups && c / group * wanted % groups < wanted);
        if (chosen)
            ensemble->active[ensemble->active_count++] = c;
        lehr_pack *pack = lehr_pack_of(ensemble, c);
        if (pack)
            pack->active = chosen;
    }
    ensemble->busy_count = 0;
    for (int i = 0; i < ensemble->own_count; i++)
        if (ensemble->packs[i].active)
            ensemble->busy[ensemble->busy_count++] = &ensemble->packs[i];
}

/* ---- Sharing the threads out. ---- */

/* A chain that speculates has a thread for each of the idle chains that follow it. */
int lehr_ensemble_crew(const lehr_ensemble *ensemble) {
    const lehr_traits *traits = &ensemble->instance->traits;
    return traits->speculates ? ensemble->chains / ensemble->active_count : traits->crew;
}

static lehr_squad squad_of(const lehr_ensemble *ensemble, int index, int squads) {
    lehr_squad squad = lehr_team_squad(ensemble->team, index, squads);
    squad.size = (int)fmin(squad.size, lehr_ensemble_crew(ensemble));
    return squad;
}

typedef struct pack_loop {
    const lehr_ensemble *ensemble;
    lehr_pack_job *job;
    void *argument;
    int squads;
} pack_loop;

static void work_alone(void *argument, int index) {
    const pack_loop *loop = argument;
    loop->job(loop->argument, loop->ensemble->busy[index]);
}

static void work_as_squad(void *argument, int index) {
    const pack_loop *loop = argument;
    const lehr_ensemble *ensemble = loop->ensemble;
    for (int i = index; i < ensemble->busy_count; i += loop->squads) {
        lehr_pack *pack = ensemble->busy[i];
        lehr_lend_squad(&pack->workers, squad_of(ensemble, index, loop->squads));
        loop->job(loop->argument, pack);
        lehr_recall_squad(&pack->workers);
    }
}

static int count_squads(const lehr_ensemble *ensemble) {
    return lehr_count_squads(ensemble->team->size, ensemble->busy_count,
                             lehr_ensemble_crew(ensemble));
}

void lehr_each_pack(const lehr_ensemble *ensemble, lehr_pack_job *job, void *argument) {
    lehr_team *team = ensemble->team;
    int squads = count_squads(ensemble);
    pack_loop loop = {ensemble, job, argument, squads};
    if (squads == team->size)
        lehr_team_each(team, ensemble->busy_count, work_alone, &loop);
    else
        lehr_team_each(team, squads, work_as_squad, &loop);
}

/* ---- Starting. ---- */

void lehr_ensemble_rebase(lehr_ensemble *ensemble) {
    ensemble->earlier = lehr_ensemble_steps(ensemble);
    for (int c = 0; c < ensemble->chains; c++)
        ensemble->chain[c].steps = 0;
    for (int i = 0; i < ensemble->own_count; i++)
        ensemble->packs[i].steps = 0;
}

void lehr_ensemble_restart(lehr_ensemble *ensemble, uint64_t anneal) {
    ensemble->anneal = anneal;
    for (int i = 0; i < ensemble->own_count; i++)
        ensemble->packs[i].unstarted = true;
}

static bool make_pack(const lehr_instance *instance, lehr_pack *pack) {
    size_t count = (size_t)pack->count;
    size_t each = 2 * sizeof *pack->now + sizeof *pack->accepted + sizeof *pack->temperatures;
    free(pack->now);
    pack->now = lehr_alloc(count, each);
    if (!pack->now)
        return false;
    pack->best = pack->now + count;
    pack->accepted = (uint64_t *)(pack->best + count);
    pack->temperatures = (double *)(pack->accepted + count);
    pack->data = instance->model->pack_new(instance->context, pack->first, pack->count);
    return pack->data != NULL;
}

bool lehr_pack_start(const lehr_ensemble *ensemble, lehr_pack *pack) {
    const lehr_instance *instance = ensemble->instance;
    uint64_t anneal = pack->data ? ensemble->anneal : 0;
    if (!pack->data && !make_pack(instance, pack))
        return false;
    instance->model->start(pack->data, anneal, lehr_first_start(instance));
    for (int c = 0; anneal == 0 && instance->start_count > 1 && c < pack->count; c++) {
        const lehr_kept *own = &instance->starts[(size_t)(pack->first + c) % instance->start_count];
        instance->model->put(pack->data, c, own->state, own->score);
    }
    pack->unstarted = pack->measured = false;
    return true;
}

static void fail(lehr_ensemble *ensemble, const lehr_error *error) {
    if (!atomic_flag_test_and_set(&ensemble->failing))
        *ensemble->instance->error = *error;
    lehr_alarm_raise(ensemble->alarm);
}

static bool start_or_fail(lehr_ensemble *ensemble, lehr_pack *pack) {
    if (lehr_pack_start(ensemble, pack))
        return true;
    lehr_error error;
    lehr_out_of_memory(&error);
    fail(ensemble, &error);
    return false;
}

static void create_pack(void *argument, int index) {
    lehr_ensemble *ensemble = argument;
    if (!ensemble->packs[index].data)
        start_or_fail(ensemble, &ensemble->packs[index]);
}

lehr_status lehr_ensemble_create(lehr_ensemble *ensemble, size_t chains) {
    int count = 0;
    while (count < ensemble->own_count && (size_t)ensemble->packs[count].first < chains)
        count++;
    lehr_team_each(ensemble->team, count, create_pack, ensemble);
    return lehr_any_error(ensemble->instance);
}

/* ---- Advancing. ---- */

typedef struct advance_job {
    lehr_ensemble *ensemble;
    const lehr_orders *orders;
    lehr_world *serving; /* the other ranks, if they serve the one pack */
} advance_job;

void lehr_pack_measure(const lehr_ensemble *ensemble, lehr_pack *pack) {
    if (pack->data && !pack->measured)
        ensemble->instance->model->measure(pack->data, pack->now, pack->best);
    pack->measured = true;
}

static uint64_t steps_until(const lehr_pack *pack, uint64_t end) {
    return end > pack->steps ? end - pack->steps : 0;
}

static lehr_outcome run_stage(const advance_job *job, lehr_pack *pack, lehr_error *error) {
    const lehr_orders *orders = job->orders;
    const lehr_stage *stage = &orders->round->stages[pack->stage];
    bool given = orders->temperatures && stage->temperature > 0;
    for (int c = 0; c < pack->count; c++)
        pack->temperatures[c] = given ? orders->temperatures[pack->first + c] : stage->temperature;
    uint64_t end = stage->end < orders->limit ? stage->end : orders->limit;
    lehr_slice slice = {.temperature = pack->temperatures,
                        .fraction = stage->fraction,
                        .anneal_steps = orders->anneal_steps,
                        .steps = steps_until(pack, end),
                        .limit = steps_until(pack, orders->limit),
                        .target = orders->target,
                        .halt = orders->halt,
                        .crew = &pack->workers.crew,
                        .accepted = pack->accepted,
                        .tally = pack->tally,
                        .own_temperature = pack->own_temperature,
                        .error = error};
    if (!slice.steps && !pack->halted)
        return LEHR_DONE;
    lehr_outcome outcome = job->ensemble->instance->model->advance(pack->data, &slice);
    pack->steps += slice.taken;
    pack->own_temperature = slice.own_temperature;
    pack->measured = false;
    pack->halted = outcome == LEHR_HALTED;
    pack->converged = outcome == LEHR_CONVERGED;
    return outcome;
}

static void advance_pack(void *argument, lehr_pack *pack) {
    const advance_job *job = argument;
    lehr_ensemble *ensemble = job->ensemble;
    size_t stages = job->orders->round->stage_count;
    pack->workers.halt = job->orders->halt;
    pack->workers.world = job->serving;
    while (pack->stage < stages) {
        /* The run's first step is always taken, so that there is a value to report. */
        bool first_step = pack->first == 0 && pack->steps == 0 && ensemble->earlier == 0;
        if (lehr_halted(job->orders->halt) && !first_step)
            return;
        if ((pack->unstarted || !pack->data) && !start_or_fail(ensemble, pack))
            return;
        lehr_error error;
        lehr_outcome outcome = run_stage(job, pack, &error);
        if (outcome == LEHR_FAILED)
            fail(ensemble, &error);
        if (outcome == LEHR_FAILED || outcome == LEHR_HALTED)
            return;
        if (outcome == LEHR_ARRIVED && job->orders->racing) {
            ensemble->arrived = true;
            lehr_alarm_raise(ensemble->alarm);
        }
        pack->stage = outcome == LEHR_DONE ? pack->stage + 1 : stages;
    }
    lehr_pack_measure(ensemble, pack);
}

static void advance_alone(void *argument, int index) {
    const advance_job *job = argument;
    advance_pack(argument, job->ensemble->busy[index]);
}

/* The pack is set back by a piece, and so takes that many more steps of the last stage. At most a
 * round's worth, in case the thread that it waits for wants its core. */
static bool work_overtime(void *argument, int index) {
    const advance_job *job = argument;
    const lehr_round *round = job->orders->round;
    lehr_pack *pack = job->ensemble->busy[index];
    uint64_t piece = job->orders->overtime;
    if (pack->converged || pack->steps < round->end ||
        pack->overtime >= round->end - round->begin || lehr_halted(job->orders->halt))
        return false;
    pack->steps -= piece;
    pack->overtime += piece;
    pack->stage = round->stage_count - 1;
    advance_pack(argument, pack);
    return true;
}

/* Together. */
static void count_overtime(lehr_ensemble *ensemble) {
    double steps = 0;
    for (int i = 0; i < ensemble->busy_count; i++) {
        lehr_pack *pack = ensemble->busy[i];
        steps += (double)pack->overtime * pack->count;
        pack->overtime = 0;
    }
    lehr_combine(ensemble->instance->world, &steps, 1, LEHR_SUM);
    ensemble->earlier += (uint64_t)steps;
}

static void advance_packs(advance_job *job) {
    const lehr_ensemble *ensemble = job->ensemble;
    if (job->orders->overtime && count_squads(ensemble) == ensemble->team->size)
        lehr_team_fill(ensemble->team, ensemble->busy_count, advance_alone, work_overtime, job);
    else
        lehr_each_pack(ensemble, advance_pack, job);
}

/* Together. Rank 0 comes here only once it has no more batches. */
static void serve_or_dismiss(const advance_job *job) {
    const lehr_instance *instance = job->ensemble->instance;
    lehr_workers workers = lehr_workers_for(instance->model, instance->context);
    workers.halt = job->orders->halt;
    workers.world = job->serving;
    lehr_lend_squad(&workers, squad_of(job->ensemble, 0, 1));
    if (instance->world->rank == 0)
        lehr_dismiss_ranks(&workers);
    else
        lehr_serve_batches(&workers);
}

bool lehr_ensemble_advance(lehr_ensemble *ensemble, const lehr_orders *orders) {
    const lehr_instance *instance = ensemble->instance;
    bool lend_ranks = instance->traits.crew_spans_ranks && instance->traits.crew > 1 &&
                      ensemble->pack_count == 1 && instance->world->size > 1;
    advance_job job = {ensemble, orders, lend_ranks ? instance->world : NULL};
    ensemble->arrived = false;
    if (!instance->error->status)
        advance_packs(&job);
    if (lend_ranks)
        serve_or_dismiss(&job);
    if (orders->racing)
        count_overtime(ensemble);

    bool finished = true;
    for (int i = 0; i < ensemble->busy_count; i++)
        finished &= ensemble->busy[i]->stage >= orders->round->stage_count;
    return finished;
}

void lehr_ensemble_rewind(lehr_ensemble *ensemble) {
    for (int i = 0; i < ensemble->own_count; i++) {
        lehr_pack *pack = &ensemble->packs[i];
        pack->stage = 0;
        if (pack->data)
            memset(pack->accepted, 0, (size_t)pack->count * sizeof *pack->accepted);
    }
}

/* ---- Gathering. ---- */

static void measure_pack(void *argument, int index) {
    const lehr_ensemble *ensemble = argument;
    lehr_pack_measure(ensemble, &ensemble->packs[index]);
}

static lehr_score ranked_last_if_nan(lehr_score score) {
    return score.energy < INFINITY ? score : LEHR_UNSCORED;
}

static void report_chains(const lehr_pack *pack, lehr_chain_report *reports) {
    for (int c = 0; c < pack->count; c++) {
        lehr_chain_report *report = &reports[c];
        report->now = pack->data ? ranked_last_if_nan(pack->now[c]) : LEHR_UNSCORED;
        report->best = pack->data ? ranked_last_if_nan(pack->best[c]) : LEHR_UNSCORED;
        report->steps = pack->steps;
        report->accepted = pack->data ? pack->accepted[c] : 0;
        report->converged = pack->converged;
    }
}

void lehr_ensemble_gather(lehr_ensemble *ensemble) {
    lehr_world *world = ensemble->instance->world;
    bool measured = true;
    for (int i = 0; i < ensemble->own_count; i++)
        measured &= ensemble->packs[i].measured || !ensemble->packs[i].data;
    if (!measured)
        lehr_team_each(ensemble->team, ensemble->own_count, measure_pack, ensemble);
    for (int i = 0; i < ensemble->own_count; i++)
        report_chains(&ensemble->packs[i], ensemble->chain + ensemble->packs[i].first);
    if (world->size > 1)
        world->gather(world, ensemble->chain, sizeof *ensemble->chain, ensemble->starts);
}

uint64_t lehr_ensemble_steps(const lehr_ensemble *ensemble) {
    uint64_t steps = ensemble->earlier;
    for (int c = 0; c < ensemble->chains; c++)
        steps += ensemble->chain[c].steps;
    return steps;
}

void lehr_ensemble_tally(const lehr_ensemble *ensemble, double totals[LEHR_TALLIES]) {
    lehr_world *world = ensemble->instance->world;
    for (int t = 0; t < LEHR_TALLIES; t++) {
        totals[t] = world->rank == 0 ? (double)ensemble->tally[t] : 0;
        for (int i = 0; i < ensemble->own_count; i++)
            totals[t] += (double)ensemble->packs[i].tally[t];
    }
    lehr_combine(world, totals, LEHR_TALLIES, LEHR_SUM);
}

lehr_status lehr_fetch(const lehr_ensemble *ensemble, int chain, bool best, void *state) {
    lehr_pack *pack = lehr_pack_of(ensemble, chain);
    if (pack) {
        lehr_lend_squad(&pack->workers, squad_of(ensemble, 0, 1));
        ensemble->instance->model->get(pack->data, chain - pack->first, best, state);
        lehr_recall_squad(&pack->workers);
    }
    return lehr_share_state(ensemble->instance, state, lehr_rank_of(ensemble, chain));
}
