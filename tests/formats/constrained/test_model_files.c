#include "models/constrained/problem.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void print_sum(FILE *out, const lehr_constrained *model, int32_t row) {
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        int32_t term = model->term[entry];
        fprintf(out, " %+g", model->coefficient[entry]);
        if (term >= 0) {
            fprintf(out, " %s", lehr_names_at(&model->variable_names, term));
            continue;
        }
        for (size_t f = model->first_factor[~term]; f < model->first_factor[~term + 1]; f++)
            fprintf(out, " %s%s", model->factor[f] < 0 ? "~" : "",
                    lehr_names_at(&model->variable_names, lehr_factor_variable(model->factor[f])));
    }
}

/* The objective; each row with its bounds; and each variable that is not binary with its own, in
 * braces if it is an integer. */
static char *as_text(const lehr_constrained *model) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "%s %g", model->base.maximize ? "max" : "min", model->constant + 0);
    print_sum(out, model, model->rows);
    for (int32_t row = 0; row < model->rows; row++) {
        fprintf(out, "; %s:", lehr_names_at(&model->row_names, row));
        print_sum(out, model, row);
        fprintf(out, " [%g,%g]", model->row_lower[row], model->row_upper[row]);
    }
    for (int32_t v = 0; v < model->variables; v++)
        if (!model->integer[v] || model->lower[v] != 0 || model->upper[v] != 1)
            fprintf(out, model->integer[v] ? "; %s {%g,%g}" : "; %s [%g,%g]",
                    lehr_names_at(&model->variable_names, v), model->lower[v], model->upper[v]);
    fclose(out);
    return text;
}

static lehr_problem *problem_of(const char *name, const char *text) {
    lehr_error error;
    lehr_problem *problem = lehr_constrained_read(scratch_file(name, text), NULL, &error);
    if (!problem)
        fail_msg("%s\n%s", error.message, text);
    return problem;
}

static void check_read(const char *name, const char *text, const char *expected) {
    lehr_problem *problem = problem_of(name, text);
    char *found = as_text((const lehr_constrained *)problem);
    assert_string_equal(found, expected);
    free(found);
    lehr_problem_free(problem);
}

static void check_fault(const char *name, const char *text, const char *part) {
    lehr_error error;
    if (lehr_constrained_read(scratch_file(name, text), NULL, &error))
        fail_msg("this was accepted:\n%s", text);
    assert_contains(error.message, part);
    assert_int_equal(error.status, LEHR_ERROR_INPUT);
}

TEST(lp_spellings_give_the_same_model) {
    static const char *const spellings[] = {
        "Maximize\n obj: 3 x - y + 5\nSubject To\n c: x + 2 y <= 4\nBinaries\n x y\nEnd\n",
        "\\ a comment\r\nMAX 3x-y+5\r\nST c:x+2y=<4 \\ another\r\nBIN\r\nx\r\ny\r\nEND",
        "maximise\ncost :\n+2\n+3.0e0 x\n+ -1 y\n+3\ns.t.\n\nc:\n+1 x\n+2 * y\n< 4\nbinary x "
        "y\nend",
        "maximum\n 3 x - y + 5\nsuch  that\n c: 5 >= x + y + 1 + y\nbin x y\ngen\nsemi\nend",
        "max\n 3 x - y + 5\nLazy Constraints\n c: -inf <= x + 2 y <= 4\nbin x y\nbounds x <= "
        "7\nend",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        check_read("a.lp", spellings[i], "max 5 +3 x -1 y; c: +1 x +2 y [-inf,4]");
}

TEST(lp_brackets_are_halved_only_where_they_say_so) {
    check_read(
        "a.LP", "min x + [ 4 x^2 - 6 x * y ]/2 + 2 x*y*y\nst\n c: - [ x ^ 2 + 2 y*x ] >= -9\nend",
        "min 0 +1 x +2 x x -3 x y +2 x y y; c: -1 x x -2 x y [-9,inf]; x [0,inf]; y [0,inf]");
}

TEST(lp_bounds_take_every_form) {
    check_read(
        "a.lp",
        "min\nbounds\n a Free\n -1 <= b <= 2.5\n c >= -1e30\n d = 3\n 4 >= e\n"
        " -Infinity <= f <= +inf\n g = 0\n -5 <= h\ngenerals b\nbinaries g h\nend",
        "min 0; a [-inf,inf]; b {-1,2}; c [-inf,inf]; d [3,3]; e [0,4]; f [-inf,inf]; g {0,0}");
}

TEST(lp_names_that_only_resemble_slips_are_read) {
    check_read("a.lp", "min x + 0 X + 2 a/1 + 3 free\nbin x X a/1 free generator x(1,2) b B\nend",
               "min 0 +1 x +2 a/1 +3 free");
}

TEST(lp_names_may_hold_signs_and_look_like_keywords) {
    check_read(
        "a.lp",
        "min\n x#1 + x[1,a-b] + x_(1,_2) + [2 x[2]*e1]/2 + end + 2 bin\nst\n"
        " end + bin >= 1\n max: bin <= 1\n 7up: 0 >= -1\n none: >= -2\n"
        "Binaries\n x#1 x[1,a-b] x_(1,_2) x[2] e1\n end\n bin\nEnd",
        "min 0 +1 x#1 +1 x[1,a-b] +1 x_(1,_2) +1 x[2] e1 +1 end +2 bin; line 4: +1 end +1 bin "
        "[1,inf]; max: +1 bin [-inf,1]; 7up: [-1,inf]; none: [-2,inf]");
}

TEST(lp_faults_name_their_line_and_cause) {
    static const char *const cases[][2] = {
        {"", "holds no model"},
        {"x + y\n", "a.lp:1: expected Minimize or Maximize, found \"x\""},
        {"max: 3x + 2y;\n", "lp_solve"},
        {"min x\nst x >= 1\n", "cut short"},
        {"min x y\nend", "a.lp:1: expected +, -, * or Subject To, found \"y\""},
        {"min x +\nend", "a.lp:2: expected a variable's name, found \"end\""},
        {"min [ x^2 ]\nend", "\"/ 2\""},
        {"min caf\xe9\nend", "a.lp:1: a name is not UTF-8"},
        {"min 2 (x + y)\nend", "found \"(x\""},
        {"min 2,5x\nend", "found \",5x\""},
        {"min x + y\nbin x, y\nend", "a.lp:2: the name \"x,\" ends in a comma"},
        {"min 2\u00A0x\nend", "no-break space"},
        {"min x\u2212y\nend", "typeset minus"},
        {"min x\u00B2 - x\nend", "typeset power"},
        {"min x/2\nst\nx >= 1\nend", "a.lp:1: the name \"x/2\" looks like a division"},
        {"min x + y\nbin x,y\nend", "a.lp:2: the name \"x,y\" looks like a list"},
        {"min x + y\nbounds\nx,y <= 1\nend", "a.lp:3: the name \"x,y\" looks like a list"},
        {"min x + y\ngen x\nBinarys\ny\nend", "a.lp:3: the name \"Binarys\" is in no row"},
        {"min x1 + y\nbin X1\nend", "a.lp:2: the name \"X1\" is in no row"},
        {"min Bus\nbounds bus <= 1\nend", "only in letter case"},
        {"min x^0.5\nend", "a power"},
        {"min 1e999 x\nend", "1e999 is too large"},
        {"min x\nst\nx <= y\nend", "a.lp:3: expected a number (variables go on the left)"},
        {"min x\nst\nx <= 2 y\nx >= 1\nend", "a.lp:3: expected the line to end"},
        {"min x\nst\nx <= 2,5\nend", "a.lp:3:"},
        {"min x\nst\n1 <= x >= 2\nend", "a range"},
        {"min x\nbounds x <= -1\nend", "x can take no value from 0 to -1"},
        {"min x\nmax\nx\nend", "one objective"},
        {"min x\nend\nbin x", "nothing after End"},
        {"min bin\ngen\nbin\nx\nend", "rename the variable"},
        {"min x\nst\nc: b = 1 -> x >= 2\nend", "indicator constraints are not supported"},
        {"min x\nsos\ns: S1:: x:1\nend", "SOS constraints are not supported"},
        {"min x\nSemi-Continuous\nx\nend", "semi-continuous variables are not supported"},
        {"min x\nGeneral Constraints\nx = MAX ( a , b )\nend", "general constraints are not"},
        {"Minimize multi-objectives\n a: x\nend", "multiple objectives are not supported"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_fault("a.lp", cases[i][0], cases[i][1]);
}

#define MPS_START "NAME\nROWS\n N obj\n L c\nCOLUMNS\n x obj 1 c 1\n y c 1\n"
#define MPS_MODEL(objective, row) objective "; c: +1 x +1 y" row "; x [0,inf]; y [0,inf]"

TEST(mps_has_senses_constants_and_other_objectives) {
    check_read("a.mps", MPS_START "RHS\n RHS obj 7 c 2\nENDATA",
               MPS_MODEL("min -7 +1 x", " [-inf,2]"));
    check_read("a.mps", MPS_START "RHS\nc 2\nENDATA\n", MPS_MODEL("min 0 +1 x", " [-inf,2]"));
    static const char *const maximising[] = {"OBJSENSE\n    MAX\n" MPS_START "ENDATA",
                                             "OBJSENSE MAXIMIZE\n" MPS_START "ENDATA",
                                             "*SENSE:Maximize\n" MPS_START "ENDATA"};
    for (size_t i = 0; i < sizeof maximising / sizeof *maximising; i++)
        check_read("a.mps", maximising[i], MPS_MODEL("max 0 +1 x", " [-inf,0]"));
    check_read("a.mps", "ROWS\n N a\n N b\nCOLUMNS\n x a 1 b 2\nRHS\n r b 3\nENDATA",
               "min 0 +1 x; x [0,inf]");
    check_read("a.mps", "OBJNAME b\nROWS\n N a\n N b\nCOLUMNS\n x a 1 b 2\nRHS\n r b 3\nENDATA",
               "min -3 +2 x; x [0,inf]");
}

TEST(mps_ranges_follow_the_row_type) {
    check_read("a.mps",
               "ROWS\n L l\n G g\n E up\n E down\nCOLUMNS\n x l 0\nRANGES\n r l -2 g -2\n"
               " r up 2 down -2\nRHS\n r l 5 g 5\n r up 5 down 5\nENDATA",
               "min 0; l: [3,5]; g: [5,7]; up: [5,7]; down: [3,5]; x [0,inf]");
}

TEST(mps_bounds_follow_the_conventions) {
    check_read("a.mps",
               "ROWS\n N o\nCOLUMNS\n M 'MARKER' 'INTORG'\n a o 0\n b o 0\n c o 0\n"
               " M 'MARKER' 'INTEND'\n d o 0\n e o 0\n f o 0\n g o 0\n h o 0\n i o 0\n j o 0\n"
               "BOUNDS\n LO B b 2\n PL B c\n UP B d -3\n UP B e -3\n LO B e -4\n MI B f\n FR g\n"
               " BV B h 1\n LI B i -1\n UI B i 1e30\n FX j 2.5\nENDATA",
               "min 0; b {2,inf}; c {0,inf}; d [-inf,-3]; e [-4,-3]; f [-inf,inf]; g [-inf,inf]; "
               "i {-1,inf}; j [2.5,2.5]");
}

TEST(mps_quadratic_sections_have_their_own_factors) {
    const char *objective = MPS_MODEL("min 0 +1 x +2 x x +6 x y", " [-inf,0]");
    check_read("a.mps", MPS_START "QUADOBJ\n x x 4\n y x 6\nENDATA", objective);
    check_read("a.mps", MPS_START "QSECTION obj\n x x 4\n x y 6\nENDATA", objective);
    check_read("a.mps", MPS_START "QMATRIX\n x x 4\n x y 6\n y x 6\nENDATA", objective);
    check_read("a.mps", MPS_START "QCMATRIX c\n x x 4\n x y 3\n y x 3\nENDATA",
               MPS_MODEL("min 0 +1 x", " +4 x x +6 x y [-inf,0]"));
}

TEST(fixed_mps_names_may_hold_blanks) {
    check_read(
        "a.mps",
        "NAME          MY MODEL\nROWS\n N  COST\n G  ROW 1\nCOLUMNS\n"
        "    MARK 1    'MARKER'                 'INTORG'\n"
        "    X 1       COST               1.5   ROW 1               2.\n"
        "RHS\n              ROW 1                3\nBOUNDS\n UP BND 1     X 1                  4\n"
        "ENDATA\n",
        "min 0 +1.5 X 1; ROW 1: +2 X 1 [3,inf]; X 1 {0,4}");
}

TEST(mps_faults_name_their_line_and_cause) {
    static const char *const cases[][2] = {
        {"", "holds no model"},
        {MPS_START, "cut short"},
        {"Minimize\n", "a.mps:1: expected the name of a section"},
        {"ROWS\n Q c\n", "a.mps:2: expected N, L, G or E"},
        {"ROWS\n L c\n G c\n", "already a row named \"c\""},
        {"OBJSENSE\n UP\n", "expected MAX or MIN"},
        {MPS_START " z d 1\n", "a.mps:8: ROWS has no row named \"d\""},
        {MPS_START " z c nan\n", "expected a number, found \"nan\""},
        {MPS_START " z c\n", "a.mps:8: expected a column"},
        {MPS_START "RHS\n a c 1\n b obj 2\n", "two vectors, a and b"},
        {MPS_START "RHS\n a c 1 c 2\n", "has a value here already"},
        {MPS_START "BOUNDS\n UP B z 1\n", "no column named \"z\""},
        {MPS_START "BOUNDS\n XX B x 1\n", "a type of bound"},
        {MPS_START "ENDATA\nQUADOBJ\n", "nothing after ENDATA"},
        {MPS_START "BOUNDS\n SC B x 1\n", "semi-continuous variables are not supported"},
        {MPS_START "SOS\n S1 s\n", "SOS constraints are not supported"},
        {MPS_START " S1 s 'MARKER' 'SOSORG'\n", "SOS constraints are not supported"},
        {MPS_START "INDICATORS\n IF c x 1\n", "indicator constraints are not supported"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_fault("a.mps", cases[i][0], cases[i][1]);
}

TEST(opb_has_products_and_negations) {
    check_read("a.opb",
               "* #variable= 3 #constraint= 2\nmin: +2 x3 ~x1 -1 ~x2;\n* a comment\n"
               "1 x1 +2 ~x2\n>= 1 ;\n-1 x1 x2 x3=-1;",
               "min -1 +2 ~x1 x3 +1 x2; line 4: +1 x1 -2 x2 [-1,inf]; line 6: -1 x1 x2 x3 [-1,-1]");
    check_read("a.opb", "max: a - 2*b + 3;\n", "max 3 +1 a -2 b");
    check_read("a.opb", "+1 x1 <= 0;\n", "min 0; line 1: +1 x1 [-inf,0]");
    check_fault("a.opb", "min: +9007199254740993 x1;", "9007199254740993 is too large");
    check_fault("a.opb", "min: +1 x1;\n+1 x1 >= 1", "a.opb:2: expected \";\"");
    check_fault("a.opb", "+1 x1 > 0;", "expected a term, >=, <= or =");
    check_fault("a.opb", "minimize: +1 x1;", "min: or max:");
    check_fault("a.opb", "* #variable= 1 #constraint= 2\n+1 x1 >= 1;\n", "1 of its 2 constraints");
    check_fault("a.opb", "soft: 5;\n[2] +1 x1 >= 1;", "soft constraints");
}

TEST(clauses_come_in_every_layout) {
    check_read("a.cnf", "c hello\np cnf 3 3\n1 -2\nc within\n 3 0 1 -1 0\n0\n%\n0\n",
               "min 0; line 3: +1 x1 -1 x2 +1 x3 [0,inf]; line 5: [0,inf]; line 6: [1,inf]");
    const char *weighted = "min 4 +3 ~x1 x2; line 2: +1 x1 +1 x2 [1,inf]";
    check_read("a.wcnf", "p wcnf 2 4 10\n10 1 2 0\n3 1 -2 0\n4 0\n5 2 -2 0\n", weighted);
    check_read("a.wcnf", "c new\nh 1 2 0\n3 1 -2 0\n4 0\n", weighted);
    check_read("a.wcnf", "p wcnf 1 1\n99 -1 0\n", "min 0 +99 x1");
    check_read("a.wcnf", "p wcnf 1 1 18446744073709551615\n18446744073709551615 1 0\n",
               "min 0; line 2: +1 x1 [1,inf]");
    check_fault("a.cnf", "p cnf 2 1\n1 3 0\n", "a.cnf:2: expected a literal from -2 to 2");
    check_fault("a.cnf", "p cnf 2 2\n1 2 0\n", "after 1 of its 2 clauses");
    check_fault("a.cnf", "p cnf 2 1\n1 0\n2 0\n", "more than the header's 1 clauses");
    check_fault("a.cnf", "p cnf 2 1\n1 2", "no closing 0");
    check_fault("a.cnf", "p cnf 2 1\nx1 2 0", "XOR clauses are not supported");
    check_fault("a.cnf", "p edge 2 1\n", "expected \"p cnf\"");
    check_fault("a.wcnf", "-1 1 0\n", "a weight");
    check_fault("a.wcnf", "9007199254740993 1 0\n", "below 2^53");
}

TEST(the_format_is_the_extension_unless_it_is_given) {
    lehr_error error;
    const char *path = scratch_file("a.lp.txt", "1 2 0\n");
    assert_null(lehr_constrained_read(path, NULL, &error));
    assert_contains(error.message, "give the format");
    assert_null(lehr_constrained_read(path, "nl", &error));
    assert_contains(error.message, "not \"nl\"");
    lehr_problem *problem = lehr_constrained_read(path, "cnf", &error);
    assert_non_null(problem);
    lehr_problem_free(problem);
}

static void check_solution(const lehr_problem *problem, const char *path, const double *expected) {
    double *values;
    size_t count;
    lehr_error error;
    if (lehr_constrained_read_solution(problem, path, -1, &values, &count, &error))
        fail_msg("%s", error.message);
    assert_int_equal(count, 3);
    assert_memory_equal(values, expected, 3 * sizeof *values);
    free(values);
}

TEST(solution_files_are_whole_or_partial) {
    lehr_problem *problem = problem_of("a.lp", "min a + b + #c\nend");
    const double whole[] = {0, 0.1, 1.0 / 3};
    const char *path = scratch_file("a.sol", NULL);
    assert_int_equal(lehr_constrained_write_solution(problem, whole, 3, path, NULL), LEHR_OK);
    check_solution(problem, path, whole);
    check_solution(problem, scratch_file("a.sol", "# mine\n b\t2 \n"), (double[]){-1, 2, -1});
    static const char *const from_solvers[] = {
        "=obj= 2\nb 2\n", "# Objective value = 2\nb 2\n", "0\n2\n0\n", "0, 2, 0",
        "solution status: optimal\nobjective value: 2\nb   2 \t(obj:1)\n"};
    for (size_t i = 0; i < sizeof from_solvers / sizeof *from_solvers; i++)
        check_solution(problem, scratch_file("a.sol", from_solvers[i]), (double[]){0, 2, 0});
    static const char *const faults[][2] = {{"a 1\nd 1\n", "a.sol:2: the model has no variable"},
                                            {"a 1\na 0\n", "a has a value already"},
                                            {"a one\n", "expected a value"},
                                            {"a\n", "expected a name and a value"},
                                            {"# nothing\n", "holds no values"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        lehr_error error;
        assert_int_equal(lehr_constrained_read_solution(problem,
                                                        scratch_file("a.sol", faults[i][0]), 0,
                                                        &(double *){0}, &(size_t){0}, &error),
                         LEHR_ERROR_INPUT);
        assert_contains(error.message, faults[i][1]);
    }
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lp_spellings_give_the_same_model),
        cmocka_unit_test(lp_brackets_are_halved_only_where_they_say_so),
        cmocka_unit_test(lp_bounds_take_every_form),
        cmocka_unit_test(lp_names_that_only_resemble_slips_are_read),
        cmocka_unit_test(lp_names_may_hold_signs_and_look_like_keywords),
        cmocka_unit_test(lp_faults_name_their_line_and_cause),
        cmocka_unit_test(mps_has_senses_constants_and_other_objectives),
        cmocka_unit_test(mps_ranges_follow_the_row_type),
        cmocka_unit_test(mps_bounds_follow_the_conventions),
        cmocka_unit_test(mps_quadratic_sections_have_their_own_factors),
        cmocka_unit_test(fixed_mps_names_may_hold_blanks),
        cmocka_unit_test(mps_faults_name_their_line_and_cause),
        cmocka_unit_test(opb_has_products_and_negations),
        cmocka_unit_test(clauses_come_in_every_layout),
        cmocka_unit_test(the_format_is_the_extension_unless_it_is_given),
        cmocka_unit_test(solution_files_are_whole_or_partial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
