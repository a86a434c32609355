#include "cli/driver.h"

#include <string.h>

enum { HELP_COLUMN = 26, LINE_WIDTH = 100 };

/* Prints a term, and its text wrapped in a column beside it. */
static void entry(FILE *out, const char *term, const char *text) {
    int column = fprintf(out, "  %s", term);
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");
        if (first ? column >= HELP_COLUMN - 1 : column + 1 + length > LINE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "",
                          length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

void cli_overview(const cli_host *host, FILE *out) {
    fprintf(out,
            "Usage: %s COMMAND OPERANDS [OPTIONS]\n\nParallel simulated annealing.\n\nCommands:\n",
            host->name);
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        char term[96], text[256];
        snprintf(term, sizeof term, "%s %s", command->name, command->operands);
        snprintf(text, sizeof text,
                 command->missing ? "%s (not in this build, which lacks %s)" : "%s",
                 command->summary, command->missing);
        entry(out, term, text);
    }
    fprintf(out, "\nOptions:\n");
    entry(out, "--help", "Show this help, or after a command, that command's options");
    entry(out, "--version", "Show the version");
    fprintf(out, "\nExit status:\n");
    entry(out, "0", "Finished");
    entry(out, "1", "Failed while running");
    entry(out, "2", "Bad usage or bad input");
    entry(out, "3", "Finished without a valid solution");
    entry(out, "75", "Paused with a checkpoint: run the same command again");
    entry(out, "128 + signal", "Interrupted with no checkpoint; the best so far was written");
}

void cli_help(const cli_command *command, cli_mode mode, FILE *out) {
    if (mode == CLI_SCORE)
        fprintf(out, "Usage: lehr score %s %s SOLUTION [OPTIONS]\n", command->name,
                command->operands);
    else
        fprintf(out, "Usage: lehr %s %s%s [OPTIONS]\n\n%s\n", command->name, command->operands,
                command->several ? "..." : "", command->summary);
    if (command->details && mode != CLI_SCORE)
        fprintf(out, "\n%s%s", command->details,
                strchr(command->details, '\0')[-1] == '\n' ? "" : "\n");
    const lehr_option_info *flag;
    bool own, was_own = false;
    for (size_t i = 0; (flag = cli_flag_info(command, mode, i, &own)); i++, was_own = own) {
        if (i == 0)
            fprintf(out, "\nOptions:\n");
        else if (was_own && !own && mode == CLI_SOLVE)
            fprintf(out, "\nOptions of every solving command:\n");
        char name[32], term[96];
        cli_spell(flag->name, name);
        snprintf(term, sizeof term, "--%s %s", name, flag->value ? flag->value : "");
        entry(out, term, flag->help);
    }
}
