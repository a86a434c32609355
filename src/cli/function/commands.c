#include "cli/function/commands.h"
#include "cli/reading.h"

#define VAR_HELP "A variable and its bounds; add :int or :log, or give NAME=VALUE to fix it"

static const lehr_option_info function_flags[] = {
    {"var", "NAME=LOW:HIGH", VAR_HELP},
    {"dim", "N", "In place of --var: N variables, named x1 to xN"},
    {"bounds", "LOW:HIGH", "The bounds of those variables"},
    {"plugin", "FILE:NAME", "In place of a formula: a function in a shared object"},
    {"gradient", "NAME", "The plugin's function that also gives the gradient"},
    {"command", "PROGRAM", "In place of a formula: a program that reads the values and prints F"},
    {"timeout", "TIME", "End a run of that program after this long, and count it as failed"},
    {0},
};

static const lehr_option_info fit_flags[] = {
    {"var", "NAME=LOW:HIGH", VAR_HELP},
    {"weights", "FORMULA", "Each row's weight: a column, or a formula such as 1/sigma^2"},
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
                   "  lehr minimize --command ./simulate --var k=0:1 --var tau=1:50 --threads 16\n"
                   "A plugin or program runs on one thread unless --threads is given.",
        .flags = function_flags,
        .objective = "minimum",
        .load = cli_minimize_load,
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
