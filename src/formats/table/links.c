#include "formats/table/links.h"

#include <stdio.h>

static const char *const FROM_WORDS[] = {"from", "source", "src", "origin", NULL};
static const char *const TO_WORDS[] = {"to", "target", "dst", "dest", "destination", NULL};
static const char *const WEIGHT_WORDS[] = {"weight",   "weights", "w",     "cost",
                                           "distance", "length",  "value", "capacity",
                                           "coupling", "bias",    NULL};
static const char *const COUNTER_WORDS[] = {"id", "index", "edge", "edge id", "no", "key", NULL};

static bool find_headed_ends(const lehr_table *table, lehr_link_columns *columns) {
    size_t rivals[2];
    columns->from = lehr_table_headed(table, FROM_WORDS, &rivals[0]);
    columns->to = lehr_table_headed(table, TO_WORDS, &rivals[1]);
    return columns->from != LEHR_NO_COLUMN && columns->to != LEHR_NO_COLUMN &&
           columns->from != columns->to && rivals[0] == LEHR_NO_COLUMN &&
           rivals[1] == LEHR_NO_COLUMN;
}

bool lehr_table_heads_links(const lehr_table *table) {
    return find_headed_ends(table, &(lehr_link_columns){0});
}

bool lehr_table_heads_weight(const lehr_table *table) {
    return lehr_table_find(table, "weight", NULL) != LEHR_NO_COLUMN ||
           lehr_table_find(table, "value", NULL) != LEHR_NO_COLUMN;
}

static size_t *role_in(lehr_link_columns *columns, const char *role) {
    if (lehr_likeness_to(role, FROM_WORDS) == LEHR_IS_WORD)
        return &columns->from;
    if (lehr_likeness_to(role, TO_WORDS) == LEHR_IS_WORD)
        return &columns->to;
    return lehr_likeness_to(role, WEIGHT_WORDS) == LEHR_IS_WORD ? &columns->weight : NULL;
}

bool lehr_is_link_role(const char *role) {
    return role_in(&(lehr_link_columns){0}, role) != NULL;
}

/* Without roles, one column is the weight; more are the two ends and then the weight. */
static lehr_status take_choices(const lehr_choices *choices, lehr_link_columns *columns,
                                lehr_error *error) {
    size_t *in_order[] = {&columns->from, &columns->to, &columns->weight};
    *columns = (lehr_link_columns){LEHR_NO_COLUMN, LEHR_NO_COLUMN, LEHR_NO_COLUMN};
    bool sound = choices->count <= 3;
    for (size_t k = 0; sound && k < choices->count; k++) {
        const lehr_choice *choice = &choices->items[k];
        size_t *column = choices->count == 1 ? &columns->weight : in_order[k];
        if (*choice->role)
            column = role_in(columns, choice->role);
        sound = column && *column == LEHR_NO_COLUMN;
        if (sound)
            *column = choice->column;
    }
    bool no_ends = columns->from == LEHR_NO_COLUMN && columns->to == LEHR_NO_COLUMN;
    bool both_ends = columns->from != LEHR_NO_COLUMN && columns->to != LEHR_NO_COLUMN &&
                     columns->from != columns->to;
    if (sound && (no_ends || both_ends))
        return LEHR_OK;
    return lehr_fail(error, LEHR_ERROR_USAGE,
                     "here --columns takes FROM,TO,WEIGHT, or FROM,TO, or WEIGHT alone");
}

bool lehr_table_heads_counter(const lehr_table *table, size_t column) {
    const char *name = lehr_table_name(table, column);
    return table->named && table->column_count > 2 &&
           (!*name || lehr_likeness_to(name, COUNTER_WORDS) == LEHR_IS_WORD);
}

static bool heads_weight(const lehr_table *table, size_t column) {
    return lehr_likeness_to(lehr_table_name(table, column), WEIGHT_WORDS) != LEHR_UNLIKE;
}

/* The first two columns that may hold nodes, among those of text or among all. */
static bool find_first_two(const lehr_table *table, bool text, lehr_link_columns *columns) {
    size_t *ends[] = {&columns->from, &columns->to}, found = 0;
    for (size_t c = 0; c < table->column_count && found < 2; c++) {
        bool numeric = lehr_table_is_numeric(table, c);
        if (c != columns->weight && !lehr_table_heads_counter(table, c) &&
            !(numeric && (text || (table->column_count > 2 && heads_weight(table, c)))))
            *ends[found++] = c;
    }
    return found == 2;
}

static lehr_status ask_for_columns(const lehr_table *table, const char *doubt, const char *remedy,
                                   lehr_error *error) {
    if (!table->named)
        return lehr_table_refuse(table, LEHR_NO_ROW, error,
                                 "%s: choose among the columns 1 to %zu with --columns %s", doubt,
                                 table->column_count, remedy);
    return lehr_table_refuse(table, LEHR_NO_ROW, error, "%s: choose among %s with --columns %s",
                             doubt, lehr_table_headings(table).text, remedy);
}

static lehr_status find_weight(const lehr_table *table, lehr_weight_need need,
                               lehr_link_columns *columns, lehr_error *error) {
    static const char *const THE_WORD[] = {"weight", "weights", NULL};
    size_t rival, count = 0, called = lehr_table_headed(table, THE_WORD, &rival);
    for (size_t c = 0; c < table->column_count; c++) {
        bool numbers = !table->named || lehr_table_is_numeric(table, c) || heads_weight(table, c);
        if (c != columns->from && c != columns->to && numbers &&
            !lehr_table_heads_counter(table, c)) {
            columns->weight = c;
            count++;
        }
    }
    if (count > 1 && called != LEHR_NO_COLUMN && rival == LEHR_NO_COLUMN &&
        called != columns->from && called != columns->to) {
        columns->weight = called;
        return LEHR_OK;
    }
    if (need == LEHR_WEIGHT_NEEDED && count != 1)
        return ask_for_columns(table,
                               count ? "each row links two nodes, and several columns could be "
                                       "its cost"
                                     : "each row links two nodes, but no column holds its cost",
                               "COST or --columns FROM,TO,COST", error);
    /* A graph needs no weights, so its third column may as well hold a year. */
    if (count > 1 || (count == 1 && need == LEHR_WEIGHT_OPTIONAL &&
                      !heads_weight(table, columns->weight) && !lehr_table_is_unlabelled(table)))
        return ask_for_columns(table, "it does not show which column, if any, holds the weights",
                               "FROM,TO,WEIGHT, or --columns FROM,TO for none", error);
    return LEHR_OK;
}

lehr_status lehr_table_links(const lehr_table *table, const lehr_choices *choices,
                             lehr_weight_need need, lehr_link_columns *columns, lehr_error *error) {
    lehr_status status = take_choices(choices, columns, error);
    if (status)
        return status;
    bool ends_chosen = columns->from != LEHR_NO_COLUMN;
    /* More than an edge and its weight may be a node and its neighbours. */
    bool crowded =
        need == LEHR_WEIGHT_IGNORED && !table->named &&
        (table->column_count > 3 || (table->column_count == 3 && !lehr_table_is_numeric(table, 2)));
    if (!ends_chosen && !find_headed_ends(table, columns) &&
        (crowded ||
         (!find_first_two(table, true, columns) && !find_first_two(table, false, columns))))
        return ask_for_columns(table, "expected two columns of nodes, or a square matrix",
                               "FROM,TO", error);
    if (need == LEHR_WEIGHT_IGNORED)
        columns->weight = LEHR_NO_COLUMN;
    else if (columns->weight == LEHR_NO_COLUMN && (!ends_chosen || need == LEHR_WEIGHT_NEEDED))
        return find_weight(table, need, columns, error);
    return LEHR_OK;
}

lehr_status lehr_table_edge_columns(const lehr_table *table, const lehr_reading *reading,
                                    bool weighted, size_t places[3], lehr_error *error) {
    lehr_choices choices;
    lehr_link_columns columns = {0};
    lehr_status status =
        lehr_choices_read(&choices, table, lehr_reading_or_none(reading).columns, error);
    if (!status)
        status =
            lehr_table_links(table, &choices, weighted ? LEHR_WEIGHT_OPTIONAL : LEHR_WEIGHT_IGNORED,
                             &columns, error);
    lehr_choices_free(&choices);
    places[0] = columns.from;
    places[1] = columns.to;
    places[2] = columns.weight;
    return status;
}

void lehr_report_links(lehr_fields *fields, const lehr_link_columns *columns, const char *weight) {
    char third[48] = "";
    if (columns->weight != LEHR_NO_COLUMN)
        snprintf(third, sizeof third, ", %s in %zu", weight, columns->weight + 1);
    lehr_add_text(fields, "input.columns", "from in column %zu, to in %zu%s", columns->from + 1,
                  columns->to + 1, third);
}
