/* A plain list of numbers. */
#include "formats/scanner.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

lehr_status lehr_read_numbers(const char *path, double **values, size_t *count, lehr_error *error) {
    lehr_scanner scanner;
    size_t capacity = 0;
    *values = NULL;
    *count = 0;
    lehr_scan_open(&scanner, path, error);
    while (lehr_scan_line(&scanner)) {
        for (char *at = scanner.at; (at = strpbrk(at, ",;[]#")); at++) {
            if (*at == '#') {
                *at = '\0';
                break;
            }
            *at = ' ';
        }
        while (lehr_scan_more(&scanner)) {
            if (!LEHR_RESERVE(*values, capacity, *count + 1))
                lehr_scan_out_of_memory(&scanner);
            else if (lehr_scan_real(&scanner, "a number", *values + *count))
                ++*count;
        }
    }
    if (*count == 0)
        lehr_scan_fail(&scanner, "the file holds no numbers");
    lehr_status status = lehr_scan_close(&scanner);
    if (status) {
        free(*values);
        *values = NULL;
    }
    return status;
}
