/* A spreadsheet's row of totals or averages, which would pass for one more row of data. */
#include "formats/table/table.h"

#include <math.h>
#include <string.h>

static const char *const TOTAL_WORDS[] = {"total", "totals", "subtotal", "grand total", NULL};
static const char *const SUMMARY_WORDS[] = {"total", "totals", "sum", "average",
                                            "mean",  "avg",    NULL};

/* With fewer terms, or in one column alone, a number may be the sum of those above by chance. */
enum { FEWEST_TERMS = 4, FEWEST_COLUMNS = 2 };

/* Displayed totals are rounded. Without a label to back it, a match has to be closer. */
static const double ROUNDED = 5e-3, EXACT = 1e-9;

/* How the last row's numbers relate to those above them, in counts of columns. */
typedef struct relation {
    size_t numbers;
    size_t rounded;    /* the sum or the mean, roughly */
    size_t compelling; /* the exact sum of enough terms */
} relation;

static void relate(const lehr_table *table, size_t column, relation *found) {
    size_t last = lehr_table_rows(table) - 1, terms = 0, present = 0;
    double stated, sum = 0, value;
    if (lehr_table_number(table, last, column, &stated, NULL))
        return;
    for (size_t row = 0; row < last; row++)
        if (!lehr_table_is_missing(table, row, column) &&
            !lehr_table_number(table, row, column, &value, NULL)) {
            sum += value;
            terms += value != 0;
            present++;
        }
    found->numbers++;
    if (sum == 0)
        return;
    found->rounded += fabs(stated - sum) <= ROUNDED * fabs(sum) ||
                      fabs(stated * (double)present - sum) <= ROUNDED * fabs(sum);
    found->compelling += terms >= FEWEST_TERMS && fabs(stated - sum) <= EXACT * fabs(sum);
}

static bool is_labelled(const lehr_table *table, size_t row, size_t column) {
    const char *cell = lehr_table_text(table, row, column);
    if (lehr_likeness_to(cell, SUMMARY_WORDS) == LEHR_UNLIKE)
        return false;
    for (size_t above = 0; above < row; above++) /* a word that repeats is a category */
        if (lehr_compare_names(lehr_table_text(table, above, column), cell) == 0)
            return false;
    return true;
}

static bool ends_in_summary(const lehr_table *table) {
    size_t last = lehr_table_rows(table) - 1;
    bool labelled = false;
    for (size_t c = 0; c < table->column_count && !labelled; c++)
        labelled = is_labelled(table, last, c);
    relation found = {0};
    for (size_t c = 0; c < table->column_count; c++) {
        if (table->columns[c].numeric)
            relate(table, c, &found);
        if (!labelled && found.compelling < found.numbers)
            return false;
    }
    return labelled ? 2 * found.rounded > found.numbers : found.compelling >= FEWEST_COLUMNS;
}

/* The only row that has "Total" in this column, or LEHR_NO_ROW. */
static size_t row_called_total(const lehr_table *table, size_t column) {
    size_t found = LEHR_NO_ROW;
    for (size_t row = 0; row < lehr_table_rows(table); row++) {
        const char *cell = lehr_table_text(table, row, column);
        if (!*cell || !strchr("TtSsGg", *cell) ||
            lehr_likeness_to(cell, TOTAL_WORDS) != LEHR_IS_WORD)
            continue;
        if (found != LEHR_NO_ROW)
            return LEHR_NO_ROW;
        found = row;
    }
    return found;
}

lehr_status lehr_table_check_totals(const lehr_table *table, lehr_error *error) {
    size_t rows = lehr_table_rows(table), found = LEHR_NO_ROW;
    if (rows < 3)
        return LEHR_OK;
    for (size_t c = 0; c < table->column_count && found == LEHR_NO_ROW; c++)
        if (c == 0 || !table->columns[c].numeric)
            found = row_called_total(table, c);
    if (found == LEHR_NO_ROW && ends_in_summary(table))
        found = rows - 1;
    if (found == LEHR_NO_ROW)
        return LEHR_OK;
    return lehr_table_refuse(table, found, error,
                             "this row holds the totals or averages of the others: remove it, or "
                             "if it is data, rename it or move it up");
}
