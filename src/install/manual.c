/* Prints the man page, from the command's tables. */
#include "cli/driver.h"

#include <stdlib.h>
#include <string.h>

/* Prints text so that roff takes none of it for markup, and its code can be pasted. */
static void put(const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        const char *escape = *at == '\\'   ? "\\e"
                             : *at == '-'  ? "\\-"
                             : *at == '\'' ? "\\(aq"
                             : *at == '^'  ? "\\(ha"
                                           : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*at);
    }
}

static void term(const char *dashes, const char *name, const char *value, const char *text) {
    fputs(".TP\n\\fB", stdout);
    put(dashes);
    put(name);
    fputs("\\fR \\fI", stdout);
    put(value ? value : "");
    fputs("\\fR\n", stdout);
    put(text);
    putchar('\n');
}

/* Indented lines are examples and tables, and keep their shape. */
static void prose(const char *text) {
    char line[1024];
    while (*text) {
        int length = (int)strcspn(text, "\n");
        snprintf(line, sizeof line, "%.*s", length, text);
        fputs(*line == ' ' ? ".nf\n" : "", stdout);
        put(line);
        fputs(*line == ' ' ? "\n.fi\n" : "\n", stdout);
        text += length + (text[length] == '\n');
    }
}

static void flags(const cli_command *command, bool wanted_own) {
    const lehr_option_info *flag;
    bool own;
    cli_mode mode = command->run ? CLI_RUN : CLI_SOLVE;
    for (size_t i = 0; (flag = cli_flag_info(command, mode, i, &own)); i++) {
        char name[32];
        cli_spell(flag->name, name);
        if (own == wanted_own)
            term("--", name, flag->value, flag->help);
    }
}

static void commands(void) {
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        printf(".SS lehr %s %s\n", command->name, command->operands);
        prose(command->summary);
        if (command->missing)
            printf("(not in this build, which lacks %s)\n", command->missing);
        if (command->details) {
            puts(".PP");
            prose(command->details);
        }
        flags(command, true);
    }
}

/* The statuses are the last section of --help: a status, two or more blanks, its meaning. */
static bool exit_statuses(void) {
    char *help = NULL;
    size_t size;
    FILE *stream = open_memstream(&help, &size);
    if (!stream)
        return false;
    cli_overview(&(cli_host){.name = "lehr"}, stream);
    char *line = fclose(stream) == 0 ? strstr(help, "Exit status:\n") : NULL;
    bool found = line && strtok(line, "\n");
    for (char *gap; found && (line = strtok(NULL, "\n")) && (gap = strstr(line + 2, "  "));) {
        *gap++ = '\0';
        term("", line + 2, NULL, gap + strspn(gap, " "));
    }
    free(help);
    return found;
}

int main(void) {
    printf(".TH LEHR 1 \"\" \"lehr %s\" \"User Commands\"\n.nh\n.ad l\n", lehr_version());
    puts(".SH NAME\n"
         "lehr \\- parallel simulated annealing\n"
         ".SH SYNOPSIS\n"
         "\\fBlehr\\fR \\fICOMMAND OPERANDS\\fR [\\fIOPTIONS\\fR]\n"
         ".SH DESCRIPTION\n"
         "lehr anneals many chains at once, and prints the best solution that they found.\n"
         "With no budget given, it takes one from the size of the problem.\n"
         "Progress goes to standard error.\n"
         "A FILE may be compressed with gzip, and \\- is standard input.\n"
         ".SH COMMANDS");
    commands();
    puts(".SH OPTIONS\nEvery solving command takes these.");
    flags(&(cli_command){0}, false);
    puts(".SH EXIT STATUS");
    return !exit_statuses() || fflush(stdout) != 0;
}
