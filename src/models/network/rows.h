/* Rows of standardised inputs, and a network's outputs for them. */
#ifndef LEHR_MODELS_NETWORK_ROWS_H
#define LEHR_MODELS_NETWORK_ROWS_H

#include "models/network/shape.h"

typedef struct lehr_rows {
    size_t count, stride; /* stride is the count with its padding */
    float *inputs;        /* inputs[input * stride + row] */
} lehr_rows;

bool lehr_rows_init(lehr_rows *rows, size_t count, size_t inputs);

/* Stores (feature - mean) * scale for each of a row's inputs. */
void lehr_rows_set(lehr_rows *rows, size_t row, const double *features, const double *mean,
                   const double *scale, size_t inputs);

/* Fails if a feature is not finite. */
lehr_status lehr_check_features(const double *features, size_t rows, size_t inputs,
                                lehr_error *error);

typedef void lehr_output_fn(size_t row, const float *outputs, void *user);

/* Calls `visit` with each row's outputs, in order. They depend on that row alone. */
lehr_status lehr_rows_visit(const lehr_rows *rows, const lehr_shape *shape, const float *parameters,
                            lehr_output_fn *visit, void *user, lehr_error *error);

/* The class that a row's outputs choose. */
size_t lehr_class_of(const float *outputs, size_t count);

#endif
