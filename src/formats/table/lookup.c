/* Finding a table's columns: by name, by place, and by what their headings mean. */
#include "formats/table/table.h"

#include "support/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int by_name(const void *first, const void *second) {
    const lehr_named_column *a = first, *b = second;
    int order = lehr_compare_names(a->name, b->name);
    if (order == 0)
        order = strcmp(a->name, b->name);
    return order ? order : (a->column > b->column) - (a->column < b->column);
}

bool lehr_table_index(lehr_table *table) {
    free(table->by_name);
    table->by_name = lehr_alloc(table->column_count, sizeof *table->by_name);
    if (!table->by_name)
        return false;
    for (size_t c = 0; c < table->column_count; c++)
        table->by_name[c] = (lehr_named_column){table->columns[c].name, c};
    qsort(table->by_name, table->column_count, sizeof *table->by_name, by_name);
    return true;
}

static int compare(const char *a, const char *b, bool exact) {
    int order = lehr_compare_names(a, b);
    return order == 0 && exact ? strcmp(a, b) : order;
}

/* Counts the columns of this name, up to two, and points `found` at them. */
static int search(const lehr_table *table, const char *name, bool exact,
                  const lehr_named_column **found) {
    size_t low = 0, high = table->column_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare(table->by_name[middle].name, name, exact) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *found = table->by_name + low;
    int count = 0;
    while (count < 2 && low + count < table->column_count &&
           compare((*found)[count].name, name, exact) == 0)
        count++;
    return count;
}

static int search_name(const lehr_table *table, const char *name, const lehr_named_column **found) {
    int count = *name ? search(table, name, true, found) : 0;
    bool only_signs = lehr_compare_names(name, "") == 0;
    return count > 0 || only_signs ? count : search(table, name, false, found);
}

lehr_headings lehr_table_headings(const lehr_table *table) {
    enum { LONGEST = 60, ROOM = LONGEST + 16 }; /* of one name, and with its signs and "..." */
    lehr_headings list = {""};
    size_t used = 0, c = 0;
    for (; c < table->column_count && used < sizeof list.text - ROOM; c++)
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s\"%.*s\"",
                                 c ? ", " : "", LONGEST, table->columns[c].name);
    if (c < table->column_count)
        snprintf(list.text + used, sizeof list.text - used, ", ...");
    return list;
}

static void fail_to_find(const lehr_table *table, const char *name, lehr_error *error) {
    if (!table->named) {
        lehr_table_refuse(table, LEHR_NO_ROW, error,
                          "no column \"%s\": the table has no header, which is a row of names "
                          "above the numbers; if it has one, give its line with --header",
                          name);
        return;
    }
    lehr_headings headings = lehr_table_headings(table);
    const char *advice = "";
    if (!lehr_is_utf8(headings.text))
        advice = "; it is not UTF-8 text: " LEHR_ENCODING_ADVICE;
    else if (table->column_count == 1 && !table->in_memory)
        advice = "; if that is several names, give --separator";
    lehr_table_refuse(table, LEHR_NO_ROW, error, "no column \"%s\"; the header has %s%s", name,
                      headings.text, advice);
}

size_t lehr_table_find(const lehr_table *table, const char *name, lehr_error *error) {
    const lehr_named_column *found = NULL;
    int count = search_name(table, name, &found);
    if (count == 1)
        return found->column;
    if (count == 2) {
        size_t a = found[0].column + 1, b = found[1].column + 1;
        lehr_table_refuse(table, LEHR_NO_ROW, error, "columns %zu and %zu are both called \"%s\"",
                          a < b ? a : b, a < b ? b : a, name);
    } else if (error) {
        fail_to_find(table, name, error);
    }
    return LEHR_NO_COLUMN;
}

size_t lehr_table_pick(const lehr_table *table, const char *name, lehr_error *error) {
    const lehr_named_column *found;
    double number;
    if (!lehr_parse_number(name, &number) || search(table, name, true, &found) > 0)
        return lehr_table_find(table, name, error);
    if (isfinite(number) && number >= 1 && number <= (double)table->column_count &&
        number == floor(number))
        return (size_t)number - 1;
    lehr_table_refuse(table, LEHR_NO_ROW, error, "no column %s; the table has %zu", name,
                      table->column_count);
    return LEHR_NO_COLUMN;
}

size_t lehr_table_headed(const lehr_table *table, const char *const *words, size_t *rival) {
    size_t best = LEHR_NO_COLUMN;
    lehr_likeness most = LEHR_UNLIKE;
    *rival = LEHR_NO_COLUMN;
    for (size_t c = 0; c < table->column_count; c++) {
        lehr_likeness likeness = lehr_likeness_to(table->columns[c].name, words);
        if (likeness > most) {
            most = likeness;
            best = c;
            *rival = LEHR_NO_COLUMN;
        } else if (likeness == most && most != LEHR_UNLIKE) {
            *rival = c;
        }
    }
    return best;
}

static bool is_placeholder(const char *name) {
    static const char *const stems[] = {"",  "V",   "X",      "Var",     "c",
                                        "f", "col", "Column", "Column ", "Unnamed: "};
    size_t stem = strcspn(name, "0123456789");
    if (!name[stem] || name[stem + strspn(name + stem, "0123456789")])
        return !*name;
    for (size_t k = 0; k < sizeof stems / sizeof *stems; k++)
        if (strlen(stems[k]) == stem && strncasecmp(name, stems[k], stem) == 0)
            return true;
    return false;
}

bool lehr_table_is_unlabelled(const lehr_table *table) {
    for (size_t c = 0; c < table->column_count; c++)
        if (table->columns[c].numeric && !is_placeholder(table->columns[c].name))
            return false;
    return true;
}

static char *trimmed(char *text) {
    text += strspn(text, " ");
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

lehr_status lehr_choices_read(lehr_choices *choices, const lehr_table *table, const char *columns,
                              lehr_error *error) {
    *choices = (lehr_choices){0};
    if (!columns)
        return LEHR_OK;
    size_t most = 1;
    for (const char *at = columns; *at; at++)
        most += *at == ',';
    choices->text = strdup(columns);
    choices->items = lehr_alloc(most, sizeof *choices->items);
    if (!choices->text || !choices->items)
        return lehr_out_of_memory(error);
    for (char *rest = choices->text; rest;) {
        char *item = trimmed(strsep(&rest, ",")), *equals = strchr(item, '=');
        lehr_choice choice = {.role = "", .name = item};
        const lehr_named_column *found;
        if (equals && search(table, item, true, &found) == 0) {
            *equals = '\0';
            choice = (lehr_choice){.role = trimmed(item), .name = trimmed(equals + 1)};
        }
        choice.column = lehr_table_pick(table, choice.name, error);
        if (choice.column == LEHR_NO_COLUMN)
            return LEHR_ERROR_INPUT;
        choices->items[choices->count++] = choice;
    }
    return LEHR_OK;
}

void lehr_choices_free(lehr_choices *choices) {
    free(choices->text);
    free(choices->items);
}
