/* What the readers of models with constraints share. */
#ifndef LEHR_FORMATS_CONSTRAINED_READER_H
#define LEHR_FORMATS_CONSTRAINED_READER_H

#include "formats/scanner.h"
#include "models/constrained/builder.h"

/* From here up, doubles do not hold every whole number. */
#define LEHR_INEXACT_WHOLE 0x1p53

typedef struct lehr_model_reader {
    lehr_scanner scanner;
    lehr_builder *builder;
    lehr_constrained *problem; /* the builder's */
    bool maximize;

    int32_t *factors; /* of the term or clause that is being read */
    size_t degree, factor_capacity;
} lehr_model_reader;

/* Each reads a whole file into the builder, or fails the scanner. */
void lehr_read_lp(lehr_model_reader *reader);
void lehr_read_mps(lehr_model_reader *reader);
void lehr_read_opb(lehr_model_reader *reader);
void lehr_read_cnf(lehr_model_reader *reader);
void lehr_read_wcnf(lehr_model_reader *reader);

/* The variable with this name, or -1. */
int32_t lehr_reader_find(const lehr_model_reader *reader, const char *name, size_t length);

/* The functions below fail the scanner where they return -1 or false. */

/* The variable with this name. A new one is binary, or else real and not negative. */
int32_t lehr_reader_variable(lehr_model_reader *reader, const char *name, size_t length,
                             bool binary);
/* Adds binary variables named x1, x2 and so on, until there are `count`. */
bool lehr_reader_number_variables(lehr_model_reader *reader, int64_t count);
/* Adds a row without bounds. Without a name, it is named for its line. */
int32_t lehr_reader_row(lehr_model_reader *reader, const char *name, size_t length);
bool lehr_reader_factor(lehr_model_reader *reader, int32_t factor);
/* Adds the product of the factors so far to a row, and clears them. */
bool lehr_reader_term(lehr_model_reader *reader, int32_t row, double coefficient);

/* Fails with `expected <what>, found "<the line's next word>"`. */
void lehr_reader_expected(lehr_model_reader *reader, const char *what);
void lehr_reader_unsupported(lehr_model_reader *reader, const char *features);

typedef enum lehr_relation {
    LEHR_NO_RELATION,
    LEHR_AT_MOST,
    LEHR_AT_LEAST,
    LEHR_EQUAL_TO,
} lehr_relation;

/* Takes <=, =<, <, >=, =>, >, = or == if the line goes on with one. */
lehr_relation lehr_reader_relation(lehr_model_reader *reader);
/* Sets the bound or bounds that `x relation value` states. */
void lehr_set_bounds(lehr_relation relation, double value, double *lower, double *upper);
/* LP and MPS files write infinity as a large number. */
double lehr_as_bound(double value);

static inline bool lehr_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool lehr_starts_number(const char *text) {
    return lehr_is_digit(text[0]) || (text[0] == '.' && lehr_is_digit(text[1]));
}

/* The length of `words` if `text` starts with them, and otherwise 0. `words` is in lower case, and
 * matches any case; a space in it matches any run of blanks. */
size_t lehr_match_words(const char *text, const char *words);
/* Whether all of `text` matches. */
bool lehr_is_word(const char *text, const char *word);

#endif
