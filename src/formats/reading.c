#include "formats/reading.h"

#include "engine/model.h"
#include "support/memory.h"

static void report(lehr_fields *fields, const char *name, const char *value) {
    if (value)
        lehr_add_text(fields, name, "%s", value);
}

void lehr_report_reading(lehr_fields *fields, const lehr_reading *reading) {
    report(fields, "input.columns", reading->columns);
    report(fields, "input.header", reading->header);
    report(fields, "input.separator", reading->separator);
    report(fields, "input.encoding", reading->encoding);
}

bool lehr_scan_check(lehr_scanner *scanner, lehr_status status, const lehr_error *error) {
    if (status == LEHR_ERROR_MEMORY && !scanner->status)
        scanner->status = lehr_fail(scanner->error, status, "%s", error->message);
    else if (status)
        lehr_scan_fail(scanner, "%s", error->message);
    return !scanner->status;
}

lehr_problem *lehr_keep_if_whole(lehr_problem *problem, lehr_error *error) {
    if (!problem || !problem->fields.failed)
        return problem;
    lehr_problem_free(problem);
    lehr_out_of_memory(error);
    return NULL;
}

lehr_problem *lehr_scan_finish(lehr_scanner *scanner, lehr_problem *problem) {
    if (lehr_scan_close(scanner) == LEHR_OK)
        return lehr_keep_if_whole(problem, scanner->error);
    lehr_problem_free(problem);
    return NULL;
}
