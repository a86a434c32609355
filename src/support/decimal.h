/* Decimal numbers, whatever the locale. */
#ifndef LEHR_SUPPORT_DECIMAL_H
#define LEHR_SUPPORT_DECIMAL_H

/* Like strtod in the C locale, without hexadecimal or leading blanks. Returns where the number
 * ends, which is `text` if there is none. */
const char *lehr_read_decimal(const char *text, double *value);

#endif
