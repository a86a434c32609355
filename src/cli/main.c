#include "cli/driver.h"

static lehr_status alone(lehr_error *error) {
    return error->status;
}

int main(int argc, char **argv) {
    return cli_main(argc, argv,
                    &(cli_host){"lehr", true, false, lehr_solve, lehr_solve_all, alone});
}
