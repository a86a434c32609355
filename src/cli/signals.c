/* Signals. A handler only sets flags; the engine does the rest. */
#include "cli/driver.h"
#include "cli/function/process.h"

#include <signal.h>

static lehr_control control;
static volatile sig_atomic_t caught;
static bool always_waits;

static void handle(int number) {
    /* Schedulers repeat SIGTERM, but a second Ctrl-C is a person who will not wait. */
    if (number == SIGINT && caught == SIGINT && !always_waits) {
        cli_end_programs(); // NOLINT(bugprone-signal-handler): it only calls kill
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    caught = number;
    lehr_pause(&control); // NOLINT(bugprone-signal-handler): it is one atomic store
}

lehr_control *cli_control(void) {
    return &control;
}

void cli_catch_signals(bool patient) {
    always_waits = patient;
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a failed write, with a message */
}

int cli_signal_caught(void) {
    return caught;
}
