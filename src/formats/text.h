/* Words in UTF-8, compared as people mean them. Nothing here follows the locale. */
#ifndef LEHR_FORMATS_TEXT_H
#define LEHR_FORMATS_TEXT_H

#include <stdbool.h>

/* Follows "is not UTF-8 text" in a message. */
#define LEHR_ENCODING_ADVICE "give its encoding, such as --encoding windows-1252"

bool lehr_is_utf8(const char *text);

/* Orders names as strcmp does, but without regard to ASCII letter case. A run of signs and blanks
 * counts as one underscore, and as nothing at either end. */
int lehr_compare_names(const char *a, const char *b);

/* How much a heading is like one of `words`, which are in small letters and end in NULL. */
typedef enum lehr_likeness {
    LEHR_UNLIKE,
    LEHR_HAS_WORD, /* among others, as "Lat (deg)" has "lat" */
    LEHR_IS_WORD,
} lehr_likeness;
lehr_likeness lehr_likeness_to(const char *heading, const char *const *words);

#endif
