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
        cmocka_unit_test(random_tables_come_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
