/* Prints the completion script for bash, from the command's tables. */
#include "cli/driver.h"

#include <ctype.h>
#include <string.h>

static void command_names(bool only_solving) {
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        if (command->load || !only_solving)
            printf(" %s", command->name);
}

/* The words of a value such as "auto|on|off|CPUS", less the placeholders in capitals. */
static void choices(const char *value) {
    for (int length; *value; value += length + (value[length] == '|')) {
        length = (int)strcspn(value, "|");
        if (islower((unsigned char)*value))
            printf(" %.*s", length, value);
    }
}

static void cases(const cli_command *command, cli_mode mode) {
    const char *prefix = mode == CLI_SCORE ? "score." : "";
    const lehr_option_info *flag;
    char name[32];
    bool own;
    for (size_t i = 0; (flag = cli_flag_info(command, mode, i, &own)); i++)
        if (flag->value && strchr(flag->value, '|')) {
            cli_spell(flag->name, name);
            printf("    %s%s,--%s,*) words='", prefix, command->name, name);
            choices(flag->value);
            puts("' ;;");
        }
    printf("    %s%s,*,-*) words='", prefix, command->name);
    for (size_t i = 0; (flag = cli_flag_info(command, mode, i, &own)); i++) {
        cli_spell(flag->name, name);
        printf(" --%s", name);
    }
    puts("' ;;");
}

int main(void) {
    puts("# Completion of lehr's commands, flags and choices. All else completes as a file name.\n"
         "_lehr() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
         "    local command=${COMP_WORDS[1]}\n"
         "    # bash splits --flag=value into three words.\n"
         "    [[ $flag == '=' ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    [[ $word == '=' ]] && word=\n"
         "    ((COMP_CWORD == 1)) && command=\n"
         "    ((COMP_CWORD > 2)) && [[ $command == score ]] && command=score.${COMP_WORDS[2]}\n"
         "    case $command,$flag,$word in");
    fputs("    ,*) words='--help --version", stdout);
    command_names(false);
    fputs("' ;;\n    score,*) words='--help", stdout);
    command_names(true);
    puts("' ;;");
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        cases(command, command->run ? CLI_RUN : CLI_SOLVE);
        if (command->load)
            cases(command, CLI_SCORE);
    }
    puts("    esac\n"
         "    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
         "}\n"
         "complete -o default -F _lehr lehr lehr-mpi");
    return fflush(stdout) != 0;
}
