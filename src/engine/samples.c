#include "engine/samples.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static bool worse(const lehr_sample *a, const lehr_sample *b) {
    if (lehr_better(b->kept.score, a->kept.score))
        return true;
    return !lehr_better(a->kept.score, b->kept.score) && a->arrival > b->arrival;
}

/* ---- The hash table. ---- */

static lehr_sample **bucket_of(const lehr_samples *samples, const lehr_sample *sample) {
    return &samples->buckets[sample->hash % samples->bucket_count];
}

static void link_sample(const lehr_samples *samples, lehr_sample *sample) {
    lehr_sample **bucket = bucket_of(samples, sample);
    sample->next = *bucket;
    *bucket = sample;
}

static void unlink_sample(const lehr_samples *samples, const lehr_sample *sample) {
    lehr_sample **link = bucket_of(samples, sample);
    while (*link != sample)
        link = &(*link)->next;
    *link = sample->next;
}

static bool is_repeat(const lehr_samples *samples, const lehr_sample *sample, size_t size) {
    for (const lehr_sample *other = *bucket_of(samples, sample); other; other = other->next)
        if (other->hash == sample->hash && memcmp(other->kept.state, sample->kept.state, size) == 0)
            return true;
    return false;
}

static bool grow_buckets(lehr_samples *samples) {
    size_t count = 2 * samples->bucket_count + 1;
    lehr_sample **buckets = lehr_alloc(count, sizeof(lehr_sample *));
    if (!buckets)
        return false;
    free(samples->buckets);
    samples->buckets = buckets;
    samples->bucket_count = count;
    for (size_t i = 0; i < samples->count; i++)
        link_sample(samples, samples->heap[i]);
    return true;
}

/* ---- The heap. ---- */

static void push(lehr_samples *samples, lehr_sample *sample) {
    size_t at = samples->count++;
    while (at > 0 && worse(sample, samples->heap[(at - 1) / 2])) {
        samples->heap[at] = samples->heap[(at - 1) / 2];
        at = (at - 1) / 2;
    }
    samples->heap[at] = sample;
}

static void replace_worst(lehr_samples *samples, lehr_sample *sample) {
    lehr_sample **heap = samples->heap;
    size_t at = 0;
    for (size_t child = 1; child < samples->count; child = 2 * at + 1) {
        if (child + 1 < samples->count && worse(heap[child + 1], heap[child]))
            child++;
        if (!worse(heap[child], sample))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sample;
}

static int worst_first(const void *first, const void *second) {
    const lehr_sample *a = *(lehr_sample *const *)first, *b = *(lehr_sample *const *)second;
    return worse(b, a) - worse(a, b);
}

void lehr_samples_sort(lehr_samples *samples) {
    if (samples->count)
        qsort(samples->heap, samples->count, sizeof(lehr_sample *), worst_first);
}

/* ---- Offers. ---- */

static bool is_wanted(const lehr_samples *samples, lehr_score score) {
    if (!isfinite(score.energy))
        return false;
    return samples->count < samples->most || lehr_better(score, samples->heap[0]->kept.score);
}

void *lehr_samples_spare(lehr_samples *samples, const lehr_instance *instance) {
    if (samples->count == samples->capacity &&
        !lehr_reserve(&samples->heap, &samples->capacity, samples->count + 1,
                      sizeof(lehr_sample *)))
        return NULL;
    if (samples->count == samples->bucket_count && !grow_buckets(samples))
        return NULL;
    if (!samples->spare)
        samples->spare = calloc(1, sizeof *samples->spare);
    if (samples->spare && !samples->spare->kept.state)
        samples->spare->kept.state = lehr_state_new(instance);
    return samples->spare ? samples->spare->kept.state : NULL;
}

void lehr_samples_offer_spare(lehr_samples *samples, const lehr_instance *instance,
                              lehr_score score) {
    lehr_sample *sample = samples->spare;
    size_t size = instance->traits.state_size;
    sample->kept.score = score;
    sample->arrival = samples->arrivals++;
    sample->hash = (uint32_t)crc32_z(0, sample->kept.state, size);
    if (!is_wanted(samples, score) || is_repeat(samples, sample, size))
        return;
    link_sample(samples, sample);
    if (samples->count < samples->most) {
        samples->spare = NULL;
        push(samples, sample);
    } else {
        samples->spare = samples->heap[0];
        unlink_sample(samples, samples->spare);
        replace_worst(samples, sample);
    }
}

static lehr_status offer_chain(lehr_samples *samples, const lehr_ensemble *ensemble, int chain,
                               bool best) {
    const lehr_instance *instance = ensemble->instance;
    lehr_score score = best ? ensemble->chain[chain].best : ensemble->chain[chain].now;
    if (!is_wanted(samples, score))
        return LEHR_OK;
    void *state = lehr_samples_spare(samples, instance);
    if (!state)
        lehr_out_of_memory(instance->error);
    if (lehr_any_error(instance) || lehr_fetch(ensemble, chain, best, state))
        return instance->error->status;
    lehr_samples_offer_spare(samples, instance, score);
    return LEHR_OK;
}

lehr_status lehr_samples_collect(lehr_samples *samples, const lehr_ensemble *ensemble) {
    lehr_status status = LEHR_OK;
    for (int c = 0; c < ensemble->chains && samples->most && !status; c++) {
        status = offer_chain(samples, ensemble, c, true);
        if (!status) /* even at the same score, it may be another state */
            status = offer_chain(samples, ensemble, c, false);
    }
    return status;
}

void lehr_samples_archive(lehr_samples *samples, const lehr_instance *instance,
                          void (*archive_score)(lehr_archive *, lehr_score *),
                          lehr_archive *archive) {
    uint64_t count = samples->count;
    bool loading = lehr_loading(archive);
    LEHR_ARCHIVE(archive, count);
    lehr_archive_require(archive, count <= samples->most);
    lehr_samples_sort(samples);
    for (size_t place = 0; place < count && !archive->failed; place++) {
        lehr_kept kept = {0};
        if (loading)
            kept.state = lehr_samples_spare(samples, instance);
        else
            kept = lehr_sample_at(samples, place);
        if (!lehr_archive_allocated(archive, kept.state != NULL))
            return;
        archive_score(archive, &kept.score);
        instance->model->archive_state(instance->context, kept.state, archive);
        if (loading && !archive->failed)
            lehr_samples_offer_spare(samples, instance, kept.score);
    }
}

static void free_sample(lehr_sample *sample, const lehr_instance *instance) {
    if (sample)
        lehr_state_free(instance, sample->kept.state);
    free(sample);
}

void lehr_samples_free(lehr_samples *samples, const lehr_instance *instance) {
    for (size_t i = 0; i < samples->count; i++)
        free_sample(samples->heap[i], instance);
    free_sample(samples->spare, instance);
    free(samples->heap);
    free(samples->buckets);
}
