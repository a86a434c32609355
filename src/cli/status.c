/* Exit statuses, and what has become of standard output. */
#include "cli/driver.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

int cli_exit_status(lehr_status status) {
    if (status == LEHR_ERROR_USAGE || status == LEHR_ERROR_INPUT)
        return CLI_BAD_USAGE;
    return status == LEHR_OK ? 0 : CLI_FAILED;
}

bool cli_reader_left(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    return ferror(stdout) && poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP));
}

lehr_status cli_flush(lehr_error *error) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return LEHR_OK;
    const char *cause = strerror(errno);
    if (cli_reader_left())
        return LEHR_OK;
    return lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot write to standard output: %s", cause);
}
