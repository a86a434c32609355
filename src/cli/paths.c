/* Output paths are checked before the run, not after it. Every flag that takes a FILE writes it. */
#include "cli/driver.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Finds the folder that would hold a file. Returns the file's own name, or NULL. */
static const char *locate(const char *path, struct stat *folder) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s.", (int)(name - path), path);
    return stat(parent, folder) == 0 ? name : NULL;
}

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool cli_is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           same_inode(&first, &second);
}

/* Two outputs need not exist yet. */
static bool is_same_output(const char *a, const char *b) {
    if (!b || (access(a, F_OK) == 0 && access(b, F_OK) == 0))
        return cli_is_same_file(a, b);
    struct stat first, second;
    const char *first_name = locate(a, &first), *second_name = locate(b, &second);
    return first_name && second_name && same_inode(&first, &second) &&
           strcmp(first_name, second_name) == 0;
}

bool cli_is_standard_output(const char *path) {
    if (strcmp(path, "-") == 0)
        return true;
    struct stat named, standard;
    bool special = strncmp(path, "/dev/", strlen("/dev/")) == 0 ||
                   strncmp(path, "/proc/", strlen("/proc/")) == 0;
    return special && stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           same_inode(&named, &standard);
}

static const char *output_of(const cli_call *call, const lehr_option_info *flag) {
    const char *path =
        flag->value && strcmp(flag->value, "FILE") == 0 ? cli_flag(call, flag->name) : NULL;
    return path && strcmp(path, "-") != 0 ? path : NULL;
}

bool cli_writes_files(const cli_call *call) {
    const lehr_option_info *flag;
    bool own;
    for (size_t i = 0; (flag = cli_flag_info(call->command, CLI_SOLVE, i, &own)); i++) {
        const char *path = output_of(call, flag);
        if (path && !cli_is_standard_output(path))
            return true;
    }
    return false;
}

/* --template takes FILE or FILE:NAME. */
static bool is_template(const cli_call *call, const char *path) {
    const char *given;
    for (int i = 0; (given = cli_flag_at(call, "template", i)); i++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%.*s", (int)strcspn(given, ":"), given);
        if (cli_is_same_file(path, file))
            return true;
    }
    return false;
}

lehr_status cli_check_paths(const cli_call *call, cli_mode mode, lehr_error *error) {
    const lehr_option_info *flag, *other;
    bool own;
    for (size_t i = 0; (flag = cli_flag_info(call->command, mode, i, &own)); i++) {
        const char *path = output_of(call, flag);
        if (!path)
            continue;
        /* A result may replace the one that it started from, unless a resumption needs that. */
        bool replaces = (own || strcmp(flag->name, "output") == 0) && !cli_flag(call, "checkpoint");
        bool taken = cli_is_same_file(path, cli_flag(call, "starts")) ||
                     cli_is_same_file(path, cli_flag(call, "coordinates")) ||
                     cli_is_same_file(path, cli_flag(call, "command")) || is_template(call, path) ||
                     (!replaces && cli_is_same_file(path, cli_flag(call, "start")));
        for (size_t j = 0; j < i && (other = cli_flag_info(call->command, mode, j, &own)); j++)
            taken |= is_same_output(path, output_of(call, other));
        for (int j = 0; j < call->operand_count; j++) {
            const char *operand = call->operands[j];
            taken |= cli_is_same_file(path, strcmp(operand, "-") == 0 ? "/dev/stdin" : operand);
        }
        if (taken)
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "--%s would overwrite %s, which this run uses", flag->name, path);
        /* The checkpoints of several files have a folder, which the library makes. */
        bool folder =
            strcmp(flag->name, "checkpoint") == 0 && call->operand_count > call->command->most;
        if (!folder && lehr_check_writable(path, error))
            return error->status;
    }
    return LEHR_OK;
}
