#include "checkpoint/snapshot.h"

#include "support/memory.h"

#include <math.h>

static void archive_course(lehr_course *course, lehr_archive *archive) {
    lehr_anneal *anneal = &course->anneal;
    uint64_t *counts[] = {&anneal->index, &anneal->steps, &anneal->interval,
                          &anneal->quench_interval, &course->at};
    double *reals[] = {&anneal->hot,       &anneal->cold,        &anneal->quench,
                       &anneal->selection, &anneal->absorb_from, &anneal->absorbers,
                       &anneal->elite,     &course->temperature};
    bool *flags[] = {&anneal->linear, &anneal->until_alike, &course->begun, &course->by_clock};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        LEHR_ARCHIVE(archive, *counts[i]);
        lehr_archive_require(archive, *counts[i] <= INT64_MAX); /* so that two add up */
    }
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
        LEHR_ARCHIVE(archive, *reals[i]);
        lehr_archive_require(archive, *reals[i] >= 0);
    }
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        lehr_archive_flag(archive, flags[i]);
    lehr_archive_require(archive,
                         anneal->quench <= 1 && course->at <= anneal->steps && anneal->steps > 0);
}

static void archive_round(lehr_round *round, lehr_archive *archive) {
    uint64_t count = round->stage_count;
    lehr_archive_flag(archive, &round->open);
    LEHR_ARCHIVE(archive, round->index);
    LEHR_ARCHIVE(archive, round->begin);
    LEHR_ARCHIVE(archive, round->end);
    LEHR_ARCHIVE(archive, count);
    lehr_archive_require(archive, count > 0 || !round->open);
    for (size_t i = 0; i < count; i++) {
        if (!lehr_archive_allocated(archive, LEHR_RESERVE(round->stages, round->capacity, i + 1)))
            return;
        lehr_stage *stage = &round->stages[i];
        LEHR_ARCHIVE(archive, stage->end);
        LEHR_ARCHIVE(archive, stage->temperature);
        LEHR_ARCHIVE(archive, stage->fraction);
        lehr_archive_require(archive, stage->temperature >= 0 && isfinite(stage->temperature));
    }
    round->stage_count = (size_t)count;
}

static void archive_best(lehr_run *run, lehr_archive *archive) {
    lehr_best *best = &run->best;
    lehr_archive_flag(archive, &best->found);
    if (!best->found)
        return;
    lehr_archive_flag(archive, &best->evaluated);
    lehr_archive_score(archive, &best->running);
    lehr_archive_score(archive, &best->fresh);
    LEHR_ARCHIVE(archive, best->steps);
    LEHR_ARCHIVE(archive, best->seconds);
    run->model->archive_state(run->context, best->state, archive);
}

static void archive_samples(lehr_run *run, lehr_archive *archive) {
    uint64_t count = run->sample_count;
    LEHR_ARCHIVE(archive, count);
    lehr_archive_require(archive, count <= (uint64_t)LEHR_GIVEN(run, SAMPLES).whole);
    for (size_t i = 0; i < count && !archive->failed; i++) {
        if (i == run->sample_count) {
            bool made = LEHR_RESERVE(run->samples, run->sample_capacity, i + 1) &&
                        (run->samples[i].state = lehr_state_new(run));
            if (!lehr_archive_allocated(archive, made))
                return;
            run->sample_count++;
        }
        lehr_archive_score(archive, &run->samples[i].score);
        run->model->archive_state(run->context, run->samples[i].state, archive);
    }
}

void lehr_archive_engine(lehr_run *run, lehr_archive *archive) {
    lehr_checkpoint *checkpoint = &run->checkpoint;
    uint8_t ended = run->stop == LEHR_STOP_PAUSED ? 0 : (uint8_t)run->stop;
    double seconds = run->seconds;
    LEHR_ARCHIVE(archive, ended);
    LEHR_ARCHIVE(archive, seconds);
    LEHR_ARCHIVE(archive, run->overhead);
    LEHR_ARCHIVE_ARRAY(archive, run->tally, LEHR_TALLIES);
    lehr_archive_require(archive, ended <= LEHR_STOP_SOLVED && seconds >= 0 && seconds < 1e10 &&
                                      run->setup.width == run->traits.width);
    if (lehr_loading(archive) && !archive->failed) {
        checkpoint->ended = (lehr_stop)ended;
        checkpoint->seconds = seconds;
    }
    archive_course(&run->course, archive);
    archive_round(&run->round, archive);
    archive_best(run, archive);
    archive_samples(run, archive);
    lehr_history_archive(&run->history, archive);
    if (run->ladder.rungs)
        lehr_ladder_archive(&run->ladder, archive);
}

void lehr_archive_pack(lehr_run *run, lehr_pack *pack, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, pack->steps);
    LEHR_ARCHIVE(archive, pack->stage);
    lehr_archive_flag(archive, &pack->halted);
    LEHR_ARCHIVE(archive, pack->own_temperature);
    LEHR_ARCHIVE_ARRAY(archive, pack->tally, LEHR_TALLIES);
    LEHR_ARCHIVE_ARRAY(archive, pack->accepted, (size_t)pack->count);
    run->model->archive_pack(pack->data, archive);
}
