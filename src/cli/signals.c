/* Signals. A handler only sets flags; the engine does the rest. */
#include "cli/driver.h"
#include "cli/function/process.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

/* The ways to stop a run that the manual offers. They are caught even if ignored on entry, as a
 * shell has it for SIGINT in the background, and a batch script that guards itself by `trap ''`. */
static const int REQUESTS[] = {SIGINT, SIGTERM, SIGUSR1};

/* What else ends a job: a lost terminal, a limit on processor time, and schedulers' and wrappers'
 * warnings. One that is ignored on entry, as under nohup, stays so. */
static const int ENDINGS[] = {SIGHUP, SIGXCPU, SIGUSR2, SIGALRM};

/* These become failed writes. Unlike SIG_IGN, a handler does not pass to the programs that run. */
static const int FAILED_WRITES[] = {SIGPIPE, SIGXFSZ};

/* `timeout` and launchers pass a signal to a process and then to its group. A person is slower. */
enum { ECHO_MILLISECONDS = 50 };

static lehr_control control;
static atomic_int caught;
static atomic_llong interrupted_at; /* the first SIGINT, in milliseconds; or 0 */
static bool always_waits;

static bool is_second_interrupt(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long long now = time.tv_sec * 1000LL + time.tv_nsec / 1000000, first = 0;
    return !atomic_compare_exchange_strong(&interrupted_at, &first, now) &&
           now - first > ECHO_MILLISECONDS;
}

static void stop(int number) {
    /* Schedulers repeat SIGTERM, but a second Ctrl-C is a person who will not wait. */
    if (number == SIGINT && !always_waits && is_second_interrupt()) {
        cli_end_programs(); // NOLINT(bugprone-signal-handler): it only calls kill
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    caught = number;
    lehr_pause(&control); // NOLINT(bugprone-signal-handler): it is one atomic store
}

static void carry_on(int number) {
    (void)number;
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

/* A plugin or an MPI library may have a handler of its own, too. */
static void handle_if_fatal(int number, void (*handler)(int)) {
    struct sigaction old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        handle(number, handler);
}

lehr_control *cli_control(void) {
    return &control;
}

void cli_catch_signals(bool patient) {
    always_waits = patient;
    for (size_t i = 0; i < sizeof ENDINGS / sizeof *ENDINGS; i++)
        handle_if_fatal(ENDINGS[i], stop);
    for (size_t i = 0; i < sizeof FAILED_WRITES / sizeof *FAILED_WRITES; i++)
        handle_if_fatal(FAILED_WRITES[i], carry_on);
    for (size_t i = 0; i < sizeof REQUESTS / sizeof *REQUESTS; i++)
        handle(REQUESTS[i], stop);
}

int cli_signal_caught(void) {
    return caught;
}
