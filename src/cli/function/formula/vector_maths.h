/* glibc's vector forms of exp, log, pow, sin and cos (libmvec). They take a fifth of the time of
 * the scalar ones, but may differ from them by up to 4 in the last place. Arithmetic is done at
 * the same width. */
#ifndef LEHR_CLI_VECTOR_MATHS_H
#define LEHR_CLI_VECTOR_MATHS_H

#include "cli/function/formula/operation.h"

/* As cli_apply_to_rows. Does nothing and returns false if there is no such form of the operation,
 * in this build or on this processor. */
bool cli_apply_by_vectors(cli_operation operation, const cli_operands *at);

#endif
