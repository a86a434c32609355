/* Which format a file has, from its first few lines. */
#include "formats/graph/reader.h"

#include <math.h>
#include <strings.h>

/* One line more than the largest matrix that can pass for a list of entries. */
enum { WIDEST_ENTRY = 3, SEEN_LINES = WIDEST_ENTRY + 1, LINE_ROOM = 400 };

typedef struct line {
    char text[LINE_ROOM];
    int words, numbers; /* `numbers` counts the words up to the first that is none */
    double values[WIDEST_ENTRY];
} line;

typedef struct preview {
    line lines[SEEN_LINES]; /* the first that are no comments */
    int count;
    int64_t comments;     /* lines that are certainly comments, before all others */
    int64_t last_hash;    /* the line of the last of those, if it could be a table's header; or 0 */
    bool banner, vartype; /* Matrix Market's and dimod's, which name the format */
    bool lettered;        /* some line before the data starts with c */
} preview;

static void split(line *seen, const char *signs) {
    char copy[LINE_ROOM], *rest = NULL;
    memcpy(copy, seen->text, sizeof copy);
    seen->words = seen->numbers = 0;
    for (char *word = strtok_r(copy, signs, &rest); word && !lehr_is_comment(word);
         word = strtok_r(NULL, signs, &rest)) {
        double value;
        if (seen->numbers == seen->words++ && lehr_parse_number(word, &value) && isfinite(value) &&
            seen->numbers++ < WIDEST_ENTRY)
            seen->values[seen->numbers - 1] = value;
    }
}

static void look_ahead(lehr_scanner *scanner, preview *start) {
    size_t offset = 0;
    while (start->count < SEEN_LINES && !start->banner) {
        line *next = &start->lines[start->count];
        if (!lehr_scan_peek(scanner, &offset, next->text, sizeof next->text))
            break;
        char first = *next->text;
        bool lettered = lehr_is_lettered_comment(next->text);
        bool empty = !next->text[strspn(next->text, ",;[ \t")];
        if (!empty && !lehr_is_comment(next->text) && !lettered) {
            split(next, " \t");
            start->count++;
        } else if (start->count == 0) {
            start->banner = lehr_after_banner(next->text) != NULL;
            start->vartype |= first == '#' && strcasestr(next->text, "vartype");
            start->lettered |= lettered;
            start->comments += !start->lettered;
            if (!start->lettered && !empty)
                start->last_hash = first == '#' ? start->comments : 0;
        }
    }
}

static bool has_suffix(const char *path, const char *suffix) {
    const char *last = strrchr(path, '.');
    size_t length = last && strcasecmp(last, ".gz") == 0 ? (size_t)(last - path) : strlen(path);
    return length >= strlen(suffix) &&
           strncasecmp(path + length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

/* "p edge 12 26" or "p qubo 0 4 4 6", and not an edge from a node called p. */
static bool is_problem_line(const line *first) {
    return (*first->text == 'p' || *first->text == 'P') && strchr(" \t", first->text[1]) &&
           first->words >= 4 && !strchr(first->text, '{');
}

/* As Python and NumPy print a matrix, or a list of entries. */
static bool is_nested_list(const line *first) {
    return strncmp(first->text, "[[", 2) == 0;
}

/* Numbers with commas between them, as in "1,2,0.5" or "[1, 2]", need no table. "1 2 0,5" and
 * "(0, 0) (0, 1)" are something else. */
static bool has_commas(const line *first) {
    if (is_nested_list(first))
        return true;
    const char *at = first->text + strspn(first->text, "[(");
    if (*at < '0' || *at > '9' || strstr(at, ",,")) /* only a table tells which cell is empty */
        return false;
    at += strspn(at, "0123456789.e+ ");
    const char *close = strchr(at, ')');
    bool tuples = close && strchr(close, '(');
    size_t first_word = strcspn(first->text, " ,");
    return *at == ',' && !tuples && !strpbrk(at, ";{") &&
           first->text[first_word + strspn(first->text + first_word, " ")] == ',';
}

static bool is_small_square(const preview *start) {
    int size = start->lines[0].words;
    bool square = size >= 2 && start->count == size;
    for (int i = 0; i < start->count; i++)
        square &= start->lines[i].words == size && start->lines[i].numbers == size;
    return square && size <= WIDEST_ENTRY;
}

/* Two or three lines of as many numbers are a matrix if they can be no entries. */
static bool settle_small_square(lehr_graph_reader *reader, const preview *start) {
    int size = start->count;
    bool entries = size == WIDEST_ENTRY || reader->purpose != LEHR_FOR_QUBO;
    bool symmetric = true, triangular = true;
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++) {
            double value = start->lines[i].values[j];
            entries &= j >= 2 || (value >= 0 && value == floor(value));
            symmetric &= value == start->lines[j].values[i];
            triangular &= j >= i || value == 0;
        }
    if (!entries)
        reader->format = LEHR_FORMAT_MATRIX;
    else if (size == WIDEST_ENTRY && (symmetric || triangular))
        return lehr_scan_fail(reader->scanner,
                              "these three lines may be a matrix or three entries: say which with "
                              "--format matrix or --format %s",
                              lehr_list_format(reader));
    return true;
}

/* For a file that starts with numbers. It leaves a list without counts unknown. */
static bool recognise_numbers(lehr_graph_reader *reader, const preview *start) {
    const line *lines = start->lines;
    const char *path = reader->scanner->name;
    bool qubo = reader->purpose == LEHR_FOR_QUBO;
    if (lines[0].words == 1) {
        /* The OR-Library's second line has two counts, and its third an entry. */
        bool problems = start->count > 1 && lines[1].words == 2 &&
                        (start->count == 2 || lines[2].words == 3 || lines[0].values[0] != 2);
        reader->format = qubo && problems ? LEHR_FORMAT_ORLIB : LEHR_FORMAT_MATRIX;
    } else if (is_nested_list(lines) && lines[0].words > WIDEST_ENTRY) {
        reader->format = LEHR_FORMAT_MATRIX;
    } else if (is_small_square(start)) {
        return settle_small_square(reader, start);
    } else if (lines[0].words == 2 && has_suffix(path, ".sparse")) {
        reader->format = LEHR_FORMAT_BIQMAC;
    } else if (lines[0].words == 2 && has_suffix(path, ".qh")) {
        reader->format = LEHR_FORMAT_QUBIST;
    } else if (lines[0].words == 2 && (qubo || start->count == 1 || lines[1].words > 2)) {
        reader->format = LEHR_FORMAT_GSET;
    }
    return true;
}

static bool can_be_table(lehr_graph_format format) {
    return format == LEHR_FORMAT_UNKNOWN || format == LEHR_FORMAT_EDGES ||
           format == LEHR_FORMAT_COO || format == LEHR_FORMAT_MATRIX;
}

/* Whether the lines need no more than cutting at blanks or commas. */
static bool is_plain_list(const lehr_graph_reader *reader, const preview *start) {
    const line *first = &start->lines[0];
    if (start->count == 0)
        return !start->lettered;
    if (strchr(first->text, '{'))
        return true;
    if (lehr_wants_table(&reader->reading) || (reader->commas && start->lettered))
        return false;
    if (reader->format == LEHR_FORMAT_MATRIX)
        return is_nested_list(first) || (first->words == 1 && first->numbers == 1);
    if (!reader->commas && *first->text == '(' && strchr(first->text, ' '))
        return true;
    bool decimal_commas = false;
    for (int i = 0; i < start->count; i++)
        decimal_commas |= !reader->commas && start->lines[i].words == WIDEST_ENTRY &&
                          start->lines[i].numbers == 2 && strchr(start->lines[i].text, ',');
    return first->words <= WIDEST_ENTRY && !decimal_commas &&
           (first->numbers >= 2 || first->numbers == first->words);
}

/* Leaves the last comment to the table, where NumPy writes the header. */
static void skip_to_table(lehr_graph_reader *reader, const preview *start) {
    lehr_scanner *scanner = reader->scanner;
    while (scanner->line <= start->comments && lehr_scan_line(scanner) &&
           scanner->line <= start->comments) {
        char *whole = scanner->at;
        if (lehr_scan_more(scanner) && lehr_is_comment(scanner->at))
            lehr_read_comment(reader);
        if (scanner->line == start->last_hash && (whole[1] == ' ' || strpbrk(whole, ",;\t"))) {
            scanner->at = whole;
            return;
        }
    }
}

static bool skip_to_data(lehr_graph_reader *reader, const preview *start) {
    lehr_scanner *scanner = reader->scanner;
    if (start->banner) {
        while (lehr_scan_onward(scanner) && !lehr_after_banner(scanner->at))
            scanner->at = "";
        return !scanner->status;
    }
    if (lehr_next_data_line(reader) || (reader->certain && reader->format == LEHR_FORMAT_COO))
        return !scanner->status;
    return lehr_scan_fail(scanner, "the file holds no data");
}

bool lehr_recognise_graph(lehr_graph_reader *reader) {
    preview start = {0};
    look_ahead(reader->scanner, &start);
    if (start.banner) {
        if (reader->certain && reader->format != LEHR_FORMAT_MTX)
            return lehr_scan_fail(reader->scanner,
                                  "the file says that its format is mtx: leave out --format");
        reader->format = LEHR_FORMAT_MTX;
        return skip_to_data(reader, &start);
    }
    const line *first = &start.lines[0];
    reader->commas = start.count > 0 && has_commas(first);
    for (int i = 0; reader->commas && i < start.count; i++)
        split(&start.lines[i], " \t,[]()");
    if (reader->format == LEHR_FORMAT_UNKNOWN && start.count > 0 && !start.vartype) {
        if (is_problem_line(first))
            reader->format =
                strcasestr(first->text, "qubo") ? LEHR_FORMAT_QBSOLV : LEHR_FORMAT_DIMACS;
        else if (first->numbers == first->words && !lehr_wants_table(&reader->reading) &&
                 !recognise_numbers(reader, &start))
            return false;
    }
    reader->tabular = can_be_table(reader->format) && !is_plain_list(reader, &start);
    if (!reader->tabular)
        return skip_to_data(reader, &start);
    reader->commas = false;
    skip_to_table(reader, &start);
    return !reader->scanner->status;
}
