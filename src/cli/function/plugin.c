#include "cli/function/plugin.h"

#include "cli/function/failure.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static lehr_status find_function(void *library, const char *name, void *function,
                                 lehr_error *error) {
    void *address = dlsym(library, name);
    if (!address)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "the plugin has no function '%s' (C++ needs extern \"C\", and Fortran "
                         "bind(c))",
                         name);
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    if (dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the plugin's '%s' is data, not a function",
                         name);
    memcpy(function, &address, sizeof address);
    return LEHR_OK;
}

lehr_status cli_plugin_load(cli_plugin *plugin, const cli_call *call, lehr_error *error) {
    const char *given = cli_flag(call, "plugin"), *gradient = cli_flag(call, "gradient");
    const char *colon = strrchr(given, ':');
    if (!colon || colon == given || !colon[1])
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "--plugin %s: write FILE:NAME, such as ./model.so:energy", given);
    /* Without a slash, dlopen would search the system's libraries and not this folder. */
    char *path;
    if (asprintf(&path, "%s%.*s", given[0] == '/' ? "" : "./", (int)(colon - given), given) < 0)
        return cli_out_of_memory(error);
    void *library = dlopen(path, RTLD_NOW);
    if (library && (cli_flag(call, "checkpoint") || cli_flag(call, "log")))
        plugin->revision = cli_digest_file(CLI_EMPTY_DIGEST, path);
    free(path);
    if (!library)
        return lehr_fail(error, LEHR_ERROR_INPUT, "cannot load the plugin: %s", dlerror());
    lehr_status status = find_function(library, colon + 1, &plugin->value, error);
    if (status == LEHR_OK && gradient)
        status = find_function(library, gradient, &plugin->gradient, error);
    return status;
}
