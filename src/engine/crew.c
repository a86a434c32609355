#include "engine/crew.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Larger squads must promise this much more, since no pack uses them perfectly. */
static const double WORTH_LARGER_SQUADS = 1.2;

typedef struct share {
    const lehr_workers *workers;
    lehr_batch batch;
    size_t first;
} share;

/* What rank 0 announces. A count of 0 dismisses the others. */
typedef struct order {
    uint64_t count, input_size, output_size;
} order;

static void work_on_item(void *argument, int index) {
    const share *own = argument;
    const lehr_workers *workers = own->workers;
    size_t item = own->first + (size_t)index;
    workers->model->work(workers->context,
                         (const char *)own->batch.inputs + item * own->batch.input_size,
                         (char *)own->batch.outputs + item * own->batch.output_size, workers->halt);
}

static void work_on_items(const lehr_workers *workers, lehr_batch batch, size_t first, size_t end) {
    share own = {workers, batch, first};
    lehr_squad_each(workers->squad, (int)(end - first), work_on_item, &own);
}

/* Together. False if some rank lacks the memory, and then nothing has been done. */
static bool work_on_all_ranks(const lehr_workers *workers, lehr_batch batch) {
    lehr_world *world = workers->world;
    int *starts = lehr_alloc((size_t)world->size + 1, sizeof *starts);
    bool ready = starts && batch.inputs && batch.outputs;
    double starved = !ready;
    lehr_combine(world, &starved, 1, LEHR_MAXIMUM);
    if (ready && starved == 0) {
        size_t ranks = (size_t)world->size;
        for (size_t rank = 0; rank <= ranks; rank++)
            starts[rank] = (int)((batch.count * rank + ranks - 1) / ranks);
        lehr_broadcast(world, (void *)batch.inputs, batch.count * batch.input_size, 0);
        work_on_items(workers, batch, (size_t)starts[world->rank], (size_t)starts[world->rank + 1]);
        world->gather(world, batch.outputs, batch.output_size, starts);
    }
    free(starts);
    return starved == 0;
}

static void run_batch(const lehr_crew *crew, lehr_batch batch) {
    const lehr_workers *workers = (const lehr_workers *)crew;
    if (workers->world && batch.count > 1) {
        order next = {batch.count, batch.input_size, batch.output_size};
        lehr_broadcast(workers->world, &next, sizeof next, 0);
        if (work_on_all_ranks(workers, batch))
            return;
    }
    work_on_items(workers, batch, 0, batch.count);
}

static void run_loop(const lehr_crew *crew, int items, lehr_job *job, void *argument) {
    lehr_squad_each(((const lehr_workers *)crew)->squad, items, job, argument);
}

lehr_workers lehr_workers_for(const lehr_model *model, const void *context) {
    lehr_workers workers = {
        .crew = {.run = run_batch, .each = run_loop}, .model = model, .context = context};
    lehr_recall_squad(&workers);
    return workers;
}

void lehr_lend_squad(lehr_workers *workers, lehr_squad squad) {
    workers->squad = squad;
    workers->crew.threads = squad.size;
}

void lehr_recall_squad(lehr_workers *workers) {
    lehr_lend_squad(workers, (lehr_squad){.size = 1});
}

int lehr_count_squads(int threads, int packs, int crew) {
    if (crew == 1 || packs >= threads)
        return threads;
    int best = 1;
    double fastest = 0;
    for (int squads = packs; squads >= 1; squads--) {
        int size = threads / squads, turns = (packs + squads - 1) / squads;
        double speed = fmin(size, crew) / turns;
        if (speed > WORTH_LARGER_SQUADS * fastest) {
            best = squads;
            fastest = speed;
        }
    }
    return best;
}

void lehr_serve_batches(const lehr_workers *workers) {
    for (;;) {
        order next;
        lehr_broadcast(workers->world, &next, sizeof next, 0);
        if (next.count == 0)
            return;
        void *inputs = lehr_alloc(next.count, next.input_size);
        void *outputs = lehr_alloc(next.count, next.output_size);
        work_on_all_ranks(
            workers, (lehr_batch){inputs, outputs, next.count, next.input_size, next.output_size});
        free(inputs);
        free(outputs);
    }
}

void lehr_dismiss_ranks(const lehr_workers *workers) {
    order none = {0};
    lehr_broadcast(workers->world, &none, sizeof none, 0);
}
