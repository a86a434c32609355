#include "cli/function/commands.h"
#include "cli/reading.h"

// clang-format off
#define VARIABLE_FLAGS \
    {"var", "NAME=LOW:HIGH", \
     "A variable and its bounds, perhaps with :int or :log; or its one value, or a list A,B,C"}, \
    {"subject_to", "CONSTRAINT", "A constraint, such as x^2+y^2<=1; may be repeated"}, \
    {"tolerance", "VALUE", "How far a constraint may pass its bound (default: 1e-6 of its size)"}
// clang-format on

static const lehr_option_info function_flags[] = {
    VARIABLE_FLAGS,
    {"dim", "N", "In place of --var: N variables, named x1 to xN"},
    {"bounds", "LOW:HIGH", "The bounds of those variables"},
    {"plugin", "FILE:NAME", "In place of a formula: a function in a shared object"},
    {"gradient", "NAME", "The plugin's function that also gives the gradient"},
    {"command", "PROGRAM", "In place of a formula: a program that reads the values and prints F"},
    {"timeout", "TIME", "End a run of that program after this long, and count it as failed"},
    {"template", "FILE[:NAME]", "Give each run this file, with every {variable} filled in"},
    {"keep_runs", "FOLDER", "Keep each run's folder and output in this one"},
    {"workers", "N", "Shape the search for N slow evaluations at a time, and run as many"},
    {"log", "FILE", "Add every evaluation to this CSV file, and repeat none that it has"},
    {0},
};

static const lehr_option_info fit_flags[] = {
    VARIABLE_FLAGS,
    {"weights", "FORMULA", "Each row's weight: a column, or a formula such as 1/sigma^2"},
    {"loss", "squares|soft_l1|huber|cauchy|arctan", "A robust loss gives outliers less weight"},
    {"loss_scale", "SIZE", "The size of residual at which a robust loss sees an outlier"},
    {"skip_missing", NULL, "Leave out the rows in which a column in use is empty or NA"},
    {"columns", "NAME=COLUMN,...", "Keep only these columns, under new names if given"},
    CLI_TABLE_FLAGS,
    {0},
};

const cli_command cli_function_commands[] = {
    {
        .name = "minimize",
        .operands = "[FORMULA]",
        .most = 1,
        .summary = "Find the least value of a formula, plugin or program within bounds",
        .details = "  lehr minimize '(1-x)^2 + 100*(y-x^2)^2' --var x=-5:5 --var y=-5:5\n"
                   "  lehr minimize --plugin ./model.so:energy --dim 30 --bounds -5:5\n"
                   "  lehr minimize --command ./simulate --var k=0:1 --var tau=1:50 --workers 16\n"
                   "A plugin or program runs on one thread unless --threads or --workers is given.",
        .flags = function_flags,
        .objective = "minimum",
        .load = cli_minimize_load,
        .finish = cli_minimize_finish,
        .describe = cli_minimize_describe,
        .release = cli_minimize_release,
    },
    {
        .name = "maximize",
        .operands = "[FORMULA]",
        .most = 1,
        .summary = "Find the greatest value of a formula, plugin or program within bounds",
        .details = "  lehr maximize 'x*sin(x)' --var x=0:20",
        .flags = function_flags,
        .objective = "maximum",
        .load = cli_minimize_load,
        .finish = cli_minimize_finish,
        .describe = cli_minimize_describe,
        .release = cli_minimize_release,
    },
    {
        .name = "fit",
        .operands = "TABLE EQUATION",
        .least = 2,
        .most = 2,
        .summary = "Fit an equation to a table's columns by least squares",
        .details = "  lehr fit data.csv 'y = b1*(1-exp(-b2*x))' --var b1=0:1000 --var b2=0:1",
        .flags = fit_flags,
        .objective = "sum of squares",
        .load = cli_fit_load,
        .finish = cli_fit_finish,
        .describe = cli_fit_describe,
        .explain = cli_fit_explain,
        .release = cli_fit_release,
    },
    {0},
};
