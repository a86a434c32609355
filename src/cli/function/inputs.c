#include "cli/function/inputs.h"

#include "cli/function/failure.h"
#include "cli/function/placeholders.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Copying more than this for every run would take about a second. */
enum { MOST_MEGABYTES = 512, MOST_FILES = 10000 };

static lehr_status cannot_read(const char *path, lehr_error *error) {
    return lehr_fail(error, LEHR_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
}

static lehr_status read_bytes(cli_run_file *file, const char *path, size_t size,
                              lehr_error *error) {
    file->bytes = malloc(size + 1);
    if (!file->bytes)
        return cli_out_of_memory(error);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return cannot_read(path, error);
    file->size = fread(file->bytes, 1, size, stream);
    lehr_status status = ferror(stream) ? cannot_read(path, error) : LEHR_OK;
    fclose(stream);
    return status;
}

static int is_child(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static lehr_status add_children(cli_inputs *inputs, const char *path, const char *name,
                                lehr_error *error) {
    struct dirent **children;
    int count = scandir(path, &children, is_child, alphasort);
    if (count < 0)
        return cannot_read(path, error);
    lehr_status status = LEHR_OK;
    for (int i = 0; i < count; i++) {
        char child_path[PATH_MAX], child_name[PATH_MAX];
        snprintf(child_path, sizeof child_path, "%s/%s", path, children[i]->d_name);
        snprintf(child_name, sizeof child_name, "%s/%s", name, children[i]->d_name);
        if (status == LEHR_OK)
            status = cli_inputs_add(inputs, child_path, child_name, false, error);
        free(children[i]);
    }
    free(children);
    return status;
}

lehr_status cli_inputs_add(cli_inputs *inputs, const char *path, const char *name, bool is_template,
                           lehr_error *error) {
    struct stat about;
    if (stat(path, &about) != 0)
        return cannot_read(path, error);
    bool is_folder = S_ISDIR(about.st_mode) && !is_template;
    if (!is_folder && !S_ISREG(about.st_mode))
        return lehr_fail(error, LEHR_ERROR_USAGE, "%s is no plain file%s", path,
                         is_template ? "" : ", so runs cannot have copies; give its full path");
    inputs->bytes += (size_t)about.st_size;
    if (inputs->bytes >> 20 >= MOST_MEGABYTES || inputs->count == MOST_FILES)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "with %s, each run would need copies of over %d MB or %d files; give a "
                         "full path for what the runs may share",
                         path, MOST_MEGABYTES, MOST_FILES);
    cli_run_file *files = reallocarray(inputs->files, inputs->count + 1, sizeof *files);
    if (!files)
        return cli_out_of_memory(error);
    inputs->files = files;
    cli_run_file *file = &files[inputs->count++];
    *file = (cli_run_file){.name = strdup(name), .mode = about.st_mode, .is_template = is_template};
    if (!file->name)
        return cli_out_of_memory(error);
    return is_folder ? add_children(inputs, path, name, error)
                     : read_bytes(file, path, (size_t)about.st_size, error);
}

static const char *without_dot(const char *name) {
    return strncmp(name, "./", 2) == 0 ? name + 2 : name;
}

bool cli_inputs_have(const cli_inputs *inputs, const char *name) {
    for (size_t i = 0; i < inputs->count; i++)
        if (strcmp(without_dot(inputs->files[i].name), without_dot(name)) == 0)
            return true;
    return false;
}

/* Makes the folders on the way to a path, from path + known on. A failure shows in what follows. */
static void make_parents(char *path, size_t known) {
    for (char *slash = path + known; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
}

static bool write_file(const cli_run_file *file, const char *path, const cli_variables *variables,
                       const double *x) {
    if (S_ISDIR(file->mode))
        return mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
    FILE *stream = fopen(path, "we");
    if (!stream)
        return false;
    if (file->is_template)
        cli_fill_in(file->bytes, file->size, variables, x, stream);
    else
        fwrite(file->bytes, 1, file->size, stream);
    fchmod(fileno(stream), (file->mode & ACCESSPERMS) | S_IWUSR);
    bool failed = ferror(stream);
    return fclose(stream) == 0 && !failed;
}

/* Backwards, so that the templates, which are added first, replace a folder's copies of them. */
lehr_status cli_inputs_write(const cli_inputs *inputs, const char *folder,
                             const cli_variables *variables, const double *x, lehr_error *error) {
    for (size_t i = inputs->count; i-- > 0;) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, inputs->files[i].name);
        make_parents(path, strlen(folder));
        if (!write_file(&inputs->files[i], path, variables, x))
            return lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot write %s: %s", path,
                             strerror(errno));
    }
    return LEHR_OK;
}

void cli_inputs_free(cli_inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->files[i].name);
        free(inputs->files[i].bytes);
    }
    free(inputs->files);
}
