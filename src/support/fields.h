/* The list of named values behind a result. Names and values are copied, and a repeated name
 * replaces the earlier value. Running out of memory is sticky: the engine checks `failed`. */
#ifndef LEHR_SUPPORT_FIELDS_H
#define LEHR_SUPPORT_FIELDS_H

#include <lehr/core.h>

typedef struct lehr_fields {
    lehr_field *items;
    size_t count, capacity;
    bool failed;
} lehr_fields;

void lehr_add_real(lehr_fields *fields, const char *name, double value);
void lehr_add_integer(lehr_fields *fields, const char *name, int64_t value);
void lehr_add_flag(lehr_fields *fields, const char *name, bool value);
void lehr_add_text(lehr_fields *fields, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void lehr_add_texts(lehr_fields *fields, const char *name, const char *const *texts, size_t count);

/* Adds a list, or rows of `columns` values unless that is 0. Returns the stored values, for the
 * caller to fill if `values` is NULL; or NULL if out of memory. */
double *lehr_add_list(lehr_fields *fields, const char *name, lehr_type type, const double *values,
                      size_t count, size_t columns);

void lehr_add_fields(lehr_fields *fields, const lehr_fields *others);
void lehr_fields_free(lehr_fields *fields);

#endif
