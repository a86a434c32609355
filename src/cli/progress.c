/* Progress on standard error: a live bar on a terminal, a line now and then in a log. */
#include "cli/driver.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

bool cli_show_progress(const lehr_progress *progress, void *opaque) {
    cli_progress *state = opaque;
    if (progress->seconds < (state->terminal ? 0.2 : fmax(2, state->next_line)))
        return false;
    char best[80] = "", text[160];
    if (!isnan(progress->best))
        snprintf(best, sizeof best, "best %s %.12g  ", state->label, progress->best);
    snprintf(text, sizeof text, "%3.0f%%  %.1f s  %s%.3g steps/s", 100 * progress->fraction,
             progress->seconds, best, (double)progress->steps / progress->seconds);
    if (!state->terminal) {
        fprintf(stderr, "lehr: %s\n", text);
        state->next_line = progress->seconds + fmin(progress->seconds, 600);
        return false;
    }
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < progress->fraction * BAR_WIDTH ? '#' : '.';
    struct winsize window; /* a line that wraps cannot be drawn over */
    int columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    fprintf(stderr, "\r[%s] %.*s\033[K", bar, (int)fmax(0, columns - BAR_WIDTH - 4), text);
    state->drawn = true;
    return false;
}

void cli_clear_progress(cli_progress *state) {
    if (state->drawn)
        fputs("\r\033[K", stderr);
    state->drawn = false;
}
