/* The words of an LP file: keywords, labels, names and numbers. */
#ifndef LEHR_FORMATS_CONSTRAINED_LP_WORDS_H
#define LEHR_FORMATS_CONSTRAINED_LP_WORDS_H

#include "formats/constrained/reader.h"

typedef enum lehr_lp_section {
    LEHR_LP_MINIMIZE,
    LEHR_LP_MAXIMIZE,
    LEHR_LP_ROWS,
    LEHR_LP_BOUNDS,
    LEHR_LP_GENERALS,
    LEHR_LP_BINARIES,
    LEHR_LP_UNSUPPORTED,
    LEHR_LP_END,
} lehr_lp_section;

typedef struct lehr_lp_keyword {
    const char *words;
    lehr_lp_section section;
    const char *features; /* that an unsupported section holds */
} lehr_lp_keyword;

typedef struct lehr_lp_mention {
    int64_t first_line;
    bool in_sum; /* of the objective or a row */
} lehr_lp_mention;

typedef struct lehr_lp {
    lehr_model_reader *reader;
    lehr_scanner *scanner;
    const lehr_lp_keyword *keyword; /* that the scanner stands before, if it does */
    bool begun;                     /* there has been a keyword */
    lehr_lp_mention *mentions;      /* for each variable */
    size_t mention_capacity;
} lehr_lp;

/* Skips blanks, and says whether the line has more than a comment. */
bool lehr_lp_line_goes_on(lehr_lp *lp);
/* Skips line ends and comments too, and says whether the section has more. */
bool lehr_lp_goes_on(lehr_lp *lp);
/* Takes the keyword that ended a section; NULL at the end of the file. */
const lehr_lp_keyword *lehr_lp_take_keyword(lehr_lp *lp);
/* Takes `symbol` if the section goes on with it. */
bool lehr_lp_take(lehr_lp *lp, char symbol);

/* Where the line goes on with `label:`, these give the label's length, and otherwise 0. */
size_t lehr_lp_label_length(const char *text);
size_t lehr_lp_take_label(lehr_lp *lp);

/* 0 if no name starts here. */
size_t lehr_lp_name_length(const char *text);
/* Takes a variable's name, or fails and returns -1. */
int32_t lehr_lp_take_variable(lehr_lp *lp);

/* Where a number or infinity at `text` ends, with any sign; `text` if there is none. */
const char *lehr_lp_value_end(const char *text, double *value);

/* lp_slips.c: once all is read, fails at the first name that is likelier a slip than a variable. */
void lehr_lp_refuse_slips(lehr_lp *lp);

#endif
