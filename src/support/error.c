#include <lehr/core.h>

#include <stdarg.h>
#include <stdio.h>

const char *lehr_version(void) {
    return LEHR_VERSION;
}

lehr_status lehr_fail(lehr_error *error, lehr_status status, const char *format, ...) {
    if (error) {
        /* The arguments may include the error's own message. */
        lehr_error made = {.status = status};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(made.message, sizeof made.message, format, arguments);
        va_end(arguments);
        *error = made;
    }
    return status;
}
