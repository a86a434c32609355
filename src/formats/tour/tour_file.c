/* Tours in files. */
#include "formats/tour/tsplib.h"

#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>

static void scan_plain_tour(lehr_scanner *scanner, lehr_integers *tour) {
    while (lehr_scan_onward(scanner)) {
        lehr_blank_separators(scanner);
        while (lehr_scan_more(scanner))
            lehr_scan_node(scanner, tour);
    }
    scanner->line = 0;
}

lehr_status lehr_tour_read(const char *path, double **nodes, size_t *count, lehr_error *error) {
    lehr_scanner scanner;
    lehr_tsplib file = {0};
    *nodes = NULL;
    *count = 0;
    if (lehr_scan_open(&scanner, path, error) == LEHR_OK && lehr_tsplib_begins(&scanner))
        lehr_tsplib_scan(&scanner, "TOUR", "", &file);
    else
        scan_plain_tour(&scanner, &file.tour);
    if (file.tour.count == 0)
        lehr_scan_fail(&scanner, "the file holds no tour");
    if (file.tour.count < (size_t)file.dimension)
        lehr_scan_fail(&scanner, "the DIMENSION is %d, but the tour has %zu nodes", file.dimension,
                       file.tour.count);
    if (!scanner.status) {
        *nodes = lehr_alloc(file.tour.count, sizeof **nodes);
        if (!*nodes)
            lehr_scan_out_of_memory(&scanner);
        for (; *nodes && *count < file.tour.count; ++*count)
            (*nodes)[*count] = file.tour.at[*count];
    }
    lehr_tsplib_free(&file);
    return lehr_scan_close(&scanner);
}

lehr_status lehr_tour_write(const char *path, const double *nodes, size_t count,
                            lehr_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!(nodes[i] >= 0 && nodes[i] <= INT32_MAX) || nodes[i] != trunc(nodes[i]))
            return lehr_fail(error, LEHR_ERROR_USAGE, "%g is not a node's number", nodes[i]);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return lehr_out_of_memory(error);
    fprintf(stream, "NAME : tour\nTYPE : TOUR\nDIMENSION : %zu\nTOUR_SECTION\n", count);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%d\n", (int)nodes[i]);
    bool failed = fputs("-1\nEOF\n", stream) < 0 || ferror(stream);
    lehr_status status = fclose(stream) != 0 || failed ? lehr_out_of_memory(error)
                                                       : lehr_write_file(path, text, size, error);
    free(text);
    return status;
}
