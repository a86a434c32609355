#include "models/assignment/permutation.h"

#include <math.h>

/* A place that is taken twice, or -1. Signs mark the places seen, and are then put back. */
static int32_t repeated_place(int32_t *places, int32_t n) {
    int32_t repeated = -1;
    for (int32_t i = 0; i < n && repeated < 0; i++) {
        int32_t place = places[i] < 0 ? ~places[i] : places[i];
        if (places[place] < 0)
            repeated = place;
        else
            places[place] = ~places[place];
    }
    for (int32_t i = 0; i < n; i++)
        places[i] = places[i] < 0 ? ~places[i] : places[i];
    return repeated;
}

lehr_status lehr_read_places(const double *solution, size_t length, int32_t n, int first,
                             const char *noun, int32_t *places, lehr_error *error) {
    if (length != (size_t)n)
        return lehr_fail(error, LEHR_ERROR_INPUT, "the solution has %zu %ss, but needs %d", length,
                         noun, n);
    for (int32_t i = 0; i < n; i++) {
        double place = solution[i] - first;
        if (!(place >= 0 && place < n) || solution[i] != floor(solution[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "the solution's value number %d is %.15g, but %ss are whole numbers "
                             "from %d to %d",
                             i + 1, solution[i], noun, first, n - 1 + first);
        places[i] = (int32_t)place;
    }
    return LEHR_OK;
}

lehr_status lehr_read_permutation(const double *solution, size_t length, int32_t n, int first,
                                  const char *noun, int32_t *places, lehr_error *error) {
    lehr_status status = lehr_read_places(solution, length, n, first, noun, places, error);
    int32_t repeated = status ? -1 : repeated_place(places, n);
    if (repeated < 0)
        return status;
    return lehr_fail(error, LEHR_ERROR_INPUT, "the solution uses %s %d twice", noun,
                     repeated + first);
}

void lehr_write_places(const int32_t *places, int32_t n, int first, double *solution) {
    for (int32_t i = 0; i < n; i++)
        solution[i] = places[i] + first;
}

bool lehr_archive_permutation(lehr_archive *archive, int32_t *places, int32_t n) {
    LEHR_ARCHIVE_ARRAY(archive, places, (size_t)n);
    bool valid = true;
    if (lehr_loading(archive)) {
        for (int32_t i = 0; i < n; i++)
            valid &= places[i] >= 0 && places[i] < n;
        valid = valid && repeated_place(places, n) < 0;
    }
    return lehr_archive_require(archive, valid);
}
