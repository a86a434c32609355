#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static lehr_table *table_of(const char *text) {
    lehr_error error;
    lehr_table *table = lehr_table_read(scratch_file("t.csv", text), &error);
    if (!table)
        fail_msg("%s\n%s", error.message, text);
    return table;
}

static void check_column(const lehr_table *table, size_t column, const double *expected,
                         size_t rows) {
    double values[64];
    lehr_error error;
    assert_int_equal(lehr_table_rows(table), rows);
    if (lehr_table_numbers(table, column, values, 1, &error) != LEHR_OK)
        fail_msg("%s", error.message);
    assert_memory_equal(values, expected, rows * sizeof *values);
}

TEST(every_spelling_gives_the_same_table) {
    static const char *const spellings[] = {
        "x,y,kind\n1.5,1200,a b\n-2,0.25,c\n",
        "\xef\xbb\xbfX,Y,Kind\r\n1.5,1200,a b\r\n-2,0.25,c",
        "\"x\",\"y\",\"kind\"\r\"1.5\",\"1200\",\"a b\"\r\"-2\",\"0.25\",\"c\"\r",
        "x\ty\tkind\n1.5\t1.2e3\ta b\n-2\t.25\tc\n",
        "sep=;\nx;y;kind\n1,5;1200;a b\n-2;0,25;c\n",
        "x;y;kind\n1,5;1.200;a b\n\u22122;0,25;c\n",
        "x;y;kind\n1,5;1\u00a0200,0;a b\n-2;0,25;c\n",
        "x,y,kind\n1.5,\"1,200\",a b\n-2,0.25,c\n",
        "x,y,kind\n\"1,5\",1200,a b\n-2,\"0,25\",c\n",
        "x , y,\tkind \n\n1.5,\t1200 , a b\n  \n,,\n-2,\t0.25,\" c\"\n,,\n\n",
        "Results,,\nSamples:,2,\n,,\nx,y,kind\n1.5,1200,a b\n-2,0.25,c\n",
        "Results, first try, May\n\nx,y,kind\n1.5,1200,a b\n-2,0.25,c\n",
        ",x,y,,kind,\n,1.5,1200,,a b,\n,-2,0.25,,c,\n",
        "Some results of ours\n  x     y  kind\n1.5  1200  \"a b\"\n -2  0.25  c \n",
        "# A \"note\n# x,y,kind\n1.5,1200,a b\n# 3,4,d\n-2,0.25,c\n",
        "# 7,8,d\nx,y,kind\n1.5,1200,a b\n-2,0.25,c\n",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        lehr_table *table = table_of(spellings[i]);
        assert_int_equal(lehr_table_columns(table), 3);
        assert_int_equal(lehr_table_find(table, "kind", NULL), 2);
        check_column(table, lehr_table_find(table, "x", NULL), (double[]){1.5, -2}, 2);
        check_column(table, lehr_table_find(table, "y", NULL), (double[]){1200, 0.25}, 2);
        assert_string_equal(lehr_table_text(table, 0, 2), "a b");
        assert_string_equal(lehr_table_text(table, 1, 2), "c");
        assert_true(lehr_table_is_numeric(table, 1));
        assert_false(lehr_table_is_numeric(table, 2));
        lehr_table_free(table);
    }
}

TEST(a_list_without_a_header_keeps_its_first_row) {
    static const char *const lists[] = {
        "1,2.5\n3,4\n",        "1 2.5\n3 4\n",
        "1,0 2,5\n3,0 4,0\n",  "1;2,5\n3;4\n",
        "Cities\n1,2.5\n3,4",  "Stop 1234 North,1,2.5\nStop 5678 South,3,4\n",
        "# 9,9\n1,2.5\n3,4\n", "\"Paris, TX\"\t1\t2.5\nRoute 66\t3\t4\n",
    };
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        lehr_table *table = table_of(lists[i]);
        assert_false(lehr_table_has_header(table));
        check_column(table, lehr_table_columns(table) - 2, (double[]){1, 3}, 2);
        check_column(table, lehr_table_columns(table) - 1, (double[]){2.5, 4}, 2);
        lehr_table_free(table);
    }
}

TEST(a_first_row_without_its_numbers_is_no_title) {
    lehr_table *table = table_of("Depot,,\nRome,41.9,12.5\nOslo,59.9,10.7\n");
    assert_string_equal(lehr_table_text(table, 0, 0), "Depot");
    lehr_table_free(table);
    table = table_of("Cities,,\n,,\nRome,41.9,12.5\nOslo,59.9,10.7\n");
    assert_string_equal(lehr_table_text(table, 0, 0), "Rome");
    lehr_table_free(table);
    table = table_of("1.5 litre tests\n400nm,2020 sales\n1,2\n3,4\n");
    assert_string_equal(lehr_table_name(table, 1), "2020 sales");
    lehr_table_free(table);
}

TEST(it_says_how_it_read_and_where_rows_are) {
    lehr_table *table = table_of("Title\n\nname;x\n\"two\n# lines\";1,5\n\nb;2\n");
    assert_string_equal(lehr_table_format(table),
                        "CSV, semicolons, decimal commas, header on line 3");
    assert_string_equal(lehr_table_text(table, 0, 0), "two\n# lines");
    assert_int_equal(lehr_table_line(table, 0), 4);
    assert_int_equal(lehr_table_line(table, 1), 7);
    lehr_table_free(table);
}

TEST(an_exact_name_wins_and_a_doubtful_one_is_refused) {
    lehr_table *table = table_of(",t,T,Flow Rate,ab,AB\n0,1,2,3,4,5\n");
    lehr_error error;
    assert_int_equal(lehr_table_find(table, "T", NULL), 2);
    assert_int_equal(lehr_table_find(table, "flow_rate", NULL), 3);
    assert_true(lehr_table_find(table, "Ab", &error) == LEHR_NO_COLUMN);
    assert_contains(error.message, "columns 5 and 6");
    assert_true(lehr_table_find(table, "u", &error) == LEHR_NO_COLUMN);
    assert_contains(error.message, "\"t\", \"T\", \"Flow Rate\"");
    lehr_table_free(table);
}

TEST(faults_name_their_line_and_value) {
    static const char *const cases[][2] = {
        {"", "the table is empty"},
        {"x,y\n", "t.csv:1: the table has no rows"},
        {"x,y\n1,2\n3,\n", "t.csv:3: column \"y\" is empty"},
        {"x,y\nn/a,n/a\n1,2\n3,4\n", "t.csv:2: column \"x\" holds \"n/a\""},
        {"n/a,1\n1,2\n3,4\n", "t.csv:1: column 1 holds \"n/a\""},
        {"48.85N,2.35E\n1,2\n3,4\n", "t.csv:1: column 1 holds \"48.85N\""},
        {"1 2\n3,4\n5,6\n", "t.csv:1: the row that starts \"1 2\""},
        {"x,y\nm,s\n1,2\n3,4\n", "units"},
        {"x,y\n1,2\n1e999,2\n", "holds \"1e999\""},
        {"x,y\n1,2\nNaN,2\n", "holds \"NaN\""},
        {"x,y\n1,2\n3\n4,5\n", "t.csv:3: the row that starts \"3\" has 1 cell,"},
        {"x,y\n1,5,2,5\n3,5,4,5\n", "decimal comma"},
        {"2\n1 2\n3 4\n", "t.csv:1: the row that starts \"2\""},
        {"x\ty\n1,200\t2\n3\t4\n", "holds \"1,200\", where the mark may be"},
        {"x;y\n1.200;2\n3;4\n", "holds \"1.200\", where the mark may be"},
        {"n,x\n\"a,1\n\"b\",2\n", "t.csv:2: a quote"},
        {"n,x\na,1\n\"b,2\n", "t.csv:3: a quote"},
        {"p,x\ne,x\np,b\n", "may be no header"},
        {"0,1\n950,662\n715,907\n", "--header yes or --header no"},
        {"400,410,420,430,kind\n1,5,2,7,a\n3,1,4,1,a\n", "--header yes or --header no"},
        {"n,x,y\na,1,2\nb,3,5\nTotal,10,18.2\n", "t.csv:4: this row holds the totals"},
        {"n,x,y\na,1,2\nTOTAL:,1,2\nb,3,5\n", "t.csv:3: this row holds the totals"},
        {"n,x\na,1\nb,2\nc,2\nMean value,1.67\n", "t.csv:5: this row holds the totals"},
        {"n,x,y\na,1,2\nb,2,2\nc,3,1\nd,4,3\nSumme,10,8\n", "t.csv:6: this row holds the totals"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_error error = {0};
        double values[8];
        lehr_table *table = lehr_table_read(scratch_file("t.csv", cases[i][0]), &error);
        for (size_t c = 0; table && c < lehr_table_columns(table) && !error.status; c++)
            lehr_table_numbers(table, c, values, 1, &error);
        assert_contains(error.message, cases[i][1]);
        assert_int_equal(error.status, LEHR_ERROR_INPUT);
        lehr_table_free(table);
    }
}

static lehr_table *table_as(const char *text, lehr_reading reading) {
    lehr_error error;
    lehr_table *table = lehr_table_read_as(scratch_file("t.csv", text), &reading, &error);
    if (!table)
        fail_msg("%s\n%s", error.message, text);
    return table;
}

TEST(options_settle_what_the_file_leaves_open) {
    static const struct {
        const char *text, *name;
        lehr_reading reading;
    } cases[] = {
        {"0,1\n7,5\n3,6\n", "1", {.header = "yes"}},
        {",0,1\n0,7,5\n1,3,6\n", "1", {0}},
        {"\"x\" \"y\"\n\"1\" 7 5\n\"2\" 3 6\n", "y", {0}},
        {"a,b\n2020,2021\n7,5\n3,6\n", "2021", {.header = "2"}},
        {"x:y\n7:5\n3:6\n", "y", {.separator = ":"}},
        {"x|y\n7|5\n3|6\n", "y", {0}},
        {"x,L\xE4nge\n7,5\n3,6\n", "L\u00e4nge", {.encoding = "windows-1252"}},
        {"5,7\n6,3\n", "t", {.columns = "2, t=1"}},
        {"a=1,b,c\n5,7,0\n6,3,0\n", "a=1", {.columns = "B,a=1"}},
        {"n,x,y\ntotal,9,5\ntotal,9,6\n", "y", {0}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_table *table = table_as(cases[i].text, cases[i].reading);
        size_t last = lehr_table_columns(table) - 1;
        assert_string_equal(lehr_table_name(table, last), cases[i].name);
        check_column(table, last, (double[]){5, 6}, 2);
        lehr_table_free(table);
    }
    lehr_table *table = table_as("0,1\n7,5\n3,6\n", (lehr_reading){.header = "no"});
    check_column(table, 1, (double[]){1, 5, 6}, 3);
    size_t count;
    const lehr_field *fields = lehr_table_fields(table, &count);
    assert_int_equal(count, 2);
    assert_string_equal(fields[1].name, "input.header");
    lehr_table_free(table);
    table = table_of("0,1\n0.5,0.6\n1,0.4\n"); /* the first cell begins an even column */
    assert_int_equal(lehr_table_rows(table), 3);
    lehr_table_free(table);
}

TEST(bad_options_say_what_they_take) {
    static const struct {
        lehr_reading reading;
        const char *cause;
    } cases[] = {
        {{.header = "maybe"}, "yes, no or a line"},   {{.header = "9"}, "line 9 holds no header"},
        {{.separator = "::"}, "one character"},       {{.encoding = "runes"}, "unknown encoding"},
        {{.encoding = "ascii"}, "is not ascii text"}, {{.columns = "x,3"}, "no column 3"},
        {{.columns = "x,z"}, "--encoding"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_error error;
        const char *path = scratch_file("t.csv", "x,\xE4\n1,2\n");
        assert_null(lehr_table_read_as(path, &cases[i].reading, &error));
        assert_contains(error.message, cases[i].cause);
    }
}

TEST(signs_in_a_heading_need_no_spelling) {
    lehr_table *table = table_of("Time (s),Tmax (\u00b0C),Pmax (bar),\u0394t,%\n0,1,2,3,4\n");
    assert_int_equal(lehr_table_find(table, "time_s", NULL), 0);
    assert_int_equal(lehr_table_find(table, "Tmax_C", NULL), 1);
    assert_int_equal(lehr_table_find(table, "_Pmax__bar_", NULL), 2);
    assert_int_equal(lehr_table_find(table, "%", NULL), 4);
    assert_true(lehr_table_find(table, "t", NULL) == LEHR_NO_COLUMN);
    assert_true(lehr_table_find(table, "_", NULL) == LEHR_NO_COLUMN);
    lehr_table_free(table);
}

TEST(rows_with_missing_cells_are_dropped_on_request) {
    lehr_table *table = table_of("x,y,note\n1,2,\n,3,a\n4,NA,b\n5,#N/A,c\n6,NaN,d\n7,8,NA\n");
    assert_true(lehr_table_is_numeric(table, 1));
    assert_false(lehr_table_is_missing(table, 5, 2));
    assert_int_equal(lehr_table_drop_missing(table, (size_t[]){0, 1}, 2), 4);
    check_column(table, 1, (double[]){2, 8}, 2);
    assert_int_equal(lehr_table_line(table, 1), 7);
    lehr_table_free(table);
}

TEST(columns_in_memory_make_a_table) {
    const lehr_column columns[] = {{"x", .numbers = (double[]){0.1, NAN, 1.234}},
                                   {"kind", .texts = (const char *[]){"a", NULL, "c"}}};
    lehr_error error;
    double values[3];
    lehr_table *table = lehr_table_new("frame", columns, 2, 3, &error);
    assert_int_equal(lehr_table_numbers(table, 0, values, 1, &error), LEHR_ERROR_INPUT);
    assert_contains(error.message, "frame, row 1: column \"x\" is empty");
    assert_int_equal(lehr_table_drop_missing(table, (size_t[]){1}, 1), 1);
    check_column(table, lehr_table_find(table, "X", NULL), (double[]){0.1, 1.234}, 2);
    assert_string_equal(lehr_table_text(table, 1, 1), "c");
    lehr_table_free(table);
    assert_null(lehr_table_new("frame", &(lehr_column){.name = "x"}, 1, 3, &error));
}

TEST(the_columns_of_edges_are_found_by_their_headings) {
    lehr_table *table = table_of("weight,target,kind,source\n5,1,a,2\n");
    size_t places[3];
    assert_int_equal(lehr_table_edge_columns(table, NULL, true, places, NULL), LEHR_OK);
    assert_memory_equal(places, ((size_t[]){3, 1, 0}), sizeof places);
    lehr_table_free(table);
}

TEST(random_tables_come_back_exactly) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int trial = 0; trial < 400; trial++) {
        char text[4096], *at = text, separator = ",;\t "[trial % 4];
        bool header = trial & 4, commas = separator != ',' && (trial & 8);
        size_t rows = 1 + lehr_random_below(&random, 12), width = 2 + lehr_random_below(&random, 5);
        double values[6][12];
        for (size_t c = 0; header && c < width; c++)
            at += sprintf(at, "c%zu%c", c, c + 1 < width ? separator : '\n');
        for (size_t r = 0; r < rows; r++)
            for (size_t c = 0; c < width; c++) {
                values[c][r] = ldexp(lehr_random_normal(&random), trial % 60 - 30);
                char *cell = at;
                at += sprintf(at, "%.17g%c", values[c][r], c + 1 < width ? separator : '\n');
                char *point = strchr(cell, '.');
                if (commas && point)
                    *point = ',';
            }
        lehr_table *table = table_of(text);
        assert_int_equal(lehr_table_has_header(table), header);
        assert_int_equal(lehr_table_columns(table), width);
        for (size_t c = 0; c < width; c++)
            check_column(table, c, values[c], rows);
        lehr_table_free(table);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_table),
        cmocka_unit_test(a_list_without_a_header_keeps_its_first_row),
        cmocka_unit_test(a_first_row_without_its_numbers_is_no_title),
        cmocka_unit_test(it_says_how_it_read_and_where_rows_are),
        cmocka_unit_test(an_exact_name_wins_and_a_doubtful_one_is_refused),
        cmocka_unit_test(faults_name_their_line_and_value),
        cmocka_unit_test(options_settle_what_the_file_leaves_open),
        cmocka_unit_test(bad_options_say_what_they_take),
        cmocka_unit_test(signs_in_a_heading_need_no_spelling),
        cmocka_unit_test(rows_with_missing_cells_are_dropped_on_request),
        cmocka_unit_test(columns_in_memory_make_a_table),
        cmocka_unit_test(the_columns_of_edges_are_found_by_their_headings),
        cmocka_unit_test(random_tables_come_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
