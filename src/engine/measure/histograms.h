/* Each temperature's histograms of the energy and of the overlap. */
#ifndef LEHR_MEASURE_HISTOGRAMS_H
#define LEHR_MEASURE_HISTOGRAMS_H

#include "engine/measure/quantities.h"
#include "engine/model.h"

typedef struct lehr_histograms {
    const lehr_traits *traits;
    size_t rows;           /* 0 if the run keeps none */
    lehr_histogram *items; /* LEHR_HISTOGRAMS for each row; released with free() */
} lehr_histograms;

bool lehr_histograms_new(lehr_histograms *histograms, const lehr_traits *traits, size_t rows);

/* Empties a row, and has it count from now on, in bins that suit the energies `seen`. One energy
 * that really occurred, `level`, lets the bins fall between the levels of a discrete spectrum. */
void lehr_histograms_open(lehr_histograms *histograms, size_t row, const lehr_observation *seen,
                          double level, double temperature);
/* Empties all rows, and stops them counting. */
void lehr_histograms_close(lehr_histograms *histograms);
bool lehr_histograms_are_open(const lehr_histograms *histograms);

/* Counts an observation of one sample, with a weight for each kind of histogram. */
void lehr_histograms_add(lehr_histograms *histograms, size_t row, const lehr_observation *sample,
                         const double weights[LEHR_HISTOGRAMS]);

void lehr_histograms_report(const lehr_histograms *histograms, double sign, lehr_fields *fields);
void lehr_histograms_archive(lehr_histograms *histograms, lehr_archive *archive);

#endif
