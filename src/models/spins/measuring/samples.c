#include "models/spins/measuring/samples.h"

static int lanes_of(lehr_spin_quantity quantity) {
    return quantity < LEHR_SPIN_Q ? LEHR_PLANE_LANES : LEHR_PLANE_PAIRS;
}

/* A variable of 0 or 1 counts as the spin -1 or 1. */
static void find_magnetisations(lehr_sheet *sheet, const uint64_t *spins) {
    const lehr_measuring_context *context = sheet->context;
    double(*values)[LEHR_PLANE_LANES] = sheet->values;
    double sites = context->usual.graph->sites;
    double unit = (context->usual.problem->kind == LEHR_ISING ? 1 : -1) / sites;
    context->kernel->count(spins, (size_t)context->layout.places, values[LEHR_SPIN_M]);
    for (int lane = 0; lane < LEHR_PLANE_LANES; lane++) {
        double m = unit * (sites - 2 * values[LEHR_SPIN_M][lane]);
        values[LEHR_SPIN_M][lane] = m;
        values[LEHR_SPIN_M_ABS][lane] = fabs(m);
        values[LEHR_SPIN_M2][lane] = m * m;
        values[LEHR_SPIN_M4][lane] = m * m * (m * m);
    }
}

/* The scratch holds the broken edges: a link differs in a pair where just one chain breaks it. */
static void find_overlaps(lehr_sheet *sheet, const uint64_t *spins) {
    const lehr_measuring_context *context = sheet->context;
    const lehr_plane_layout *layout = &context->layout;
    double(*values)[LEHR_PLANE_LANES] = sheet->values;
    double site = 2.0 / layout->graph->sites, link = 2 / fmax(1, (double)layout->links);
    context->kernel->count_pairs(spins, (size_t)layout->places, values[LEHR_SPIN_Q]);
    context->kernel->count_pairs(sheet->scratch, layout->link_slots,
                                 values[LEHR_SPIN_LINK_OVERLAP]);
    for (int pair = 0; pair < LEHR_PLANE_PAIRS; pair++) {
        double q = 1 - site * values[LEHR_SPIN_Q][pair];
        values[LEHR_SPIN_Q][pair] = q;
        values[LEHR_SPIN_Q2][pair] = q * q;
        values[LEHR_SPIN_Q4][pair] = q * q * (q * q);
        values[LEHR_SPIN_LINK_OVERLAP][pair] = 1 - link * values[LEHR_SPIN_LINK_OVERLAP][pair];
    }
}

static void add_to_histogram(lehr_sheet *sheet, lehr_histogram_kind kind, const double *values) {
    const lehr_bin_range *ranges = sheet->ranges[kind];
    double places[LEHR_PLANE_PAIRS];
    for (int pair = 0; pair < LEHR_PLANE_PAIRS; pair++)
        places[pair] = (values[pair] - ranges[pair].low) / ranges[pair].width;
    for (int pair = 0; pair < LEHR_PLANE_PAIRS; pair++)
        sheet->counts[kind][pair][lehr_bin_at(places[pair])]++;
}

void lehr_sheet_sample(lehr_sheet *sheet) {
    const lehr_measuring_context *context = sheet->context;
    double(*values)[LEHR_PLANE_LANES] = sheet->values;
    lehr_sheet_find_energies(sheet);
    const uint64_t *spins = lehr_sheet_spins(sheet);
    if (!context->layout.uniform)
        context->kernel->find_broken(&context->layout, spins, sheet->scratch);
    find_magnetisations(sheet, spins);
    find_overlaps(sheet, spins);
    if (context->waves.axes)
        lehr_measure_waves(&context->waves, &context->layout, context->kernel, spins,
                           sheet->scratch,
                           (lehr_wave_power){values[LEHR_SPIN_M2_K], values[LEHR_SPIN_Q2_K]});
    for (size_t i = 0; i < context->quantity_count; i++) {
        lehr_spin_quantity quantity = context->quantities[i];
        lehr_lane_sums *sums = &sheet->sums[quantity];
        if (sheet->samples == 0)
            memcpy(sums->origin, values[quantity], sizeof sums->origin);
        context->kernel->accumulate(sums, values[quantity], lanes_of(quantity));
    }
    sheet->samples++;
    if (sheet->ranges[LEHR_ENERGY_HISTOGRAM][0].width == 0)
        return;
    add_to_histogram(sheet, LEHR_ENERGY_HISTOGRAM, values[LEHR_SPIN_ENERGY]);
    add_to_histogram(sheet, LEHR_ENERGY_HISTOGRAM, values[LEHR_SPIN_ENERGY] + LEHR_PLANE_PAIRS);
    add_to_histogram(sheet, LEHR_OVERLAP_HISTOGRAM, values[LEHR_SPIN_Q]);
}

void lehr_sheet_observe(const lehr_sheet *sheet, int lane, lehr_observation *observation) {
    const lehr_measuring_context *context = sheet->context;
    observation->samples = sheet->samples;
    observation->moves = sheet->moves;
    observation->accepted = sheet->accepted[lane];
    for (size_t i = 0; i < context->quantity_count && sheet->samples > 0; i++) {
        const lehr_lane_sums *sums = &sheet->sums[context->quantities[i]];
        int own = lane % lanes_of(context->quantities[i]);
        double shift = sums->first[own] / sheet->samples;
        observation->of[i] =
            (lehr_moment){sums->origin[own] + shift, sums->squares[own] - shift * sums->first[own]};
    }
}

void lehr_sheet_forget(lehr_sheet *sheet) {
    if (sheet->samples > 0)
        memset(sheet->sums, 0, sizeof sheet->sums);
    memset(sheet->accepted, 0, sizeof sheet->accepted);
    sheet->samples = sheet->moves = 0;
}

static void archive_samples(lehr_sheet *sheet, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, sheet->samples);
    LEHR_ARCHIVE(archive, sheet->moves);
    LEHR_ARCHIVE_ARRAY(archive, sheet->accepted, LEHR_PLANE_LANES);
    if (!sheet->context->tempers) /* a population is sampled only when it is observed */
        return;
    for (lehr_lane_sums *sums = sheet->sums; sums < sheet->sums + LEHR_SPIN_QUANTITIES; sums++) {
        LEHR_ARCHIVE_ARRAY(archive, sums->origin, LEHR_PLANE_LANES);
        LEHR_ARCHIVE_ARRAY(archive, sums->first, LEHR_PLANE_LANES);
        LEHR_ARCHIVE_ARRAY(archive, sums->squares, LEHR_PLANE_LANES);
    }
    for (int kind = 0; kind < LEHR_HISTOGRAMS; kind++)
        for (int pair = 0; pair < LEHR_PLANE_PAIRS; pair++) {
            LEHR_ARCHIVE(archive, sheet->ranges[kind][pair].low);
            LEHR_ARCHIVE(archive, sheet->ranges[kind][pair].width);
            LEHR_ARCHIVE_ARRAY(archive, sheet->counts[kind][pair], LEHR_BINS);
        }
}

void lehr_sheet_archive(lehr_sheet *sheet, lehr_archive *archive) {
    const lehr_plane_layout *layout = &sheet->context->layout;
    uint64_t *spins = lehr_sheet_spins_to_change(sheet);
    /* The chains' states are saved elsewhere, but idle lanes too draw on the random streams. */
    LEHR_ARCHIVE_ARRAY(archive, spins, (size_t)layout->places + LEHR_PLANE_BLOCK);
    for (int32_t place = 0; place < layout->places; place++)
        spins[place] &= layout->real[place];
    for (int word = 0; word < LEHR_PLANE_BLOCK; word++) {
        lehr_archive_stream(archive, &sheet->random.streams, word);
        lehr_archive_random(archive, &sheet->random.tiebreak[word]);
    }
    for (int lane = 0; sheet->lanes && lane < LEHR_PLANE_LANES; lane++)
        lehr_archive_random(archive, &sheet->lane_random[lane]);
    if (sheet->lanes)
        lehr_lane_sweeper.archive(sheet->lanes, archive);
    archive_samples(sheet, archive);
}
