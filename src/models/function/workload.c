#include "models/function/workload.h"

/* What an input asks for. A chain's first evaluation is made even if the run is halted, so that
 * there is an answer. */
enum { WITH_DERIVATIVES = 1, URGENT = 2 };

static size_t input_length(const lehr_function_spec *spec) {
    return lehr_batch_callback(spec) ? spec->n : spec->n + 1;
}

static size_t output_length(const lehr_function_spec *spec) {
    return 1 + (lehr_batch_callback(spec) ? lehr_row_width(spec) : lehr_row_room(spec));
}

static double *input_of(const lehr_workload *workload, const lehr_function_spec *spec,
                        size_t slot) {
    return workload->inputs + slot * input_length(spec);
}

static double *output_of(const lehr_workload *workload, const lehr_function_spec *spec,
                         size_t slot) {
    return workload->outputs + slot * output_length(spec);
}

static bool done(const lehr_workload *workload, const lehr_function_spec *spec, size_t slot) {
    return *output_of(workload, spec, slot) != 0;
}

void lehr_workload_lay_out(lehr_workload *workload, const lehr_function_spec *spec,
                           lehr_arena *arena) {
    LEHR_TAKE(arena, workload->slots, workload->capacity);
    LEHR_TAKE(arena, workload->inputs, workload->capacity * input_length(spec));
    LEHR_TAKE(arena, workload->outputs, workload->capacity * output_length(spec));
}

void lehr_workload_archive(lehr_workload *workload, const lehr_function_spec *spec,
                           lehr_archive *archive) {
    LEHR_ARCHIVE(archive, workload->count);
    LEHR_ARCHIVE(archive, workload->taken);
    bool open = workload->taken < workload->count && workload->count <= workload->capacity;
    if (!lehr_archive_require(archive, open || (workload->count == 0 && workload->taken == 0)))
        return;
    for (size_t slot = workload->taken; slot < workload->count; slot++) {
        double *input = input_of(workload, spec, slot), *output = output_of(workload, spec, slot);
        LEHR_ARCHIVE(archive, workload->slots[slot].lane);
        LEHR_ARCHIVE(archive, workload->slots[slot].item);
        LEHR_ARCHIVE_ARRAY(archive, input, input_length(spec));
        LEHR_ARCHIVE(archive, output[0]);
        if (done(workload, spec, slot))
            LEHR_ARCHIVE_ARRAY(archive, output + 1, output_length(spec) - 1);
        lehr_archive_require(archive, lehr_function_check(spec, input, spec->n, NULL) == LEHR_OK);
    }
}

void lehr_workload_add(lehr_workload *workload, const lehr_probe *probe, lehr_slot slot,
                       bool derivatives) {
    const lehr_function_spec *spec = probe->spec;
    for (size_t other = 0; probe->memoizes && other < workload->count; other++)
        if (lehr_same_x(input_of(workload, spec, other), probe->x, spec->n))
            return;
    double *input = input_of(workload, spec, workload->count);
    memcpy(input, probe->x, spec->n * sizeof *input);
    bool first = probe->spent == 0 && workload->count == 0;
    if (!lehr_batch_callback(spec))
        input[spec->n] = (derivatives ? WITH_DERIVATIVES : 0) | (first ? URGENT : 0);
    *output_of(workload, spec, workload->count) = false;
    workload->slots[workload->count++] = slot;
}

void lehr_workload_work(const lehr_function_problem *problem, const double *input, double *output,
                        lehr_halt halt) {
    const lehr_function_spec *spec = &problem->spec;
    int flags = (int)lehr_clamp(input[spec->n], 0, WITH_DERIVATIVES | URGENT);
    output[0] = flags & URGENT || !lehr_halted(halt);
    if (output[0] == 0)
        return;
    if (flags & WITH_DERIVATIVES && lehr_has_derivatives(spec))
        lehr_logged_call_derivatives(problem->journal, spec, input, output + 1);
    else
        lehr_logged_call(problem->journal, spec, input, output + 1);
}

bool lehr_workload_evaluate(lehr_workload *workload, const lehr_probe *probe) {
    const lehr_function_spec *spec = probe->spec;
    size_t first = workload->taken, count = 0;
    while (first + count < workload->count && count < probe->limit - probe->spent &&
           !done(workload, spec, first + count))
        count++;
    double *inputs = input_of(workload, spec, first), *outputs = output_of(workload, spec, first);
    if (count > 0 && lehr_batch_callback(spec)) {
        lehr_logged_call_batch(probe->journal, spec, inputs, count, outputs + 1,
                               output_length(spec));
        for (size_t slot = first; slot < first + count; slot++)
            *output_of(workload, spec, slot) = true;
    } else if (count > 0) {
        const lehr_crew *crew = probe->slice->crew;
        crew->run(crew, (lehr_batch){.inputs = inputs,
                                     .outputs = outputs,
                                     .count = count,
                                     .input_size = input_length(spec) * sizeof *inputs,
                                     .output_size = output_length(spec) * sizeof *outputs});
    }
    return done(workload, spec, first);
}

void lehr_workload_take(lehr_workload *workload, lehr_probe *probe, lehr_proposals *proposals) {
    size_t slot = workload->taken++;
    lehr_probe_settle(probe, proposals, workload->slots[slot].item,
                      input_of(workload, probe->spec, slot),
                      output_of(workload, probe->spec, slot) + 1);
    if (workload->taken == workload->count)
        workload->taken = workload->count = 0;
}
