/* Handing results over. Files come before standard output, whose reader may stall or leave, and a
 * result that cannot go where it was sent goes wherever it still can. */
#ifndef LEHR_CLI_PUBLISH_H
#define LEHR_CLI_PUBLISH_H

#include "cli/command.h"
#include "cli/trials.h"

typedef struct cli_publisher {
    cli_call *call;
    const char *program; /* for messages */
    long published;
    cli_trials trials;
    json_t *best_additions; /* what the command's `finish` added to the best trial */
    lehr_output *output;    /* --output, from the first trial to the last */
    bool closed;            /* no more files will be written */
    bool saved;             /* --output holds every trial */
    lehr_error error;       /* the first failure */
} cli_publisher;

/* Publishes a trial. `best` is the best so far, and may be the same one. */
void cli_publish(cli_publisher *publisher, const lehr_result *result, const lehr_result *best,
                 bool last);
/* To be called once after any trial was published, whether or not one of them was `last`. */
void cli_publish_end(cli_publisher *publisher, const lehr_result *best);

#endif
