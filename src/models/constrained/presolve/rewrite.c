/* Writes a draft out as a new model, putting in its fixed values and definitions. */
#include "models/constrained/builder.h"
#include "models/constrained/presolve/draft.h"
#include "support/memory.h"

#include <stdlib.h>

typedef struct writer {
    const lehr_draft *draft;
    const int32_t *number;
    lehr_builder *builder;
    int32_t *factors; /* with room for any product's */
    int32_t row;      /* the next in the builder */
    double constant;  /* of that row */
} writer;

/* Only a binary variable that equals a literal is both defined and in products. */
static int32_t substitute_literal(const lehr_draft *draft, int32_t factor) {
    const lehr_constrained *model = &draft->model;
    const lehr_draft_variable *variable = &draft->variable[lehr_factor_variable(factor)];
    if (!variable->defined)
        return factor;
    size_t first = model->first_entry[variable->row];
    int32_t other = model->term[variable->entry == first ? first + 1 : first];
    bool complement = model->row_lower[variable->row] != 0;
    return complement != (factor < 0) ? LEHR_NOT(other) : other;
}

static void write_product(writer *out, const int32_t *factors, size_t degree, double coefficient) {
    const lehr_constrained *model = &out->draft->model;
    size_t kept = 0;
    for (size_t f = 0; f < degree; f++) {
        int32_t factor = substitute_literal(out->draft, factors[f]);
        int32_t v = lehr_factor_variable(factor);
        if (lehr_is_fixed(model, v))
            coefficient *= factor < 0 ? 1 - model->lower[v] : model->lower[v];
        else
            out->factors[kept++] = factor < 0 ? LEHR_NOT(out->number[v]) : out->number[v];
    }
    if (kept == 0)
        out->constant += coefficient;
    else if (coefficient != 0)
        lehr_builder_term(out->builder, out->row, coefficient, out->factors, kept);
}

static void write_entry(writer *out, size_t entry, double coefficient) {
    size_t degree;
    const int32_t *factors = lehr_entry_factors(&out->draft->model, entry, &degree);
    write_product(out, factors, degree, coefficient);
}

/* Writes `coefficient` times what the variable equals. */
static void write_definition(writer *out, const lehr_draft_variable *variable, double coefficient) {
    const lehr_constrained *model = &out->draft->model;
    double pivot = model->coefficient[variable->entry];
    const size_t *first = &model->first_entry[variable->row];
    out->constant += coefficient * (model->row_lower[variable->row] / pivot);
    for (size_t entry = first[0]; entry < first[1]; entry++)
        if (entry != variable->entry)
            write_entry(out, entry, -coefficient * (model->coefficient[entry] / pivot));
}

static void write_entries(writer *out, int32_t row) {
    const lehr_constrained *model = &out->draft->model;
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        int32_t term = model->term[entry];
        if (term >= 0 && out->draft->variable[term].defined)
            write_definition(out, &out->draft->variable[term], model->coefficient[entry]);
        else
            write_entry(out, entry, model->coefficient[entry]);
    }
}

static void finish_row(writer *out, double lower, double upper) {
    out->row =
        1 + lehr_builder_row(out->builder, "", 0, lower - out->constant, upper - out->constant);
    out->constant = 0;
}

/* A row that defines a variable stays as its bounds, unless it is binary. A real one keeps the
 * row's scale if that is the larger, so that the tolerance gets no looser. */
static void write_row(writer *out, int32_t row) {
    const lehr_constrained *model = &out->draft->model;
    double lower = model->row_lower[row], upper = model->row_upper[row], scale = 1;
    int32_t defined = out->draft->defines[row];
    if (defined >= 0) {
        if (lehr_is_binary(model, defined))
            return;
        if (!model->integer[defined])
            scale = fmax(1, fabs(model->coefficient[out->draft->variable[defined].entry]));
        lower = scale * model->lower[defined];
        upper = scale * model->upper[defined];
    }
    if (isinf(lower) && isinf(upper))
        return;
    if (defined >= 0)
        write_definition(out, &out->draft->variable[defined], scale);
    else
        write_entries(out, row);
    finish_row(out, lower, upper);
}

static void write_gates(writer *out) {
    for (size_t at = 0; at < out->draft->gate_size;) {
        const int32_t *gate = &out->draft->gates[at];
        write_product(out, gate, 1, 1);
        write_product(out, gate + 2, (size_t)gate[1], -1);
        finish_row(out, 0, 0);
        at += 2 + (size_t)gate[1];
    }
}

static void write_cliques(writer *out) {
    for (size_t at = 0; at < out->draft->clique_size;) {
        const int32_t *clique = &out->draft->cliques[at];
        for (int32_t m = 1; m <= clique[0]; m++)
            write_product(out, clique + m, 1, 1);
        finish_row(out, -INFINITY, 1);
        at += 1 + (size_t)clique[0];
    }
}

static void write_variables(const lehr_draft *draft, lehr_builder *builder, int32_t *number) {
    const lehr_constrained *model = &draft->model;
    int32_t last_fixed = -1;
    for (int32_t v = 0; v < model->variables; v++) {
        number[v] = -1;
        if (lehr_is_fixed(model, v))
            last_fixed = v;
        else if (!draft->variable[v].defined)
            number[v] = lehr_builder_variable(builder, "", 0, model->lower[v], model->upper[v],
                                              model->integer[v]);
    }
    if (builder->problem->variables == 0 && last_fixed >= 0)
        number[last_fixed] =
            lehr_builder_variable(builder, "", 0, model->lower[last_fixed],
                                  model->upper[last_fixed], model->integer[last_fixed]);
}

static size_t highest_degree(const lehr_constrained *model) {
    size_t highest = 1;
    for (int32_t product = 0; product < model->products; product++)
        if (model->first_factor[product + 1] - model->first_factor[product] > highest)
            highest = model->first_factor[product + 1] - model->first_factor[product];
    return highest;
}

lehr_constrained *lehr_rewrite(const lehr_draft *draft, int32_t *number, lehr_error *error) {
    const lehr_constrained *model = &draft->model;
    writer out = {.draft = draft, .number = number, .builder = lehr_builder_new()};
    out.factors = lehr_alloc(highest_degree(model) + draft->gate_size, sizeof *out.factors);
    if (!out.builder || !out.factors) {
        lehr_builder_free(out.builder);
        free(out.factors);
        lehr_out_of_memory(error);
        return NULL;
    }
    write_variables(draft, out.builder, number);
    for (int32_t row = 0; lehr_has_row(draft, row); row++)
        write_row(&out, row);
    write_gates(&out);
    write_cliques(&out);
    out.row = LEHR_OBJECTIVE;
    out.constant = model->constant;
    write_entries(&out, model->rows);
    lehr_builder_term(out.builder, LEHR_OBJECTIVE, out.constant, NULL, 0);
    free(out.factors);
    if (lehr_halted(draft->halt)) {
        lehr_builder_free(out.builder);
        return NULL;
    }
    return lehr_builder_assemble(out.builder, model->base.maximize, error);
}
