#include "formats/constrained/mps_fields.h"

#include <string.h>

void lehr_mps_split_free(char *line, lehr_mps_fields *fields) {
    fields->count = 0;
    char *rest = NULL;
    for (const char *word = strtok_r(line, " \t", &rest); word && fields->count <= LEHR_MPS_FIELDS;
         word = strtok_r(NULL, " \t", &rest)) {
        if (strcmp(word, "$") == 0) /* a comment */
            break;
        fields->text[fields->count++] = word;
    }
}

bool lehr_mps_split_fixed(const char *line, lehr_mps_fields *fields) {
    static const struct {
        size_t start, end;
    } COLUMNS[LEHR_MPS_FIELDS] = {{1, 3}, {4, 12}, {14, 22}, {24, 36}, {39, 47}, {49, 61}};
    size_t length = strlen(line);
    while (length && line[length - 1] == ' ')
        length--;
    if (length > LEHR_MPS_FIXED_WIDTH || memchr(line, '\t', length))
        return false;
    char *copy = memset(fields->copy, ' ', sizeof fields->copy);
    memcpy(copy, line, length);
    for (size_t field = 0, at = 0; field < LEHR_MPS_FIELDS; at = COLUMNS[field++].end)
        for (; at < COLUMNS[field].start; at++)
            if (copy[at] != ' ')
                return false;
    fields->count = 0;
    for (size_t field = 0; field < LEHR_MPS_FIELDS; field++) {
        size_t start = COLUMNS[field].start, end = COLUMNS[field].end;
        while (start < end && copy[start] == ' ')
            start++;
        while (start < end && copy[end - 1] == ' ')
            end--;
        copy[end] = '\0';
        if (start < end)
            fields->text[fields->count++] = copy + start;
    }
    return true;
}
