/* Running out of memory, in a command or in one of its callbacks. */
#ifndef LEHR_CLI_FUNCTION_FAILURE_H
#define LEHR_CLI_FUNCTION_FAILURE_H

#include "cli/command.h"

static inline lehr_status cli_out_of_memory(lehr_error *error) {
    lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    return LEHR_ERROR_MEMORY;
}

/* Ends the solve, which keeps its best so far. Of several threads, the first writes the error. */
static inline void cli_cancel_for_memory(cli_call *call) {
    if (__atomic_exchange_n(&call->failure.status, LEHR_ERROR_MEMORY, __ATOMIC_SEQ_CST) == LEHR_OK)
        snprintf(call->failure.message, sizeof call->failure.message, "out of memory");
    lehr_cancel(call->control);
}

#endif
